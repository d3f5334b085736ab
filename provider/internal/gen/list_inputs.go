package gen

import (
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/puluminomad/pulumi-nomad/provider"
)

// addListInputs tells the CLI which resources it can list, and by what.
func addListInputs(pkg *schema.PackageSpec) error {
	for token, inputs := range provider.ListInputs() {
		resource := pkg.Resources[token]
		resource.ListInputs = &schema.ObjectTypeSpec{Type: "object", Properties: properties{}}
		for name, description := range inputs {
			resource.ListInputs.Properties[name] = schema.PropertySpec{TypeSpec: schema.TypeSpec{Type: "string"}, Description: description}
		}
		pkg.Resources[token] = resource
	}
	return nil
}
