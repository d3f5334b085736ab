package gen

import (
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/puluminomad/pulumi-nomad/provider/pack"
)

// addPacks declares getPack and the Pack component, which have no Terraform schema.
func addPacks(pkg *schema.PackageSpec) error {
	results := packOutputs()
	results["jobs"] = mapOf(textType, "The text of each job, by the name of its template, such as `redis/templates/redis.nomad.tpl`. "+
		"A template that gives only white space is left out.")
	results["auxiliary"] = mapOf(textType, "The text of the pack's other templates, by name.")
	pkg.Functions[pack.FunctionToken] = schema.FunctionSpec{
		Description: "Renders a Nomad Pack, as `nomad-pack render` does without its formatting. It needs no cluster. `Pack` deploys one.",
		Inputs:      &schema.ObjectTypeSpec{Type: "object", Properties: packInputs()},
		ReturnType:  &schema.ReturnTypeSpec{ObjectTypeSpec: new(objectOfAll(results))},
	}

	inputs := packInputs()
	inputs["deploymentName"] = textProperty("The jobs' meta key `pack.deployment_name`, which `nomad-pack run --name` sets. " +
		"Defaults to the pack's name, followed by `@` and the ref for a `source`.")
	inputs["templateDependsOn"] = mapOf(schema.TypeSpec{Type: "array", Items: &textType},
		"For a job template, those that it waits for, by names such as `templates/web.nomad.tpl` or as in `jobIds`. "+
			"Their jobs must work first, whatever `detach` is: a failed one keeps this job as it was.")
	for _, name := range pack.JobOptions() {
		option, found := pkg.Resources[pack.JobToken].InputProperties[string(name)]
		if !found {
			return fmt.Errorf("a Pack hands %s to its jobs, but Job has no such input", name)
		}
		// It gets no default, which would override a setting of the provider.
		inputs[string(name)] = schema.PropertySpec{
			TypeSpec: option.TypeSpec, Description: "As on each `Job`. " + option.Description,
			Secret: option.Secret, DeprecationMessage: option.DeprecationMessage,
		}
	}
	outputs := packOutputs()
	outputs["jobIds"] = mapOf(textType, "The ID of each job, by the name of its template.")
	component := schema.ResourceSpec{IsComponent: true, InputProperties: inputs, ObjectTypeSpec: objectOfAll(outputs)}
	component.Description = "Deploys a Nomad Pack. Each job that it renders is a child `Job`, " +
		"and each `nomad_variable` block a child `Variable`."
	pkg.Resources[pack.ComponentToken] = component
	return nil
}

func packInputs() properties {
	return properties{
		"path": textProperty("The pack's folder, relative to the Pulumi project. Set this or `source`."),
		"source": textProperty("The pack's git address, with its folder after `//`, such as " +
			"`github.com/hashicorp/nomad-pack-community-registry//packs/redis`. Set this or `path`."),
		"ref": textProperty("The tag, commit or branch of `source`. Defaults to the tip of the default branch."),
		"vars": mapOf(anyType, "Values for the pack's variables, which are converted to the declared types and override `varFiles`. "+
			"Those of a dependency go by `alias.name`. One secret makes all rendered text secret."),
		"varFiles":       listOf(textType, "Var files in HCL or JSON, relative to the Pulumi project. A later one overrides an earlier one."),
		"syntax":         textProperty("The syntax that the pack is written in: `v2` (the default), or `v1` as with `nomad-pack --parser-v1`."),
		"allowUnsetVars": flagProperty("Whether a variable may be null, as with nomad-pack's `--allow-unset-vars`. Templates see it as `nil`."),
		"ignoreMissingVars": flagProperty("Whether to skip values that the pack declares no variable for, as in a var file that " +
			"several packs share. One in `vars` gives a warning."),
		"allowFs":  flagProperty("Whether the pack may read files outside its own folder, and its jobs may call `file()`."),
		"allowEnv": listOf(textType, "The environment variables that the pack may read. It sees all others as empty."),
		"allowDns": flagProperty("Whether the pack may look up host names. Otherwise it gets an empty address."),
	}
}

func packOutputs() properties {
	return properties{
		"name":    textProperty("The pack's name, from its metadata."),
		"version": textProperty("The pack's version, from its metadata."),
		"commit":  textProperty("The commit that `source` was taken from. Empty for a `path`."),
		"message": textProperty("The text of the pack's `outputs.tpl`. Empty if it has none."),
	}
}

var (
	textType = schema.TypeSpec{Type: "string"}
	anyType  = schema.TypeSpec{Ref: "pulumi.json#/Any"}
)

func textProperty(description string) schema.PropertySpec {
	return schema.PropertySpec{TypeSpec: textType, Description: description}
}

func flagProperty(description string) schema.PropertySpec {
	return schema.PropertySpec{TypeSpec: schema.TypeSpec{Type: "boolean"}, Description: description}
}

func listOf(element schema.TypeSpec, description string) schema.PropertySpec {
	return schema.PropertySpec{TypeSpec: schema.TypeSpec{Type: "array", Items: &element}, Description: description}
}

func mapOf(element schema.TypeSpec, description string) schema.PropertySpec {
	return schema.PropertySpec{TypeSpec: schema.TypeSpec{Type: "object", AdditionalProperties: &element}, Description: description}
}

// objectOfAll returns an object in which every property is always there.
func objectOfAll(set properties) schema.ObjectTypeSpec {
	return schema.ObjectTypeSpec{Type: "object", Properties: set, Required: slices.Sorted(maps.Keys(set))}
}
