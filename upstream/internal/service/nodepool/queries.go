package nodepool

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

func results() attr.Schema {
	results := attr.Results(attributes())
	results["scheduler_config"].Type = schema.TypeSet
	return results
}

func lookup() *schema.Resource {
	return crud.Query[model]{
		Kind:        kind,
		Description: "Reads one node pool by its name.",
		Schema:      attr.Join(results(), attr.Schema{"name": attr.String("The node pool's name.", attr.Required)}),
		ID:          func(m model) string { return m.Name },
		Read:        func(ctx context.Context, c *client.Client, args model) (model, error) { return get(ctx, c, args.Name) },
	}.Build()
}

type listing struct {
	Prefix string  `tf:"prefix"`
	Filter string  `tf:"filter"`
	Pools  []model `tf:"node_pools"`
}

func list() *schema.Resource {
	return crud.Query[listing]{
		Kind:        "the node pools",
		Description: "Lists the node pools that the token may see.",
		Schema: attr.Schema{
			"prefix":     attr.String("Lists only the node pools whose name starts with this."),
			"filter":     attr.String("Lists only the node pools that match an expression, such as `Meta.team == \"ml\"`."),
			"node_pools": attr.Blocks("The node pools, sorted by name.", results(), attr.Computed),
		},
		Read: func(ctx context.Context, c *client.Client, result listing) (listing, error) {
			pools, err := client.List[api.NodePool](ctx, c, listEndpoint,
				client.Param("prefix", result.Prefix), client.Param("filter", result.Filter))
			for _, pool := range pools {
				result.Pools = append(result.Pools, fromAPI(pool))
			}
			slices.SortFunc(result.Pools, func(a, b model) int { return strings.Compare(a.Name, b.Name) })
			return result, err
		},
	}.Build()
}
