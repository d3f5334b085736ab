package workload

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

type deployments struct {
	Namespace   string              `tf:"namespace"`
	Deployments []map[string]string `tf:"deployments"`
}

func deploymentList() *schema.Resource {
	return crud.Query[deployments]{
		Kind:        "the deployments",
		Description: "Lists deployments, including finished ones that Nomad has not collected yet.",
		Schema: attr.Schema{
			"namespace": namespaceArgument(),
			"deployments": attr.StringMapList("The deployments, sorted by ID, with the keys `ID`, `Namespace`, `JobID`, "+
				"`JobVersion`, `Status` and `StatusDescription`.", attr.Computed),
		},
		Read: func(ctx context.Context, c *client.Client, result deployments) (deployments, error) {
			all, err := client.List[api.Deployment](ctx, c, "/v1/deployments", client.Namespace(result.Namespace))
			slices.SortFunc(all, func(a, b api.Deployment) int { return strings.Compare(a.ID, b.ID) })
			for _, d := range all {
				result.Deployments = append(result.Deployments, map[string]string{
					"ID": d.ID, "Namespace": d.Namespace, "JobID": d.JobID, "JobVersion": strconv.FormatUint(d.JobVersion, 10),
					"Status": d.Status, "StatusDescription": d.StatusDescription,
				})
			}
			return result, err
		},
	}.Build()
}
