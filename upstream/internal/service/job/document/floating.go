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
