// Package region lists the regions of a federation.
package region

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

type regions struct {
	Regions []string `tf:"regions"`
}

// Service returns the package's data source.
func Service() crud.Service {
	return crud.Service{DataSources: map[string]*schema.Resource{
		"nomad_regions": crud.Query[regions]{
			Kind:        "the regions",
			Description: "Lists the regions that the cluster is federated with, its own included.",
			Schema:      attr.Schema{"regions": attr.StringList("The names of the regions, sorted.", attr.Computed)},
			Read: func(ctx context.Context, c *client.Client, _ regions) (regions, error) {
				var result regions
				err := c.Get(ctx, "/v1/regions", &result.Regions)
				slices.Sort(result.Regions)
				return result, err
			},
		}.Build(),
	}}
}
