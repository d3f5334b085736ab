package pack

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// JobOptions lists the inputs of Job that Pack has too, and hands to each of its jobs. The schema
// follows this list.
func JobOptions() []resource.PropertyKey {
	return []resource.PropertyKey{
		"canaries",
		"consulToken",
		"deregisterOnDestroy",
		"deregisterOnIdChange",
		"detach",
		"evalPriority",
		"failFast",
		"failPreviewOn",
		"keepChildren",
		"namespace",
		"noShutdownDelay",
		"policyOverride",
		"preserveCounts",
		"preserveResources",
		"purgeOnDestroy",
		"readAllocationIds",
		"region",
		"rerunIfDead",
		"runOnce",
		"showTaskOutput",
		"skipChecks",
		"storeSource",
		"triggers",
		"vaultToken",
		"versionTag",
		"waitFor",
	}
}

// splitPaths tells the property paths of a resource option that lie within JobOptions from the others.
func splitPaths(paths []string) (ofJobs, others []string) {
	for _, path := range paths {
		if slices.Contains(JobOptions(), rootOf(path)) {
			ofJobs = append(ofJobs, path)
		} else {
			others = append(others, path)
		}
	}
	return ofJobs, others
}

// rootOf returns the input that a property path starts with, or nothing for a malformed path.
func rootOf(path string) resource.PropertyKey {
	steps, err := resource.ParsePropertyPath(path)
	if err != nil || len(steps) == 0 {
		return ""
	}
	name, _ := steps[0].(string)
	return resource.PropertyKey(name)
}

// pathsFor returns those paths of a resource option that hold for a child.
func pathsFor(c child, paths []string) []string {
	ofJobs, _ := splitPaths(paths)
	if c.token == JobToken {
		return ofJobs
	}
	return slices.DeleteFunc(ofJobs, func(path string) bool { return !c.inPackNamespace || rootOf(path) != "namespace" })
}

// optionWarnings says which of a Pack's resource options have no effect, and what to do instead.
// The engine stores no inputs for a component, so it has nothing to compare, and never updates one.
func optionWarnings(req *rpc.ConstructRequest) []string {
	var warnings []string
	warn := func(option string, parts []string, advice string) {
		if len(parts) > 0 {
			warnings = append(warnings,
				fmt.Sprintf("`%s` has no effect on %s of Pack %q. %s", option, strings.Join(parts, ", "), req.GetName(), advice))
		}
	}
	_, ignored := splitPaths(req.GetIgnoreChanges())
	warn("ignoreChanges", ignored, "A pack is rendered afresh at each run. To hold a job as it is, "+
		"give it `ignoreChanges: [jobspec]` with a transform. To leave counts to an autoscaler, set `preserveCounts`.")
	_, replacing := splitPaths(req.GetReplaceOnChanges())
	warn("replaceOnChanges", replacing, "Give that value as the option `replacementTrigger`, or in `triggers`.")

	isOutput := func(name string) bool { return unknownOutputs().HasValue(resource.PropertyKey(name)) }
	warn("additionalSecretOutputs", slices.DeleteFunc(slices.Clone(req.GetAdditionalSecretOutputs()), isOutput),
		"It has no such output. To hide the text of its jobs, make one of its `vars` a secret.")

	var idle []string
	hooks := req.GetResourceHooks()
	for kind, names := range map[string][]string{
		"beforeUpdate": hooks.GetBeforeUpdate(), "afterUpdate": hooks.GetAfterUpdate(), "onError": hooks.GetOnError(),
	} {
		if len(names) > 0 {
			idle = append(idle, kind)
		}
	}
	slices.Sort(idle)
	warn("hooks", idle, "It is its jobs that are updated or fail, so put those hooks on them, with a transform.")
	return warnings
}
