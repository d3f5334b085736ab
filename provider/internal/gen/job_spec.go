package gen

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/spec"
)

// addJobSpec gives Job's spec, a string to Terraform, the types of a job.
func addJobSpec(pkg *schema.PackageSpec) error {
	model, types := spec.Types(), jobSpecTypes{pkg.Name}
	if len(model.Gaps) > 0 {
		return fmt.Errorf("upstream/spec has no type for these fields of nomad/api: %s", strings.Join(model.Gaps, ", "))
	}
	var clashes []error
	add := func(name string, t schema.ComplexTypeSpec) {
		if _, taken := pkg.Types[types.token(name)]; taken {
			clashes = append(clashes, fmt.Errorf("two types are called %s; rename the new one in upstream/spec", name))
		}
		pkg.Types[types.token(name)] = t
	}
	for _, block := range model.Blocks {
		add(block.Name, types.object(block))
	}
	for _, enum := range model.Enums {
		add(enum.Name, enumType(enum))
	}
	token := pkg.Name + ":index/job:Job"
	job := pkg.Resources[token]
	for _, set := range []properties{job.InputProperties, job.Properties, job.StateInputs.Properties} {
		set["spec"] = schema.PropertySpec{TypeSpec: types.ref(model.Job.Name), Description: set["spec"].Description}
	}
	// Programs written for pulumi-nomad rely on this output's type. It is empty for a typed job.
	job.Required = slices.Compact(slices.Sorted(slices.Values(append(job.Required, "jobspec"))))
	pkg.Resources[token] = job
	return errors.Join(clashes...)
}

type jobSpecTypes struct{ pkg string }

func (j jobSpecTypes) token(name string) string { return j.pkg + ":index/" + name + ":" + name }

func (j jobSpecTypes) ref(name string) schema.TypeSpec {
	return schema.TypeSpec{Ref: "#/types/" + j.token(name)}
}

func (j jobSpecTypes) object(block *spec.Block) schema.ComplexTypeSpec {
	object := schema.ObjectTypeSpec{Type: "object", Description: block.Description, Properties: properties{}}
	for _, f := range block.Fields {
		object.Properties[f.Name] = schema.PropertySpec{
			TypeSpec: j.of(f.Type), Description: f.Description, DeprecationMessage: f.Deprecated,
		}
		if f.Required {
			object.Required = append(object.Required, f.Name)
		}
	}
	return schema.ComplexTypeSpec{ObjectTypeSpec: object}
}

func enumType(enum *spec.Enum) schema.ComplexTypeSpec {
	t := schema.ComplexTypeSpec{ObjectTypeSpec: schema.ObjectTypeSpec{Type: "string", Description: enum.Description}}
	for _, value := range enum.Values {
		t.Enum = append(t.Enum, schema.EnumValueSpec{Name: spec.MemberName(value), Value: value})
	}
	return t
}

var scalarTypes = map[spec.Kind]string{
	spec.String: "string", spec.Duration: "string", spec.Int: "integer", spec.Number: "number", spec.Bool: "boolean",
}

func (j jobSpecTypes) of(t spec.Type) schema.TypeSpec {
	switch {
	case t.Enum != nil:
		return schema.TypeSpec{Type: "string", OneOf: []schema.TypeSpec{{Type: "string"}, j.ref(t.Enum.Name)}}
	case t.Kind == spec.Object:
		return j.ref(t.Block.Name)
	case t.Kind == spec.List:
		return schema.TypeSpec{Type: "array", Items: new(j.of(*t.Element))}
	case t.Kind == spec.Map:
		return schema.TypeSpec{Type: "object", AdditionalProperties: new(j.of(*t.Element))}
	case t.Kind == spec.FreeForm:
		return schema.TypeSpec{Type: "object", AdditionalProperties: &schema.TypeSpec{Ref: "pulumi.json#/Any"}}
	}
	return schema.TypeSpec{Type: scalarTypes[t.Kind]}
}
