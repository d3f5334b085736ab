package document

import (
	"encoding/json"
	"slices"
	"strconv"
)

// Floating names the values of a job that the cluster decides, not the program.
// They are carried over from the live job, and are never drift.
type Floating struct {
	// AllCounts is the count of every group.
	AllCounts bool
	// Counts lists groups whose count floats even without AllCounts.
	Counts []string
	// Resources is the CPU and memory of every task.
	Resources bool
	// Paths are those of the ignoreChanges option, as field names, map keys and list indexes, or "*".
	// A refresh does not know them, so only Carry heeds them.
	Paths [][]string
}

var resourceFields = []string{"CPU", "Cores", "MemoryMB", "MemoryMaxMB"}

// Autoscaled lists the groups that have a scaling block and no count.
func Autoscaled(job Object) []string {
	var names []string
	for _, group := range job.Children("TaskGroups") {
		if group.Child("Scaling") != nil && group.Get("Count") == nil {
			names = append(names, group.Text("Name"))
		}
	}
	return names
}

func (f Floating) count(group Object) bool {
	return f.AllCounts || slices.Contains(f.Counts, group.Text("Name"))
}

// Carry copies the floating values of live into job. Nomad's own PreserveCounts
// and PreserveResources are not used: a plan ignores them, and they make a new
// version of an unchanged job.
func (f Floating) Carry(job, live Object) {
	liveGroups := live.Named("TaskGroups")
	for _, group := range job.Children("TaskGroups") {
		liveGroup := liveGroups[group.Text("Name")]
		if count, ok := liveGroup.Number("Count"); ok && f.count(group) {
			group.Set("Count", json.Number(strconv.FormatInt(withinScaling(count, group.Child("Scaling")), 10)))
		}
		if f.Resources {
			carryResources(group, liveGroup)
		}
	}
	for _, path := range f.Paths {
		carry(map[string]any(job), map[string]any(live.Clone()), path)
	}
}

// carry returns value with what live has at path. In a list, a named item takes from its namesake.
func carry(value, live any, path []string) any {
	if len(path) == 0 {
		return live
	}
	step, rest := path[0], path[1:]
	liveItems, _ := live.([]any)
	items, _ := value.([]any)
	for i, item := range items {
		at := i
		if name := nameOf(item); name != "" {
			at = slices.IndexFunc(liveItems, func(other any) bool { return nameOf(other) == name })
		}
		if (step == "*" || step == strconv.Itoa(i)) && at >= 0 && at < len(liveItems) {
			items[i] = carry(item, liveItems[at], rest)
		}
	}
	liveFields, isObject := live.(map[string]any)
	if !isObject {
		return value
	}
	fields, _ := value.(map[string]any)
	if fields == nil {
		fields = map[string]any{}
	}
	for _, key := range union(fields, liveFields) {
		if step != "*" && step != key {
			continue
		}
		if fields[key] = carry(fields[key], liveFields[key], rest); fields[key] == nil {
			delete(fields, key)
		}
	}
	return fields
}

func nameOf(item any) string {
	object, _ := item.(map[string]any)
	return Object(object).Text("Name")
}

// withinScaling keeps a live count valid when the program narrows the bounds.
func withinScaling(count int64, scaling Object) int64 {
	if least, ok := scaling.Number("Min"); ok {
		count = max(count, least)
	}
	if most, ok := scaling.Number("Max"); ok {
		count = min(count, most)
	}
	return count
}

func carryResources(group, liveGroup Object) {
	liveTasks := liveGroup.Named("Tasks")
	for _, task := range group.Children("Tasks") {
		live := liveTasks[task.Text("Name")].Child("Resources")
		if live == nil {
			continue
		}
		for _, field := range resourceFields {
			task.Ensure("Resources").Set(field, live.Get(field))
		}
	}
}

// Without returns a copy of job that lacks the floating values.
func (f Floating) Without(job Object) Object {
	job = job.Clone()
	for _, group := range job.Children("TaskGroups") {
		if f.count(group) {
			group.Remove("Count")
		}
		if f.Resources {
			for _, task := range group.Children("Tasks") {
				task.Child("Resources").Remove(resourceFields...)
			}
		}
	}
	return job
}
