// Package gen writes the Pulumi schema, the SDKs and the reference. It works offline, and the same
// sources always give the same bytes. The plugin never links it.
package gen

import (
	"encoding/json"
	"fmt"
	"io"
	"os"

	tfschema "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfgen"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"
	"github.com/spf13/afero"

	"github.com/puluminomad/pulumi-nomad/internal/project"
	"github.com/puluminomad/pulumi-nomad/provider"
)

// extensions add to the schema what Terraform's types cannot say. They run in order, after the
// descriptions are in place, and what they add needs descriptions too.
var extensions = []func(*schema.PackageSpec) error{addJobSpec, addListInputs, addPacks}

// Generator derives every generated file from one schema.
type Generator struct {
	project *project.Project
	version project.Version
	schema  []byte
}

// New derives the schema from the provider's source. The version is stamped on the SDKs only.
func New(p *project.Project, version project.Version) (*Generator, error) {
	spec, err := packageSpec(withMetadata(provider.Info(version.String()), p), provider.Terraform())
	if err != nil {
		return nil, err
	}
	text, err := json.MarshalIndent(spec, "", "  ")
	if err != nil {
		return nil, err
	}
	return &Generator{project: p, version: version, schema: append(text, '\n')}, nil
}

// Schema is schema.json. It holds no examples: they would slow every build and every start of the
// plugin, and only the SDKs and the reference show them.
func (g *Generator) Schema() Files { return Files{"schema.json": g.schema} }

// spec returns a copy of the schema for the caller to change.
func (g *Generator) spec() (*schema.PackageSpec, error) {
	var spec schema.PackageSpec
	return &spec, json.Unmarshal(g.schema, &spec)
}

func packageSpec(info tfbridge.ProviderInfo, terraform *tfschema.Provider) (*schema.PackageSpec, error) {
	bridge, err := tfgen.NewGenerator(tfgen.GeneratorOptions{
		Package:      info.Name,
		Version:      info.Version,
		Language:     tfgen.Schema,
		ProviderInfo: info,
		Root:         afero.NewMemMapFs(),
		Sink:         diag.DefaultSink(io.Discard, os.Stderr, diag.FormatOptions{Color: colors.Never}),
		SkipDocs:     true, // Otherwise it downloads HashiCorp's provider, for its pages.
		SkipExamples: true,
	})
	if err != nil {
		return nil, err
	}
	result, err := bridge.Generate()
	if err != nil {
		return nil, err
	}
	spec := &result.PackageSpec
	spec.Attribution = "" // The bridge credits a repository that this provider does not come from.
	describe(spec, info, terraform)
	for _, extend := range extensions {
		if err := extend(spec); err != nil {
			return nil, err
		}
	}
	return spec, nil
}

// bind checks a schema and resolves its references.
func bind(spec *schema.PackageSpec) (*schema.Package, error) {
	pkg, diagnostics, err := schema.BindSpec(*spec, loader{}, schema.ValidationOptions{})
	if err == nil && diagnostics.HasErrors() {
		err = diagnostics
	}
	if err != nil {
		return nil, fmt.Errorf("the schema is invalid: %w", err)
	}
	return pkg, nil
}
