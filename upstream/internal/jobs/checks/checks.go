// Package checks finds the mistakes in a job that Nomad's servers accept and a client then fails on.
//
// A rule is a pure function of a task or a group, and of what a Cluster tells. A rule that cannot be sure says
// nothing: one false alarm teaches people to ignore them all.
package checks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"
)

// maxFindings bounds what one job can print.
const maxFindings = 50

// rule has one of the two functions.
type rule struct {
	name     string
	forTask  func(task) []mistake
	forGroup func(group) []mistake
}

func rules() []rule {
	return []rule{
		{name: "config-key", forTask: unknownKeys},
		{name: "config-missing", forTask: missingKeys},
		{name: "config-type", forTask: wrongTypes},
		{name: "port-label", forTask: unknownPorts},
		{name: "image-name", forTask: malformedImage},
		{name: "host-access", forTask: forbiddenHostAccess},
		{name: "interpolation", forTask: unresolvedReferences},
		{name: "template-syntax", forTask: templateSyntax},
		{name: "template-name", forTask: unknownTemplateNames},
		{name: "env-template", forTask: malformedEnvTemplates},
		{name: "vault-block", forTask: missingVaultBlock},
		{name: "variable-missing", forTask: missingVariables},
		{name: "variable-access", forTask: forbiddenVariables},
		{name: "no-consul", forGroup: servicesWithoutConsul},
	}
}

// RuleNames returns the names by which a job turns rules off.
func RuleNames() []string {
	var names []string
	for _, r := range rules() {
		names = append(names, r.name)
	}
	return names
}

// mistake is what a rule returns. Its message has the cause and the way out.
type mistake struct{ place, message string }

// Finding is one mistake in a job.
type Finding struct {
	Rule  string `json:"rule"`
	Group string `json:"group"`
	// Task is empty for a mistake of the whole group.
	Task    string `json:"task"`
	Place   string `json:"place"`
	Message string `json:"message"`
}

func (f Finding) String() string {
	within := []string{fmt.Sprintf("group %q", f.Group)}
	if f.Task != "" {
		within = append(within, fmt.Sprintf("task %q", f.Task))
	}
	return fmt.Sprintf("%s %s: %s [%s]", strings.Join(within, " "), f.Place, f.Message, f.Rule)
}

// Request is a job to check.
type Request struct {
	// Job is as it was parsed, with no defaults.
	Job       *api.Job
	Namespace string
	Cluster   Cluster
	// Skip has the names of the rules that are turned off.
	Skip []string
	// MayShow tells whether a finding may quote a word from the job's values. It is nil if the job has no secrets.
	MayShow func(word string) bool
}

// Run returns the findings in the order of the job, and never nil.
func Run(request Request) []Finding {
	active := slices.DeleteFunc(rules(), func(r rule) bool { return slices.Contains(request.Skip, r.name) })
	findings := []Finding{}
	note := func(r rule, groupName, taskName string, mistakes []mistake) {
		for _, m := range mistakes {
			finding := Finding{Rule: r.name, Group: groupName, Task: taskName, Place: m.place, Message: m.message}
			if len(findings) < maxFindings && !slices.Contains(findings, finding) {
				findings = append(findings, finding)
			}
		}
	}
	for _, g := range groupsOf(request) {
		for _, r := range active {
			if r.forGroup != nil {
				note(r, g.name(), "", r.forGroup(g))
			}
		}
		for _, t := range g.tasks() {
			for _, r := range active {
				if r.forTask != nil {
					note(r, g.name(), t.Name, r.forTask(t))
				}
			}
		}
	}
	return findings
}
