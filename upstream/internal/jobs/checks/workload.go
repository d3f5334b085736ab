package checks

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl"
	"github.com/hashicorp/nomad/api"
	"github.com/ryanuber/go-glob"
)

// workload is the identity with which a task's templates call Nomad.
type workload struct{ namespace, job, group, task string }

// may decides as Nomad's servers do. Of these, the first that applies has the whole say:
//  1. The rules that name the variable's namespace and path exactly.
//  2. The workload's own paths, which it may read.
//  3. The rules of the matching pattern that leaves the least to its wildcards.
func (w workload) may(capability string, variable variableRead, cluster Cluster) (allowed, known bool) {
	policies, known := cluster.Policies(w.namespace, w.job)
	if !known {
		return false, false
	}
	grants, known := w.grants(policies)
	if !known {
		return false, false
	}
	name := grantKey(variable.namespace, variable.path)
	capabilities, isExact := grants[name]
	if !isExact && w.owns(variable) {
		return capability == "read", true
	}
	if !isExact {
		patterns := slices.DeleteFunc(slices.Sorted(maps.Keys(grants)), func(pattern string) bool { return !glob.Glob(pattern, name) })
		if len(patterns) == 0 {
			return false, true
		}
		fixedLength := func(pattern string) int { return len(pattern) - strings.Count(pattern, "*") }
		capabilities = grants[slices.MaxFunc(patterns, func(a, b string) int { return cmp.Compare(fixedLength(a), fixedLength(b)) })]
	}
	return slices.Contains(capabilities, capability) && !slices.Contains(capabilities, "deny"), true
}

func (w workload) owns(variable variableRead) bool {
	own := []string{"nomad/jobs"}
	for _, name := range []string{w.job, w.group, w.task} {
		own = append(own, own[len(own)-1]+"/"+name)
	}
	return variable.namespace == w.namespace && slices.Contains(own, variable.path)
}

func grantKey(namespace, path string) string { return namespace + "\x00" + path }

// policyRules is the part of a policy's text that is about variables.
type policyRules struct {
	Namespaces []*struct {
		Name      string `hcl:",key"`
		Variables *struct {
			Paths []*struct {
				Pattern      string `hcl:",key"`
				Capabilities []string
			} `hcl:"path"`
		} `hcl:"variables"`
	} `hcl:"namespace,expand"`
}

// grants merges the capabilities that the workload's policies give, by grantKey.
func (w workload) grants(policies []*api.ACLPolicy) (grants map[string][]string, known bool) {
	grants = map[string][]string{}
	for _, policy := range policies {
		tie := value(policy.JobACL)
		if tie.Group != "" && (tie.Group != w.group || tie.Task != "" && tie.Task != w.task) {
			continue
		}
		if !strings.Contains(strings.ToLower(policy.Rules), "variables") {
			continue
		}
		// This decoder loses nested blocks of JSON, and Nomad has a fork of it that may not.
		var rules policyRules
		if json.Valid([]byte(policy.Rules)) || hcl.Decode(&rules, policy.Rules) != nil {
			return nil, false
		}
		for _, namespace := range rules.Namespaces {
			for _, path := range value(namespace.Variables).Paths {
				key := grantKey(namespace.Name, path.Pattern)
				grants[key] = append(grants[key], path.Capabilities...)
			}
		}
	}
	return grants, true
}
