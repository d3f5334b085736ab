// Package sentinel manages the Sentinel policies of Nomad Enterprise.
package sentinel

import (
	"context"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

// Service returns the package's resource.
func Service() crud.Service {
	return crud.Service{Resources: map[string]crud.Definition{"nomad_sentinel_policy": resource()}}
}

const endpoint = "/v1/sentinel/policy"

func attributes() attr.Schema {
	return attr.Schema{
		"name":        attr.String("The policy's name: up to 128 letters, digits and hyphens.", attr.Name, attr.Required, attr.Replaces),
		"description": attr.String("What the policy is for, in up to 256 bytes.", attr.Label),
		"scope": attr.String("What the policy judges: `submit-job`, `submit-host-volume` (Nomad 1.10) or "+
			"`submit-csi-volume` (Nomad 1.10.4).", attr.Required,
			attr.OneOf(api.SentinelScopeSubmitJob, api.SentinelScopeSubmitHostVolume, api.SentinelScopeSubmitCSIVolume)),
		"enforcement_level": attr.String("What a failure does: `advisory` warns, `soft-mandatory` refuses unless it is "+
			"overridden, and `hard-mandatory` refuses.", attr.Required, attr.OneOf("advisory", "soft-mandatory", "hard-mandatory")),
		"policy": attr.String("The policy's Sentinel source.", attr.Required, attr.AnyLineEnding),
	}
}

type model struct {
	Name             string `tf:"name"`
	Description      string `tf:"description"`
	Scope            string `tf:"scope"`
	EnforcementLevel string `tf:"enforcement_level"`
	Policy           string `tf:"policy"`
}

func (m model) toAPI() api.SentinelPolicy {
	return api.SentinelPolicy{
		Name: m.Name, Description: m.Description, Scope: m.Scope, EnforcementLevel: m.EnforcementLevel, Policy: m.Policy,
	}
}

func resource() crud.Definition {
	return crud.Resource[model]{
		Traits: host.Traits{Federated: true},

		Kind:        "Sentinel policy",
		Description: "A Sentinel policy, which judges each job or volume as it is submitted. Needs Nomad Enterprise.",
		Schema:      attributes(),
		Identity:    []string{"name"},
		Path:        crud.At(endpoint),
		Existing:    crud.Named(func(m model) string { return m.Name }),
		ImportForm:  "the policy's name",
		List:        crud.ListNames("/v1/sentinel/policies"),
		Read: func(ctx context.Context, c *client.Client, name string, _ model) (model, error) {
			var live api.SentinelPolicy
			err := c.Get(ctx, client.Path(endpoint, name), &live)
			return model{live.Name, live.Description, live.Scope, live.EnforcementLevel, live.Policy}, err
		},
		Create: func(ctx context.Context, c *client.Client, want model) (string, error) {
			if err := checkVersion(ctx, c, want.Scope); err != nil {
				return "", err
			}
			return crud.Created(want.Name, c.Put(ctx, client.Path(endpoint, want.Name), want.toAPI(), nil))
		},
		Update: func(ctx context.Context, c *client.Client, name string, prior, want model) error {
			if err := checkVersion(ctx, c, want.Scope); err != nil {
				return err
			}
			path := client.Path(endpoint, name)
			return c.Patch(ctx, path, path, prior.toAPI(), want.toAPI())
		},
		Delete: crud.DeleteAt[model](endpoint),
	}.Build()
}

var scopeSince = map[string]string{
	api.SentinelScopeSubmitHostVolume: "1.10.0",
	api.SentinelScopeSubmitCSIVolume:  "1.10.4",
}

func checkVersion(ctx context.Context, c *client.Client, scope string) error {
	if since, isRecent := scopeSince[scope]; isRecent {
		return c.Require(ctx, since, "the scope "+scope)
	}
	return nil
}
