package variable

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/reserved"
)

func lookup() *schema.Resource {
	return crud.Query[model]{
		Kind:        kind,
		Description: "Reads one variable's items, as a secret.",
		Schema: attr.Schema{
			"path":         attr.String("The variable's path.", attr.Required, attr.Check(checkPath)),
			"namespace":    attr.String("The variable's namespace: `default` when unset.", attr.Default(api.DefaultNamespace)),
			"items":        attr.StringMap("The variable's keys and values.", attr.Computed, attr.Sensitive),
			"modify_index": modifyIndexAttribute(),
		},
		ID: model.id,
		Read: func(ctx context.Context, c *client.Client, args model) (model, error) {
			return locate(args.id()).get(ctx, c)
		},
	}.Build()
}

type listing struct {
	Prefix    string  `tf:"prefix"`
	Namespace string  `tf:"namespace"`
	Variables []model `tf:"variables"`
}

func list() *schema.Resource {
	return crud.Query[listing]{
		Kind:        "the variables",
		Description: "Lists the paths of the variables that the token may see, without their items.",
		Schema: attr.Schema{
			"prefix": attr.String("Lists only the variables whose path starts with this."),
			"namespace": attr.String("The namespace to list, or `*` for all. Falls back to `NOMAD_NAMESPACE`, " +
				"then to `default`."),
			"variables": attr.Blocks("The variables, sorted by namespace and path.", attr.Schema{
				"path":      attr.String("The variable's path.", attr.Computed),
				"namespace": attr.String("The variable's namespace.", attr.Computed),
			}, attr.Computed),
		},
		Read: func(ctx context.Context, c *client.Client, result listing) (listing, error) {
			found, err := client.List[api.VariableMetadata](ctx, c, "/v1/vars",
				client.Namespace(result.Namespace), client.Param("prefix", result.Prefix))
			for _, variable := range found {
				if !reserved.Is(variable.Path) {
					result.Variables = append(result.Variables, model{Path: variable.Path, Namespace: variable.Namespace})
				}
			}
			slices.SortFunc(result.Variables, func(a, b model) int {
				return cmp.Or(strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Path, b.Path))
			})
			return result, err
		},
	}.Build()
}
