package server

import (
	"maps"
	"reflect"
	"slices"

	"github.com/hashicorp/nomad/api"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/puluminomad/pulumi-nomad/upstream/spec"
)

var replacing = map[rpc.PropertyDiff_Kind]rpc.PropertyDiff_Kind{
	rpc.PropertyDiff_ADD:    rpc.PropertyDiff_ADD_REPLACE,
	rpc.PropertyDiff_UPDATE: rpc.PropertyDiff_UPDATE_REPLACE,
	rpc.PropertyDiff_DELETE: rpc.PropertyDiff_DELETE_REPLACE,
}

// refineDiff names the fields that changed in a spec, where the bridge saw one string change.
func refineDiff(resp *rpc.DiffResponse, before, after *structpb.Value) {
	if before == nil {
		return
	}
	changes := map[string]*rpc.PropertyDiff{}
	diffSpec(changes, before, after, nil)
	if len(changes) == 0 {
		return
	}
	if resp.GetDetailedDiff()[specProperty].GetKind() == rpc.PropertyDiff_UPDATE_REPLACE {
		for _, change := range changes {
			change.Kind = replacing[change.GetKind()]
		}
	}
	delete(resp.DetailedDiff, specProperty)
	// The bridge sees no change when a value has only become secret, but the state must hide it now.
	if resp.GetChanges() != rpc.DiffResponse_DIFF_NONE {
		maps.Copy(changes, resp.GetDetailedDiff())
	}
	resp.Changes, resp.DetailedDiff, resp.HasDetailedDiff = rpc.DiffResponse_DIFF_SOME, changes, true
	if !slices.Contains(resp.GetDiffs(), specProperty) {
		resp.Diffs = append(resp.Diffs, specProperty)
	}
}

// diffSpec does not look inside a secret, whose keys are secret too.
func diffSpec(changes map[string]*rpc.PropertyDiff, before, after *structpb.Value, path spec.Path) {
	note := func(kind rpc.PropertyDiff_Kind) { changes[path.String()] = &rpc.PropertyDiff{Kind: kind} }
	opaque := isSecret(before) || isSecret(after)
	switch {
	case !isSet(before) && !isSet(after):
	case !isSet(before):
		note(rpc.PropertyDiff_ADD)
	case !isSet(after):
		note(rpc.PropertyDiff_DELETE)
	case !opaque && before.GetStructValue() != nil && after.GetStructValue() != nil:
		old, current := before.GetStructValue().GetFields(), after.GetStructValue().GetFields()
		keys := maps.Clone(old)
		if keys == nil {
			keys = map[string]*structpb.Value{}
		}
		maps.Copy(keys, current)
		for key := range keys {
			diffSpec(changes, old[key], current[key], path.With(key))
		}
	case before.GetListValue() != nil && after.GetListValue() != nil:
		for i := range max(len(children(before)), len(children(after))) {
			diffSpec(changes, itemAt(before, i), itemAt(after, i), path.With(i))
		}
	case isSecret(after) && !isSecret(before), !reflect.DeepEqual(plainValue(before), plainValue(after)):
		note(rpc.PropertyDiff_UPDATE)
	}
}

func itemAt(list *structpb.Value, i int) *structpb.Value {
	if items := list.GetListValue().GetValues(); i >= 0 && i < len(items) {
		return items[i]
	}
	return nil
}

// foreseeReplacement covers a spec that the provider cannot plan, because some other part is unknown.
func foreseeReplacement(resp *rpc.DiffResponse, id string, state *structpb.Struct, after *structpb.Value) {
	job, isObject := plainValue(after).(map[string]any)
	if !isObject || !holdsUnknown(after) || len(resp.GetReplaces()) > 0 {
		return
	}
	if job["type"] == nil {
		job["type"] = api.JobTypeService
	}
	stored := func(name string) string { return unmarked(state.GetFields()[name]).GetStringValue() }
	for _, field := range [][2]string{{"id", id}, {"namespace", stored("namespace")}, {"type", stored("type")}} {
		name, was := field[0], field[1]
		if now, known := job[name].(string); !known || was == "" || now == was {
			continue
		}
		resp.Replaces, resp.DeleteBeforeReplace = []string{specProperty}, name == "type"
		for _, path := range []string{spec.Path{name}.String(), specProperty} {
			if change := resp.GetDetailedDiff()[path]; change != nil {
				change.Kind = replacing[change.GetKind()]
			}
		}
		return
	}
}
