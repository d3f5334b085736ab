// Package workload reads what Nomad makes of jobs: allocations, deployments, scaling policies and
// service registrations.
package workload

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

// Service returns the package's data sources.
func Service() crud.Service {
	return crud.Service{DataSources: map[string]*schema.Resource{
		"nomad_allocations":      allocationList(),
		"nomad_deployments":      deploymentList(),
		"nomad_scaling_policy":   policyLookup(),
		"nomad_scaling_policies": policyList(),
		"nomad_service":          serviceLookup(),
		"nomad_services":         serviceList(),
	}}
}

func namespaceArgument() *schema.Schema {
	return attr.String("The namespace to look in, or `*` for all. The default is that of `NOMAD_NAMESPACE`, or else `default`.")
}
