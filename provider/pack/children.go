package pack

import (
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// child is a resource that a Pack declares.
type child struct {
	token string
	// name is unique among the Pack's children of one token.
	name   string
	inputs resource.PropertyMap
	// template is the name of a job's template.
	template string
	// after names the templates whose jobs must be done first.
	after  []string
	retain bool
	// inPackNamespace is set for a variable that has no namespace of its own.
	inPackNamespace bool
}

// variables returns the children for a pack's nomad_variable blocks.
func (r *rendered) variables(given resource.PropertyMap) []child {
	// A job that outlives its resource still needs its variables.
	retain := revealed(given["deregisterOnDestroy"]).DeepEquals(resource.NewProperty(false))
	var children []child
	for _, v := range r.Variables {
		inputs := resource.PropertyMap{
			"path": resource.NewProperty(v.Path), "items": resource.MakeSecret(resource.NewPropertyValue(v.Items)),
		}
		if v.Namespace != "" {
			inputs["namespace"] = resource.NewProperty(v.Namespace)
		} else if given.HasValue("namespace") {
			inputs["namespace"] = given["namespace"]
		}
		children = append(children, child{token: variableToken, name: v.Name, inputs: inputs, retain: retain, inPackNamespace: v.Namespace == ""})
	}
	return children
}

// jobs returns a child for each template that gives a job, or may give one once its variables are known.
func (r *rendered) jobs(given resource.PropertyMap, jobOrder order) []child {
	var children []child
	for _, template := range slices.Concat(slices.Sorted(maps.Keys(r.Jobs)), r.UnknownJobs) {
		inputs := resource.PropertyMap{"jobspec": unknown()}
		if text, known := r.Jobs[template]; known {
			inputs["jobspec"] = r.text(text)
		}
		for _, option := range JobOptions() {
			if given.HasValue(option) {
				inputs[option] = given[option]
			}
		}
		switch {
		case jobOrder.isAwaited(template):
			// A detached job is done once it is registered, and its failure would hold nothing back.
			inputs["detach"] = resource.NewProperty(false)
		case given["templateDependsOn"].ContainsUnknowns():
			inputs["detach"] = unknown()
		}
		if given.HasValue("allowFs") {
			inputs["hcl2"] = resource.NewProperty(resource.PropertyMap{"allowFs": given["allowFs"]})
		}
		// The resource's name stands in for the pack's, so that a fork under another name keeps its jobs.
		name := strings.TrimPrefix(template, r.Prefix)
		children = append(children, child{token: JobToken, name: name, inputs: inputs, template: template, after: jobOrder[template]})
	}
	return children
}
