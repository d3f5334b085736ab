package facts

import (
	"encoding/json"
	"errors"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
)

// maxPolicyReads bounds the policies that are read one by one to learn what they are tied to.
const maxPolicyReads = 200

// Policies needs a management token, since any other is shown only its own policies.
func (c Cluster) Policies(namespace, jobID string) (policies []*api.ACLPolicy, known bool) {
	if c.expectsPolicy(namespace, jobID) {
		return nil, false
	}
	ties := remember(c, "ties", "", c.readTies)
	for name, tie := range ties {
		if tie.Namespace != namespace || tie.JobID != "" && tie.JobID != jobID {
			continue
		}
		policy := c.policy(name)
		if policy == nil {
			return nil, false
		}
		policies = append(policies, policy)
	}
	return policies, ties != nil
}

func (c Cluster) policy(name string) *api.ACLPolicy {
	return remember(c, "policy", name, func() (policy *api.ACLPolicy, err error) {
		err = c.get(client.Path("/v1/acl/policy", name), &policy)
		return policy, err
	})
}

// readTies returns the workloads of each policy that has any, by its name, or nil if they cannot be known.
func (c Cluster) readTies() (map[string]api.JobACL, error) {
	var self struct{ Type string }
	if err := c.get("/v1/acl/token/self", &self); err != nil || self.Type != "management" {
		return nil, err
	}
	var stubs []struct {
		Name string
		// JobACL is absent, and not even null, in the list of an older Nomad.
		JobACL json.RawMessage
	}
	if err := c.get("/v1/acl/policies", &stubs); err != nil {
		return nil, err
	}
	ties := map[string]api.JobACL{}
	for _, stub := range stubs {
		var tie *api.JobACL
		switch {
		case stub.JobACL != nil:
			if err := json.Unmarshal(stub.JobACL, &tie); err != nil {
				return nil, err
			}
		case len(stubs) > maxPolicyReads || c.policy(stub.Name) == nil:
			return nil, errors.New("not every policy was read")
		default:
			tie = c.policy(stub.Name).JobACL
		}
		if tie != nil {
			ties[stub.Name] = *tie
		}
	}
	return ties, nil
}
