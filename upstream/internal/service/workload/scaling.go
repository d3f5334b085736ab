package workload

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

// policy has Nomad's field names, so that replies decode into it.
type policy struct {
	ID        string            `tf:"id"`
	Namespace string            `tf:"namespace" json:"-"`
	Type      string            `tf:"type"`
	Enabled   bool              `tf:"enabled"`
	Target    map[string]string `tf:"target"`
	Min       int64             `tf:"min"`
	Max       int64             `tf:"max"`
	Policy    map[string]any
	Document  string `tf:"policy" json:"-"`
}

func policyResults() attr.Schema {
	return attr.Results(attr.Schema{
		"id":      attr.String("The policy's ID."),
		"type":    attr.String("What the policy scales: `horizontal`, or `vertical_cpu` or `vertical_mem` on Nomad Enterprise."),
		"enabled": attr.Bool("Whether an autoscaler should act on the policy."),
		"target":  attr.StringMap("What the policy belongs to, under the keys `Namespace`, `Job`, `Group` and perhaps `Task`."),
	})
}

func policyLookup() *schema.Resource {
	return crud.Query[policy]{
		Kind:        "scaling policy",
		Description: "Reads one scaling policy by its ID.",
		Schema: attr.Join(policyResults(), attr.Schema{
			"id":        attr.String("The policy's ID.", attr.Required),
			"namespace": attr.String("The policy's namespace. Only a token that is limited to some namespaces needs it."),
			"min":       attr.Int("The least value that the target may be scaled to.", attr.Computed),
			"max":       attr.Int("The greatest value that the target may be scaled to.", attr.Computed),
			"policy":    attr.String("The autoscaler's settings, as JSON.", attr.Computed),
		}),
		ID: func(p policy) string { return p.ID },
		Read: func(ctx context.Context, c *client.Client, p policy) (policy, error) {
			if err := c.Get(ctx, client.Path("/v1/scaling/policy", p.ID), &p, client.Namespace(p.Namespace)); err != nil {
				return p, err
			}
			document, err := json.Marshal(p.Policy)
			p.Document = string(document)
			return p, err
		},
	}.Build()
}

type policies struct {
	Namespace string   `tf:"namespace"`
	JobID     string   `tf:"job_id"`
	Type      string   `tf:"type"`
	Policies  []policy `tf:"policies"`
}

func policyList() *schema.Resource {
	return crud.Query[policies]{
		Kind:        "the scaling policies",
		Description: "Lists the scaling policies of jobs.",
		Schema: attr.Schema{
			"namespace": namespaceArgument(),
			"job_id":    attr.String("List only the policies of this job."),
			"type":      attr.String("List only the policies whose type starts with this."),
			"policies":  attr.Blocks("The policies, sorted by ID.", policyResults(), attr.Computed),
		},
		Read: func(ctx context.Context, c *client.Client, result policies) (policies, error) {
			all, err := client.List[policy](ctx, c, "/v1/scaling/policies", client.Namespace(result.Namespace))
			// Nomad ignores its own filters when it lists all namespaces.
			result.Policies = slices.DeleteFunc(all, func(p policy) bool {
				return result.JobID != "" && p.Target["Job"] != result.JobID || !strings.HasPrefix(p.Type, result.Type)
			})
			slices.SortFunc(result.Policies, func(a, b policy) int { return strings.Compare(a.ID, b.ID) })
			return result, err
		},
	}.Build()
}
