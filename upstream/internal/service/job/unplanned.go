package job

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/hashicorp/nomad/api"
)

// unplanned names the fields in which two jobs differ although Nomad's plan reports nothing. Nomad
// must have accepted parsed, which gets its defaults here as it would there.
func unplanned(parsed, stored *api.Job) []string {
	parsed.Canonicalize()
	want, have := blindSpots(parsed), blindSpots(stored)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(want)), func(path string) bool {
		live, shared := have[path]
		return !shared || reflect.DeepEqual(want[path], live)
	})
}

func blindSpots(job *api.Job) map[string]any {
	spots := map[string]any{"Spread": spreads(job.Spreads)}
	for _, group := range job.TaskGroups {
		path := fmt.Sprintf("group %q ", value(group.Name))
		spots[path+"Spread"] = spreads(group.Spreads)
		if group.Migrate != nil {
			spots[path+"Migrate"] = group.Migrate
		}
		if group.Update != nil {
			spots[path+"Update.Stagger"] = value(group.Update.Stagger)
		}
		for _, task := range group.Tasks {
			path := fmt.Sprintf("%stask %q ", path, task.Name)
			spots[path+"Lifecycle"] = value(task.Lifecycle)
			spots[path+"CSIPluginConfig"] = task.CSIPluginConfig
			spots[path+"RestartPolicy"] = task.RestartPolicy
		}
	}
	return spots
}

// spreads flattens the blocks, so that a missing list equals an empty one.
func spreads(blocks []*api.Spread) (flat []any) {
	for _, spread := range blocks {
		flat = append(flat, spread.Attribute, value(spread.Weight))
		for _, target := range spread.SpreadTarget {
			flat = append(flat, value(target))
		}
	}
	return flat
}
