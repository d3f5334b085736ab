package namespace

import (
	"context"
	"slices"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

func lookup() *schema.Resource {
	results := attr.Results(attributes())
	// pulumi-nomad types the members of this result as optional.
	results["capabilities"].Elem = attributes()["capabilities"].Elem
	return crud.Query[model]{
		Kind:        "namespace",
		Description: "Reads one namespace by its name.",
		Schema:      attr.Join(results, attr.Schema{"name": attr.String("The namespace's name.", attr.Required)}),
		ID:          func(m model) string { return m.Name },
		Read: func(ctx context.Context, c *client.Client, args model) (model, error) {
			return get(ctx, c, args.Name)
		},
	}.Build()
}

type names struct {
	Names []string `tf:"namespaces"`
}

func list() *schema.Resource {
	return crud.Query[names]{
		Kind:        "the namespaces",
		Description: "Lists the namespaces that the token may see.",
		Schema:      attr.Schema{"namespaces": attr.StringList("The names of the namespaces, sorted.", attr.Computed)},
		Read: func(ctx context.Context, c *client.Client, result names) (names, error) {
			namespaces, err := client.List[api.Namespace](ctx, c, "/v1/namespaces")
			for _, namespace := range namespaces {
				result.Names = append(result.Names, namespace.Name)
			}
			slices.Sort(result.Names)
			return result, err
		},
	}.Build()
}
