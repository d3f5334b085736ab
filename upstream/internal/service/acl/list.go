package acl

import (
	"cmp"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

func listRoles() crud.Lister {
	return crud.ListAt(rolesEndpoint, func(role api.ACLRoleListStub) crud.Listed {
		return crud.Listed{ID: role.ID, Name: role.Name}
	})
}

// listBindingRules gives each rule, which has no name, that of its auth method.
func listBindingRules() crud.Lister {
	return crud.ListAt("/v1/acl/binding-rules", func(rule api.ACLBindingRuleListStub) crud.Listed {
		return crud.Listed{ID: rule.ID, Name: rule.AuthMethod}
	})
}

func listTokens() crud.Lister {
	return crud.ListAt(tokensEndpoint, func(token api.ACLTokenListStub) crud.Listed {
		return crud.Listed{ID: token.AccessorID, Name: cmp.Or(token.Name, token.AccessorID)}
	})
}
