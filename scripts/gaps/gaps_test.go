package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/puluminomad/pulumi-nomad/internal/project"
)

const newerPulumi = `{"name": "nomad",
	"resources": {
		"nomad:index/namespace:Namespace": {"inputProperties": {"name": {"type": "string"}, "colour": {"type": "string"}}},
		"nomad:index/rocket:Rocket": {"inputProperties": {"fuel": {"type": "string"}}}},
	"functions": {"nomad:index/getRegions:getRegions": {}, "nomad:index/getMoons:getMoons": {}}}`

const newerTerraform = `{"format_version": "1.0", "provider_schemas": {
	"example.com/hashicorp/aws": {"resource_schemas": {"aws_instance": {}}},
	"example.com/hashicorp/nomad": {
		"provider": {"block": {"attributes": {"address": {"type": "string"}, "proxy": {"type": "string"}}}},
		"resource_schemas": {
			"nomad_rocket": {"block": {"attributes": {"fuel": {"type": "string"}}}},
			"nomad_namespace": {"block": {
				"attributes": {"name": {"type": "string"}, "description": {"type": "number"}, "meta": {"type": ["map", "string"]}},
				"block_types": {"capabilities": {"block": {"attributes": {
					"enabled_task_drivers": {"type": ["list", "string"]}, "colour": {"type": "string"}}}}}}}},
		"data_source_schemas": {"nomad_namespace": {"block": {"attributes": {"capabilities": {
			"type": ["set", ["object", {"enabled_task_drivers": ["list", "string"], "colour": "string"}]]}}}}},
		"ephemeral_resource_schemas": {"nomad_moon": {}}}}}`

func TestWhatTheyHaveAndWeLackIsListed(t *testing.T) {
	p, err := project.Load()
	if err != nil {
		t.Fatal(err)
	}
	for theirs, want := range map[string]string{
		newerPulumi: "[nomad:index/namespace:Namespace input colour: missing nomad:index/rocket:Rocket: missing " +
			"nomad:index/getMoons:getMoons: missing] <nil>",
		newerTerraform: "[data nomad_namespace.capabilities.colour: missing ephemeral nomad_moon: missing provider.proxy: missing " +
			`resource nomad_namespace.capabilities.colour: missing resource nomad_namespace.description: changed type (theirs is "number") ` +
			"resource nomad_rocket: missing] <nil>",
		`{"format_version": "1.0"}`: "[] it has no provider called nomad: make it in a folder that requires one",
		`{"name": "nomad"}`:         "[] not a Pulumi schema: it needs a name, and resources or functions",
	} {
		path := filepath.Join(t.TempDir(), "theirs.json")
		if err := os.WriteFile(path, []byte(theirs), 0o644); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(gaps(t.Context(), p, path)); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestAFieldOfNomadsThatNoInputCoversIsListed(t *testing.T) {
	p, err := project.Load()
	if err != nil {
		t.Fatal(err)
	}
	c, err := loadCoverage(schemaPath(p))
	if err != nil {
		t.Fatal(err)
	}
	type NamespaceCapabilities struct{ EnabledTaskDrivers, EnabledMoons []string }
	type Vault struct{ Allowed, Revoked []string }
	type Namespace struct {
		Name, Colour       string
		CreateIndex        uint64
		Capabilities       *NamespaceCapabilities
		VaultConfiguration *Vault
	}
	got := fmt.Sprint(c.uncovered(map[string][]any{"Namespace": {Namespace{}}}))
	if want := "[Namespace lacks Namespace.Colour Namespace lacks NamespaceCapabilities.EnabledMoons Namespace lacks Vault.Revoked]"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	for name := range bodies() {
		if len(c.resource(name).InputProperties) == 0 {
			t.Errorf("the schema has no resource %s", name)
		}
	}
}
