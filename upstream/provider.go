// Package upstream is a Terraform provider for Nomad. It has the schema of HashiCorp's provider and
// none of its code, and imports nothing from Pulumi.
package upstream

import (
	"maps"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/acl"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/dispatch"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/namespace"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/node"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/nodepool"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/quota"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/region"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/scheduler"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/sentinel"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/variable"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/volume"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/workload"
)

// Provider returns a new, unconfigured provider.
func Provider() *schema.Provider {
	provider, _ := ProviderWithTraits()
	return provider
}

// ProviderWithTraits also returns what a host must know of each resource, by Terraform name.
func ProviderWithTraits() (*schema.Provider, map[string]host.Traits) {
	traits := map[string]host.Traits{}
	provider := &schema.Provider{
		Schema:               settingsSchema(),
		ConfigureContextFunc: configure,
		ResourcesMap:         map[string]*schema.Resource{},
		DataSourcesMap:       map[string]*schema.Resource{},
	}
	for _, service := range services() {
		for name, definition := range service.Resources {
			provider.ResourcesMap[name], traits[name] = definition.Resource, definition.Traits
		}
		maps.Copy(provider.DataSourcesMap, service.DataSources)
	}
	return provider, traits
}

func services() []crud.Service {
	return []crud.Service{
		acl.Service(),
		dispatch.Service(),
		job.Service(),
		namespace.Service(),
		node.Service(),
		nodepool.Service(),
		quota.Service(),
		region.Service(),
		scheduler.Service(),
		sentinel.Service(),
		variable.Service(),
		volume.Service(),
		workload.Service(),
	}
}
