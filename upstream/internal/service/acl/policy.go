package acl

import (
	"cmp"
	"context"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/codec"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/facts"
)

const (
	policyKind     = "ACL policy"
	policyEndpoint = "/v1/acl/policy"
)

func policyAttributes() attr.Schema {
	return attr.Schema{
		"name":        attr.String("The policy's name: up to 128 letters, digits and hyphens.", attr.Name, attr.Required, attr.Replaces),
		"description": attr.String("What the policy is for, in up to 256 bytes.", attr.Label),
		"rules_hcl":   attr.String("What the policy allows and denies, as HCL or JSON.", attr.Required, attr.AnyLineEnding),
		"job_acl": attr.Block("Grants the policy to the workload identities of a namespace, job, group or task.", attr.Schema{
			"namespace": attr.String("The workloads' namespace: `default` when unset.", attr.DefaultText(api.DefaultNamespace)),
			"job_id":    attr.String("The workloads' job. Unset means every job of the namespace, which needs Nomad 1.10.2."),
			"group":     attr.String("Limits the grant to one group of the job.", attr.RequiredWith("job_acl.0.job_id")),
			"task": attr.String("Limits the grant to one task of the group.",
				attr.RequiredWith("job_acl.0.job_id", "job_acl.0.group")),
		}),
	}
}

type policy struct {
	Name        string     `tf:"name"`
	Description string     `tf:"description"`
	Rules       string     `tf:"rules_hcl"`
	Workloads   *workloads `tf:"job_acl"`
}

type workloads struct {
	Namespace string `tf:"namespace"`
	JobID     string `tf:"job_id"`
	Group     string `tf:"group"`
	Task      string `tf:"task"`
}

func (p policy) toAPI() api.ACLPolicy {
	sent := api.ACLPolicy{Name: p.Name, Description: p.Description, Rules: p.Rules}
	if p.Workloads != nil {
		grant := api.JobACL(*p.Workloads)
		grant.Namespace = cmp.Or(grant.Namespace, api.DefaultNamespace)
		sent.JobACL = &grant
	}
	return sent
}

func policyResource() crud.Definition {
	return crud.Resource[policy]{
		Traits: host.Traits{Federated: true},

		Kind:        policyKind,
		Description: "An ACL policy: a named set of rules that tokens, roles and workloads are granted.",
		Schema:      policyAttributes(),
		Identity:    []string{"name"},
		Path:        crud.At(policyEndpoint),
		Existing:    crud.Named(func(p policy) string { return p.Name }),
		ImportForm:  "the policy's name",
		List:        crud.ListNames("/v1/acl/policies"),
		Read:        readPolicy,
		Create: func(ctx context.Context, c *client.Client, want policy) (string, error) {
			if err := want.checkVersion(ctx, c); err != nil {
				return "", err
			}
			return crud.Created(want.Name, c.Put(ctx, client.Path(policyEndpoint, want.Name), want.toAPI(), nil))
		},
		Update: func(ctx context.Context, c *client.Client, name string, prior, want policy) error {
			if err := want.checkVersion(ctx, c); err != nil {
				return err
			}
			path := client.Path(policyEndpoint, name)
			return c.Patch(ctx, path, path, prior.toAPI(), want.toAPI())
		},
		Delete: crud.DeleteAt[policy](policyEndpoint),
		Plan:   announceTie,
	}.Build()
}

// announceTie keeps the checks of a job from judging it by the policies that the cluster has before the update.
func announceTie(ctx context.Context, _ *client.Client, d *schema.ResourceDiff) error {
	switch tie := d.GetRawConfig().GetAttr("job_acl"); {
	case !tie.IsKnown():
		facts.ExpectPolicy(ctx, facts.Any, facts.Any)
	case !tie.IsNull() && tie.LengthInt() > 0:
		facts.ExpectPolicy(ctx, facts.Namespace(d, "job_acl.0.namespace"), d.Get("job_acl.0.job_id").(string))
	}
	return nil
}

func (p policy) checkVersion(ctx context.Context, c *client.Client) error {
	if p.Workloads == nil || p.Workloads.JobID != "" {
		return nil
	}
	return c.Require(ctx, "1.10.2", "a jobAcl without a jobId")
}

func readPolicy(ctx context.Context, c *client.Client, name string, _ policy) (policy, error) {
	var live api.ACLPolicy
	err := c.Get(ctx, client.Path(policyEndpoint, name), &live)
	return policy{
		Name: live.Name, Description: live.Description, Rules: live.Rules,
		Workloads: codec.KeepEmptyBlock((*workloads)(live.JobACL), nil),
	}, err
}

type policyResult struct {
	Name        string `tf:"name"`
	Description string `tf:"description"`
	Rules       string `tf:"rules"`
}

func policyLookup() *schema.Resource {
	results := attr.Results(policyAttributes())
	return crud.Query[policyResult]{
		Kind:        policyKind,
		Description: "Reads one ACL policy by its name.",
		Schema: attr.Schema{
			"name":        attr.String("The policy's name.", attr.Required),
			"description": results["description"],
			"rules":       results["rules_hcl"],
		},
		ID: func(p policyResult) string { return p.Name },
		Read: func(ctx context.Context, c *client.Client, args policyResult) (policyResult, error) {
			live, err := readPolicy(ctx, c, args.Name, policy{})
			return policyResult{live.Name, live.Description, live.Rules}, err
		},
	}.Build()
}

type policies struct {
	Prefix   string         `tf:"prefix"`
	Policies []policyResult `tf:"policies"`
}

func policyList() *schema.Resource {
	results := attr.Results(policyAttributes())
	return crud.Query[policies]{
		Kind:        "the ACL policies",
		Description: "Lists the ACL policies: all of them for a management token, else the token's own.",
		Schema: attr.Schema{
			"prefix": attr.String("Lists only the policies whose name starts with this."),
			"policies": attr.Blocks("The policies, sorted by name.",
				attr.Schema{"name": results["name"], "description": results["description"]}, attr.Computed),
		},
		Read: func(ctx context.Context, c *client.Client, result policies) (policies, error) {
			stubs, err := listSorted(ctx, c, "/v1/acl/policies", result.Prefix,
				func(stub api.ACLPolicyListStub) string { return stub.Name })
			for _, stub := range stubs {
				result.Policies = append(result.Policies, policyResult{Name: stub.Name, Description: stub.Description})
			}
			return result, err
		},
	}.Build()
}
