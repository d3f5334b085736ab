// Package provider maps the Terraform provider in upstream/ to the Pulumi package nomad.
package provider

import (
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/tokens"
	shimv2 "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim/sdk-v2"

	"github.com/puluminomad/pulumi-nomad/upstream"
)

const (
	packageName = "nomad"
	module      = "index"
)

// Info returns the mapping. Tokens follow the Terraform names, so only exceptions are listed.
func Info(version string) tfbridge.ProviderInfo {
	info := tfbridge.ProviderInfo{
		P:            shimv2.NewProvider(upstream.Provider()),
		Name:         packageName,
		Version:      version,
		MetadataInfo: tfbridge.NewProviderMetadata(nil),
		Resources:    map[string]*tfbridge.ResourceInfo{},
		DataSources:  map[string]*tfbridge.DataSourceInfo{},
	}
	info.MustComputeTokens(tokens.SingleModule("nomad_", module, tokens.MakeStandard(packageName)))
	info.SetAutonaming(255, "-")
	return info
}
