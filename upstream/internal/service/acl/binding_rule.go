package acl

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/codec"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

const (
	bindingRuleKind     = "ACL binding rule"
	bindingRuleEndpoint = "/v1/acl/binding-rule"
)

func bindingRuleAttributes() attr.Schema {
	return attr.Schema{
		"auth_method": attr.String("The name of the auth method whose logins the rule applies to.",
			attr.Name, attr.Required, attr.Replaces),
		"description": attr.String("What the rule is for, in up to 256 bytes.", attr.Label),
		"selector": attr.String("An expression over the login's mapped claims, such as `\"ops\" in list.groups`. " +
			"Unset matches every login."),
		"bind_type": attr.String("What a matching login is granted: a `role`, a `policy`, or `management` rights. "+
			"A change to `management` replaces the rule.", attr.Required, attr.OneOf(
			api.ACLBindingRuleBindTypeRole, api.ACLBindingRuleBindTypePolicy, api.ACLBindingRuleBindTypeManagement)),
		"bind_name": attr.String("The name of the role or policy, which may hold claims such as `${value.team}`. " +
			"It must be unset for `management`."),
	}
}

type bindingRule struct {
	AuthMethod  string `tf:"auth_method"`
	Description string `tf:"description"`
	Selector    string `tf:"selector"`
	BindType    string `tf:"bind_type"`
	BindName    string `tf:"bind_name"`
}

func (r bindingRule) toAPI(description string) api.ACLBindingRule {
	return api.ACLBindingRule{
		AuthMethod: r.AuthMethod, Description: description, Selector: r.Selector, BindType: r.BindType, BindName: r.BindName,
	}
}

func bindingRuleFromAPI(live api.ACLBindingRule) bindingRule {
	return bindingRule{live.AuthMethod, live.Description, live.Selector, live.BindType, live.BindName}
}

func unnamedBindingRule() unnamed {
	return unnamed{
		kind: bindingRuleKind, endpoint: bindingRuleEndpoint, listEndpoint: "/v1/acl/binding-rules", idField: "ID", labelField: "Description",
	}
}

func readBindingRule(ctx context.Context, c *client.Client, id string) (bindingRule, error) {
	var live api.ACLBindingRule
	err := unnamedBindingRule().read(ctx, c, id, &live)
	return bindingRuleFromAPI(live), err
}

func bindingRuleResource() crud.Definition {
	return crud.Resource[bindingRule]{
		Traits: host.Traits{Federated: true},

		Kind:        bindingRuleKind,
		Description: "A binding rule, which decides from a login's claims what the token of an auth method is granted.",
		Schema:      bindingRuleAttributes(),
		ImportForm:  "the rule's ID",
		List:        listBindingRules(),
		Read: func(ctx context.Context, c *client.Client, id string, _ bindingRule) (bindingRule, error) {
			return readBindingRule(ctx, c, id)
		},
		Create: func(ctx context.Context, c *client.Client, want bindingRule) (string, error) {
			kind := unnamedBindingRule()
			kind.grantsTheSame = func(ctx context.Context, listed jsonObject) bool {
				if listed.text("AuthMethod") != want.AuthMethod {
					return false
				}
				// The list has nothing more of a rule. Many may have no description, so each is read only once.
				id := listed.text("ID")
				live, err := c.Memory().EarlierBindingRules.At(id).Get(func() (live api.ACLBindingRule, err error) {
					err = kind.read(ctx, c, id, &live)
					return live, err
				})
				return err == nil && bindingRuleFromAPI(live) == want
			}
			return kind.create(ctx, c, want.Description, func(description string) any { return want.toAPI(description) })
		},
		Update: func(ctx context.Context, c *client.Client, id string, prior, want bindingRule) error {
			path := client.Path(bindingRuleEndpoint, id)
			return c.Patch(ctx, path, path, prior.toAPI(prior.Description), want.toAPI(want.Description))
		},
		Delete: crud.DeleteAt[bindingRule](bindingRuleEndpoint),
		Plan:   planBindingRule,
	}.Build()
}

// planBindingRule replaces a rule that loses its bind name: Nomad's update takes an empty one as
// "keep it", and then refuses it for a management rule.
func planBindingRule(_ context.Context, _ *client.Client, d *schema.ResourceDiff) error {
	prior, want := codec.Prior[bindingRule](d), codec.Decode[bindingRule](d)
	isManagement := want.BindType == api.ACLBindingRuleBindTypeManagement
	typeKnown, nameKnown := d.NewValueKnown("bind_type"), d.NewValueKnown("bind_name")
	switch {
	case typeKnown && nameKnown && isManagement && want.BindName != "":
		return errors.New("a management rule binds no name: remove bindName")
	case typeKnown && nameKnown && !isManagement && want.BindName == "":
		return fmt.Errorf("set bindName to the name of the %s to grant", want.BindType)
	case prior.BindName != "" && (isManagement || !typeKnown && (!nameKnown || want.BindName == "")):
		return d.ForceNew("bind_type")
	}
	return nil
}
