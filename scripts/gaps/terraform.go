package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/puluminomad/pulumi-nomad/internal/command"
	"github.com/puluminomad/pulumi-nomad/internal/project"
	"github.com/puluminomad/pulumi-nomad/internal/schemadiff"
)

// terraformSchemas is the output of `terraform providers schema -json`.
type terraformSchemas struct {
	FormatVersion string                       `json:"format_version"`
	Providers     map[string]terraformProvider `json:"provider_schemas"`
}

type terraformProvider struct {
	Provider    member
	Resources   map[string]member `json:"resource_schemas"`
	DataSources map[string]member `json:"data_source_schemas"`
	Ephemerals  map[string]member `json:"ephemeral_resource_schemas"`
	Functions   map[string]member
}

// member is a resource, an attribute, a nested block or the body of one.
type member struct {
	Type       json.RawMessage
	Block      *member
	NestedType *member `json:"nested_type"`
	Attributes map[string]member
	BlockTypes map[string]member `json:"block_types"`
}

// children is the same however the fields are declared: as a block, as nested attributes, or as
// an object type, which is how a computed block appears.
func (m member) children() map[string]member {
	for _, body := range []*member{m.Block, m.NestedType} {
		if body != nil {
			return body.children()
		}
	}
	children := map[string]member{}
	for name, fieldType := range objectFields(m.Type) {
		children[name] = member{Type: fieldType}
	}
	maps.Copy(children, m.Attributes)
	maps.Copy(children, m.BlockTypes)
	return children
}

// objectFields looks through collections, such as ["list", ["object", {"name": "string"}]].
func objectFields(ctyType json.RawMessage) (fields map[string]json.RawMessage) {
	var parts []json.RawMessage
	if json.Unmarshal(ctyType, &parts) != nil || len(parts) < 2 {
		return nil
	}
	if json.Unmarshal(parts[1], &fields) != nil {
		return objectFields(parts[1])
	}
	return fields
}

func (s terraformSchemas) members(providerName string) (map[string]member, error) {
	for _, address := range slices.Sorted(maps.Keys(s.Providers)) {
		if path.Base(address) != providerName {
			continue
		}
		provider := s.Providers[address]
		members := map[string]member{"provider": provider.Provider}
		for kind, group := range map[string]map[string]member{
			"resource": provider.Resources, "data": provider.DataSources,
			"ephemeral": provider.Ephemerals, "function": provider.Functions,
		} {
			for name, m := range group {
				members[kind+" "+name] = m
			}
		}
		return members, nil
	}
	return nil, fmt.Errorf("it has no provider called %s: make it in a folder that requires one", providerName)
}

func terraformGaps(ctx context.Context, p *project.Project, theirSchemas terraformSchemas) ([]schemadiff.Change, error) {
	theirs, err := theirSchemas.members(p.Provider)
	if err != nil {
		return nil, err
	}
	ourSchemas, err := ourTerraformSchemas(ctx, p)
	if err != nil {
		return nil, err
	}
	ours, err := ourSchemas.members(p.Provider)
	return lacking("", theirs, ours), err
}

func lacking(prefix string, theirs, ours map[string]member) (found []schemadiff.Change) {
	for _, name := range slices.Sorted(maps.Keys(theirs)) {
		their := theirs[name]
		our, present := ours[name]
		switch {
		case !present:
			found = append(found, schemadiff.Change{Kind: schemadiff.Missing, Path: prefix + name})
		case len(their.children()) > 0:
			found = append(found, lacking(prefix+name+".", their.children(), our.children())...)
		case their.Type != nil && compact(their.Type) != compact(our.Type):
			found = append(found, schemadiff.Change{Kind: schemadiff.ChangedType, Path: prefix + name, Detail: "theirs is " + compact(their.Type)})
		}
	}
	return found
}

func compact(text json.RawMessage) string {
	var compacted bytes.Buffer
	_ = json.Compact(&compacted, text) // Only a block's absent type is not JSON, and it stays empty.
	return compacted.String()
}

// ourTerraformSchemas asks OpenTofu, so that both sides are described in the same way.
func ourTerraformSchemas(ctx context.Context, p *project.Project) (schemas terraformSchemas, err error) {
	dir, err := os.MkdirTemp("", "gaps-")
	if err != nil {
		return schemas, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	source := "example.com/local/" + p.Provider
	for name, text := range map[string]string{
		"main.tf": fmt.Sprintf("terraform {\n required_providers {\n %s = { source = %q }\n }\n}\n", p.Provider, source),
		"tofurc":  fmt.Sprintf("provider_installation {\n dev_overrides {\n %q = %q\n }\n}\n", source, p.Path("bin")),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			return schemas, err
		}
	}
	text, err := command.In(dir).With("TF_CLI_CONFIG_FILE="+filepath.Join(dir, "tofurc")).
		Output(ctx, p.Path("bin/tofu"), "providers", "schema", "-json")
	if err != nil {
		return schemas, err
	}
	return schemas, json.Unmarshal([]byte(text), &schemas)
}
