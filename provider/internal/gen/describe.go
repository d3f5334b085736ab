package gen

import (
	"fmt"
	"slices"
	"strings"

	tfschema "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	shim "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

type properties = map[string]schema.PropertySpec

// describe copies Terraform's descriptions and deprecation messages word for word. The bridge drops
// those of resources and data sources, and in the rest it respells values such as `raw_exec`.
func describe(spec *schema.PackageSpec, info tfbridge.ProviderInfo, terraform *tfschema.Provider) {
	describeAttributes(spec, info.P.Schema(), info.Config,
		spec.Config.Variables, spec.Provider.InputProperties, spec.Provider.Properties)
	spec.Provider.Description = "A connection to a Nomad cluster. Resources use the stack's `nomad:` " +
		"configuration, unless their `provider` option is given one of these."

	for name, mapping := range info.Resources {
		resource := spec.Resources[string(mapping.Tok)]
		resource.Description = terraform.ResourcesMap[name].Description
		describeAttributes(spec, info.P.ResourcesMap().Get(name).Schema(), mapping.Fields,
			resource.InputProperties, resource.Properties, propertiesOf(resource.StateInputs))
		spec.Resources[string(mapping.Tok)] = resource
	}
	for name, mapping := range info.DataSources {
		function := spec.Functions[string(mapping.Tok)]
		function.Description = terraform.DataSourcesMap[name].Description
		setDescription(results(function), "id", "Identifies this result.")
		describeAttributes(spec, info.P.DataSourcesMap().Get(name).Schema(), mapping.Fields,
			propertiesOf(function.Inputs), results(function))
		spec.Functions[string(mapping.Tok)] = function
	}

	token := spec.Provider.Methods["terraformConfig"]
	method := spec.Functions[token]
	method.Description = "Gives this provider's settings in the form that a Terraform module takes."
	setDescription(propertiesOf(method.Inputs), "__self__", "The provider.")
	setDescription(results(method), "result", "The settings, under their Terraform names.")
	spec.Functions[token] = method
}

func describeAttributes(
	spec *schema.PackageSpec, attributes shim.SchemaMap, overrides map[string]*tfbridge.SchemaInfo, targets ...properties,
) {
	attributes.Range(func(key string, attribute shim.Schema) bool {
		name := tfbridge.TerraformToPulumiNameV2(key, attributes, overrides)
		for _, target := range targets {
			property, present := target[name]
			if !present {
				continue
			}
			property.Description = attribute.Description()
			if message := attribute.Deprecated(); message != "" {
				property.DeprecationMessage = message
			}
			target[name] = property
			if block, nested := attribute.Elem().(shim.Resource); nested {
				var fields map[string]*tfbridge.SchemaInfo
				if override := overrides[key]; override != nil && override.Elem != nil {
					fields = override.Elem.Fields
				}
				describeAttributes(spec, block.Schema(), fields, spec.Types[elementToken(property.TypeSpec)].Properties)
			}
		}
		return true
	})
}

// elementToken names the type that a property holds, alone or in lists and maps.
func elementToken(t schema.TypeSpec) string {
	switch {
	case t.Items != nil:
		return elementToken(*t.Items)
	case t.AdditionalProperties != nil:
		return elementToken(*t.AdditionalProperties)
	}
	return strings.TrimPrefix(t.Ref, "#/types/")
}

func setDescription(target properties, name, description string) {
	if property, present := target[name]; present {
		property.Description = description
		target[name] = property
	}
}

func propertiesOf(object *schema.ObjectTypeSpec) properties {
	if object == nil {
		return nil
	}
	return object.Properties
}

func resultType(function schema.FunctionSpec) *schema.ObjectTypeSpec {
	if function.ReturnType != nil {
		return function.ReturnType.ObjectTypeSpec
	}
	return function.Outputs
}

func results(function schema.FunctionSpec) properties { return propertiesOf(resultType(function)) }

// editTexts lets edit change the texts of every resource, function and property. The path of a
// resource or a function is its token.
func editTexts(spec *schema.PackageSpec, edit func(path string, description, deprecation *string)) {
	editProperties := func(owner string, sets ...properties) {
		for _, set := range sets {
			for name, property := range set {
				edit(owner+"."+name, &property.Description, &property.DeprecationMessage)
				set[name] = property
			}
		}
	}
	editResource := func(token string, resource schema.ResourceSpec) schema.ResourceSpec {
		edit(token, &resource.Description, &resource.DeprecationMessage)
		editProperties(token, resource.InputProperties, resource.Properties, propertiesOf(resource.StateInputs))
		return resource
	}
	editProperties("config", spec.Config.Variables)
	spec.Provider = editResource("provider", spec.Provider)
	for token, resource := range spec.Resources {
		spec.Resources[token] = editResource(token, resource)
	}
	for token, function := range spec.Functions {
		edit(token, &function.Description, &function.DeprecationMessage)
		editProperties(token, propertiesOf(function.Inputs), results(function))
		spec.Functions[token] = function
	}
	for token, object := range spec.Types {
		editProperties(token, object.Properties)
	}
}

// Undescribed reports each resource, function and property that has no description.
func (g *Generator) Undescribed() []error {
	spec, err := g.spec()
	if err != nil {
		return []error{err}
	}
	var paths []string
	editTexts(spec, func(path string, description, _ *string) {
		if strings.TrimSpace(*description) == "" {
			paths = append(paths, path)
		}
	})
	slices.Sort(paths)
	var problems []error
	for _, path := range slices.Compact(paths) {
		problems = append(problems, fmt.Errorf("%s has no description", path))
	}
	return problems
}
