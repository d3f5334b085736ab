package acl

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

const (
	roleKind      = "ACL role"
	roleEndpoint  = "/v1/acl/role"
	rolesEndpoint = "/v1/acl/roles"
)

func roleAttributes() attr.Schema {
	return attr.Schema{
		"name":        attr.String("The role's name: up to 128 letters, digits and hyphens.", attr.Name, attr.Required),
		"description": attr.String("What the role is for, in up to 256 bytes.", attr.Label),
		"policy": attr.BlockSet("The policies that the role grants: at least one, and all must exist.", attr.Schema{
			"name": attr.String("The policy's name.", attr.Required, attr.Name),
		}, attr.Required),
	}
}

type role struct {
	Name        string       `tf:"name"`
	Description string       `tf:"description"`
	Policies    []policyLink `tf:"policy"`
}

type policyLink struct {
	Name string `tf:"name"`
}

func (r role) toAPI(id string) api.ACLRole {
	sent := api.ACLRole{ID: id, Name: r.Name, Description: r.Description}
	for _, link := range r.Policies {
		sent.Policies = append(sent.Policies, &api.ACLRolePolicyLink{Name: link.Name})
	}
	return sent
}

func roleFromAPI(live api.ACLRole) role {
	r := role{Name: live.Name, Description: live.Description}
	for _, link := range live.Policies {
		r.Policies = append(r.Policies, policyLink{link.Name})
	}
	return r
}

func roleResource() crud.Definition {
	return crud.Resource[role]{
		Traits: host.Traits{Federated: true},

		Kind: roleKind,
		Description: "An ACL role: a named group of policies that tokens are granted together. " +
			"Renaming it keeps its ID, so its tokens keep it.",
		Schema:   roleAttributes(),
		Identity: []string{"name"},
		Path:     crud.At(roleEndpoint),
		Existing: func(ctx context.Context, c *client.Client, want role) (string, error) {
			return roleNamed(ctx, c, want.Name)
		},
		ImportForm: "the role's ID or its name",
		List:       listRoles(),
		Import: func(ctx context.Context, c *client.Client, idOrName string, _ *role) (string, error) {
			// A name can look like an ID, but only by intent.
			id, err := roleNamed(ctx, c, idOrName)
			return cmp.Or(id, idOrName), err
		},
		Read:   readRole,
		Create: createRole,
		Update: func(ctx context.Context, c *client.Client, id string, prior, want role) error {
			path := client.Path(roleEndpoint, id)
			return c.Patch(ctx, path, path, prior.toAPI(id), want.toAPI(id))
		},
		Delete: crud.DeleteAt[role](roleEndpoint),
	}.Build()
}

// roleNamed returns the ID of the role of that name, or "" when there is none.
func roleNamed(ctx context.Context, c *client.Client, name string) (string, error) {
	var live api.ACLRole
	err := c.Get(ctx, client.Path(roleEndpoint+"/name", name), &live)
	if client.IsNotFound(err) {
		return "", nil
	}
	return live.ID, err
}

// roleNames maps the IDs of the roles to their names.
func roleNames(ctx context.Context, c *client.Client) (map[string]string, error) {
	all, err := client.List[api.ACLRoleListStub](ctx, c, rolesEndpoint)
	names := map[string]string{}
	for _, stub := range all {
		names[stub.ID] = stub.Name
	}
	return names, err
}

func readRole(ctx context.Context, c *client.Client, id string, _ role) (role, error) {
	var live api.ACLRole
	err := c.Get(ctx, client.Path(roleEndpoint, id), &live)
	return roleFromAPI(live), err
}

func createRole(ctx context.Context, c *client.Client, want role) (string, error) {
	var made api.ACLRole
	err := c.Put(ctx, roleEndpoint, want.toAPI(""), &made, client.Landed(func(ctx context.Context) (_ bool, err error) {
		made.ID, err = roleNamed(ctx, c, want.Name)
		return made.ID != "", err
	}))
	return made.ID, err
}

type roleResult struct {
	ID          string       `tf:"id"`
	Name        string       `tf:"name"`
	Description string       `tf:"description"`
	Policies    []policyLink `tf:"policies"`
}

func (r role) result(id string) roleResult { return roleResult{id, r.Name, r.Description, r.Policies} }

func roleResults(idOption attr.Option) attr.Schema {
	results := attr.Results(roleAttributes())
	results["policy"].Elem = roleAttributes()["policy"].Elem
	return attr.Schema{
		"id":   attr.String("The role's ID.", idOption),
		"name": results["name"], "description": results["description"], "policies": results["policy"],
	}
}

func roleLookup() *schema.Resource {
	return crud.Query[roleResult]{
		Kind:        roleKind,
		Description: "Reads one ACL role by its ID.",
		Schema:      roleResults(attr.Required),
		ID:          func(r roleResult) string { return r.ID },
		Read: func(ctx context.Context, c *client.Client, args roleResult) (roleResult, error) {
			live, err := readRole(ctx, c, args.ID, role{})
			return live.result(args.ID), err
		},
	}.Build()
}

type roles struct {
	Prefix string       `tf:"prefix"`
	Roles  []roleResult `tf:"acl_roles"`
}

func roleList() *schema.Resource {
	return crud.Query[roles]{
		Kind:        "the ACL roles",
		Description: "Lists the ACL roles: all of them for a management token, else the token's own.",
		Schema: attr.Schema{
			"prefix":    attr.String("Lists only the roles whose ID starts with this."),
			"acl_roles": attr.Blocks("The roles, sorted by name.", roleResults(attr.Computed), attr.Computed),
		},
		Read: func(ctx context.Context, c *client.Client, result roles) (roles, error) {
			found, err := listSorted(ctx, c, rolesEndpoint, result.Prefix, func(r api.ACLRole) string { return r.ID })
			for _, live := range found {
				result.Roles = append(result.Roles, roleFromAPI(live).result(live.ID))
			}
			slices.SortFunc(result.Roles, func(a, b roleResult) int { return strings.Compare(a.Name, b.Name) })
			return result, err
		},
	}.Build()
}
