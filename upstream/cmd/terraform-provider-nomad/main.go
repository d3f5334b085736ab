// Command terraform-provider-nomad serves the provider to Terraform and OpenTofu.
package main

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"

	"github.com/puluminomad/pulumi-nomad/upstream"
)

func main() {
	plugin.Serve(&plugin.ServeOpts{ProviderFunc: upstream.Provider})
}
