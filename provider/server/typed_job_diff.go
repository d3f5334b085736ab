package server

import (
	"maps"
	"reflect"
	"slices"

	"github.com/hashicorp/nomad/api"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

func asReplacement(change *rpc.PropertyDiff) {
	change.Kind = rpc.PropertyDiff_Kind(plugin.DiffKind(change.GetKind()).AsReplace())
}

// refineDiff names the fields that changed in a spec, where the bridge saw one string change. It does
// not look inside a secret, whose keys are secret too.
func refineDiff(plan *rpc.DiffResponse, before, after resource.PropertyValue) {
	if !isSet(before) {
		return
	}
	old, current := resource.PropertyMap{specProperty: before}, resource.PropertyMap{specProperty: after}
	changes := map[string]*rpc.PropertyDiff{}
	for path, change := range plugin.NewDetailedDiffFromObjectDiff(old.Diff(current), false) {
		steps, _ := resource.ParsePropertyPath(path)
		was, _ := steps.Get(resource.NewProperty(old))
		now, _ := steps.Get(resource.NewProperty(current))
		// A value that has only become secret is a change too, as the state must hide it now.
		if !was.IsSecret() || !reflect.DeepEqual(plainSpec(was), plainSpec(now)) {
			changes[path] = &rpc.PropertyDiff{Kind: rpc.PropertyDiff_Kind(change.Kind)}
		}
	}
	if len(changes) == 0 {
		return
	}
	if plan.GetDetailedDiff()[specProperty].GetKind() == rpc.PropertyDiff_UPDATE_REPLACE {
		for _, change := range changes {
			asReplacement(change)
		}
	}
	if delete(plan.DetailedDiff, specProperty); plan.GetChanges() != rpc.DiffResponse_DIFF_NONE {
		maps.Copy(changes, plan.GetDetailedDiff())
	}
	plan.Changes, plan.DetailedDiff, plan.HasDetailedDiff = rpc.DiffResponse_DIFF_SOME, changes, true
	if !slices.Contains(plan.GetDiffs(), specProperty) {
		plan.Diffs = append(plan.Diffs, specProperty)
	}
}

// foreseeReplacement covers a spec that the provider cannot plan, because some other part is unknown.
func foreseeReplacement(plan *rpc.DiffResponse, id string, state resource.PropertyMap, after resource.PropertyValue) {
	if !after.ContainsUnknowns() || len(plan.GetReplaces()) > 0 {
		return
	}
	job, isObject := plainSpec(after).(map[string]any)
	if isObject && job["type"] == nil {
		job["type"] = api.JobTypeService
	}
	for _, field := range [][2]string{{"id", id}, {"namespace", textOf(state, "namespace")}, {"type", textOf(state, "type")}} {
		name, was := field[0], field[1]
		if now, known := job[name].(string); !known || was == "" || now == was {
			continue
		}
		plan.Replaces, plan.DeleteBeforeReplace = []string{specProperty}, name == "type"
		for _, path := range []string{specProperty + "." + name, specProperty} {
			if change := plan.GetDetailedDiff()[path]; change != nil {
				asReplacement(change)
			}
		}
		return
	}
}
