// Package provider maps the Terraform provider in upstream/ to the Pulumi package nomad.
package provider

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/tokens"
	shimv2 "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim/sdk-v2"

	"github.com/puluminomad/pulumi-nomad/provider/pack"
	"github.com/puluminomad/pulumi-nomad/provider/server"
	"github.com/puluminomad/pulumi-nomad/upstream"
	"github.com/puluminomad/pulumi-nomad/upstream/host"
)

const (
	packageName = "nomad"
	module      = "index"
)

// Info returns the mapping that the schema is generated from.
func Info(version string) tfbridge.ProviderInfo { return info(Terraform(), version) }

// Terraform returns the provider behind the mapping, for the descriptions that the bridge hides.
func Terraform() *schema.Provider { return withLegacyNames(upstream.Provider()) }

// Serve runs the plugin until the engine ends it.
func Serve(version string, pulumiSchema []byte) {
	tune()
	server.Main(Plugin(version, pulumiSchema))
}

// Plugin returns the parts of one provider's server.
func Plugin(version string, pulumiSchema []byte) server.Plugin {
	terraform, traits := upstream.ProviderWithTraits()
	traits[legacyQuota] = host.Traits{Federated: traits[quota].Federated, SameObjectAs: quota}
	mapping := info(withLegacyNames(terraform), version)
	return server.Plugin{
		Info:       mapping,
		Schema:     pulumiSchema,
		Traits:     traits,
		Cluster:    upstream.Cluster{Provider: terraform},
		Extensions: []server.Extension{withCLIVersionCheck, withTokenImports, withYAMLImports, withUnsetDetach, listing(mapping, terraform), pack.Layer},
	}
}

// info lists only the exceptions: other tokens follow the Terraform names.
func info(terraform *schema.Provider, version string) tfbridge.ProviderInfo {
	mapping := tfbridge.ProviderInfo{
		P:            shimv2.NewProvider(terraform),
		Name:         packageName,
		Version:      version,
		MetadataInfo: tfbridge.NewProviderMetadata(nil),
		Resources:    map[string]*tfbridge.ResourceInfo{},
		DataSources:  map[string]*tfbridge.DataSourceInfo{},
	}
	mapLegacyNames(&mapping)
	mapping.DataSources["nomad_acl_auth_method"] = &tfbridge.DataSourceInfo{
		Fields: singleBlocks("config", "oidc_client_assertion", "private_key"),
	}
	// The bridge would make a plural of a list's name.
	mapping.Resources["nomad_job"] = &tfbridge.ResourceInfo{Fields: map[string]*tfbridge.SchemaInfo{"fail_preview_on": {Name: "failPreviewOn"}}}
	mapping.Config = map[string]*tfbridge.SchemaInfo{"fail_preview_on": {Name: "failPreviewOn"}}
	mapping.MustComputeTokens(tokens.SingleModule("nomad_", module, tokens.MakeStandard(packageName)))
	mapping.SetAutonaming(255, "-")
	keepVolumeNames(mapping, upstream.Cluster{Provider: terraform})
	return mapping
}

// singleBlocks shows a chain of nested results as objects, which Terraform can only declare as lists.
func singleBlocks(names ...string) map[string]*tfbridge.SchemaInfo {
	if len(names) == 0 {
		return nil
	}
	return map[string]*tfbridge.SchemaInfo{
		names[0]: {MaxItemsOne: new(true), Elem: &tfbridge.SchemaInfo{Fields: singleBlocks(names[1:]...)}},
	}
}
