package await

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/redact"
)

// Crash is a task that ended badly, never started, or never became healthy.
type Crash struct {
	Allocation *api.AllocationListStub
	Task       *api.Task
	// Cause is the event that says what went wrong.
	Cause *api.TaskEvent
}

// crashes returns the latest crash of each task.
func crashes(group *api.TaskGroup, allocations []*api.AllocationListStub) []Crash {
	latest := map[string]Crash{}
	for _, a := range allocations {
		if completed(a) && a.DesiredStatus == api.AllocDesiredStatusRun || isHealthy(a) {
			continue
		}
		for _, task := range group.Tasks {
			state := a.TaskStates[task.Name]
			if state == nil {
				continue
			}
			cause := causeOf(state)
			if cause == nil && timedOut(a) {
				cause = &api.TaskEvent{Type: api.TaskKilled, DisplayMessage: a.ClientDescription}
			}
			if before := latest[task.Name].Cause; cause != nil && (before == nil || cause.Time > before.Time) {
				latest[task.Name] = Crash{Allocation: a, Task: task, Cause: cause}
			}
		}
	}
	var found []Crash
	for _, name := range slices.Sorted(maps.Keys(latest)) {
		found = append(found, latest[name])
	}
	return found
}

// onlyOverdue tells that the task has done nothing worse than miss the healthy_deadline.
func (c Crash) onlyOverdue() bool { return c.Cause.Type == eventUnhealthy }

func (c Crash) summary(redactor *redact.Redactor) string {
	what := "failed: " + describe(c.Cause, c.Task, redactor)
	switch c.Cause.Type {
	case api.TaskKilling:
		// That is how a template or Vault fails a task, and the message says so.
		what = "failed: " + messageOf(c.Cause, c.Task, redactor)
	case api.TaskTerminated:
		what = fmt.Sprintf("exited with code %d", c.Cause.ExitCode)
		if c.Cause.Details["oom_killed"] == "true" {
			what += ", out of memory"
		}
	}
	return taskName(c.Allocation, c.Task) + " " + what
}

func taskName(a *api.AllocationListStub, task *api.Task) string {
	return fmt.Sprintf("group %q task %q", a.TaskGroup, task.Name)
}
