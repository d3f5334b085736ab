// Package acl manages and reads the ACL system: policies, roles, tokens, auth methods and the keys
// that sign identities.
package acl

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/go-uuid"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

// Service returns the package's resources and data sources.
func Service() crud.Service {
	return crud.Service{
		Resources: map[string]crud.Definition{
			"nomad_acl_auth_method":  authMethodResource(),
			"nomad_acl_binding_rule": bindingRuleResource(),
			"nomad_acl_bootstrap":    {Resource: bootstrapResource()},
			"nomad_acl_policy":       policyResource(),
			"nomad_acl_role":         roleResource(),
			"nomad_acl_token":        tokenResource(),
		},
		DataSources: map[string]*schema.Resource{
			"nomad_acl_auth_method":  authMethodLookup(),
			"nomad_acl_auth_methods": authMethodList(),
			"nomad_acl_policies":     policyList(),
			"nomad_acl_policy":       policyLookup(),
			"nomad_acl_role":         roleLookup(),
			"nomad_acl_roles":        roleList(),
			"nomad_acl_token":        tokenLookup(),
			"nomad_acl_tokens":       tokenList(),
			"nomad_jwks":             signingKeys(),
			"nomad_node_intro_token": introToken(),
		},
	}
}

// listSorted lists the objects whose key starts with prefix. It filters here because Nomad ignores
// the prefix of some lists, and refuses one of odd length for others.
func listSorted[T any](ctx context.Context, c *client.Client, path, prefix string, key func(T) string) ([]T, error) {
	all, err := client.List[T](ctx, c, path)
	all = slices.DeleteFunc(all, func(item T) bool { return !strings.HasPrefix(key(item), prefix) })
	slices.SortFunc(all, func(a, b T) int { return strings.Compare(key(a), key(b)) })
	return all, err
}

func isUUID(text string) bool {
	_, err := uuid.ParseUUID(text)
	return err == nil
}
