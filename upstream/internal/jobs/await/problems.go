package await

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/explain"
	"github.com/puluminomad/pulumi-nomad/upstream/redact"
)

const (
	// slowAfter spares most good rollouts a warning. With a look each second, it is still told within five.
	slowAfter = 3 * time.Second
	// unexplainedAfter is longer, since a busy node takes seconds for any step.
	unexplainedAfter = 15 * time.Second
)

// problem is one thing that keeps a version from being ready.
type problem struct {
	// about is the same for every sighting of the problem.
	about string
	// text holds nothing that a task or a check has printed.
	text string
	// grace is how long the problem may last before it is a warning.
	grace time.Duration
	// quiet keeps the problem out of the status line too for that long.
	quiet bool

	// allocation is nil for a group that is not placed.
	allocation *api.AllocationListStub
	// task is the one whose events tell more, and hasLog says that its log may too.
	task   *api.Task
	hasLog bool
	check  *Check
}

// problems returns what is wrong, the surest first.
func (v Verdict) problems(redactor *redact.Redactor) []problem {
	var found, overdue []problem
	for _, group := range slices.Sorted(maps.Keys(v.Unplaced)) {
		found = append(found, problem{about: group, text: explain.Placement(group, v.Unplaced[group], redactor)})
	}
	holds := slices.DeleteFunc(slices.Clone(v.Holds), func(h Hold) bool { return h.Concern == Normal || v.isRetry(h) })
	slices.SortStableFunc(holds, func(a, b Hold) int { return cmp.Compare(b.Concern, a.Concern) })
	for _, crash := range v.Crashes {
		p := problem{
			about: taskName(crash.Allocation, crash.Task), text: crash.summary(redactor),
			allocation: crash.Allocation, task: crash.Task, hasLog: hasStarted(crash.Allocation.TaskStates[crash.Task.Name]),
		}
		if !crash.onlyOverdue() {
			found = append(found, p)
		} else if !slices.ContainsFunc(holds, func(h Hold) bool { return h.Allocation.TaskGroup == crash.Allocation.TaskGroup }) {
			overdue = append(overdue, p)
		}
	}
	for _, hold := range holds {
		found = append(found, hold.problem(redactor))
	}
	for _, check := range v.Checks {
		found = append(found, check.problem(redactor))
	}
	return append(found, overdue...)
}

// pending returns the problems, or else the tasks that simply have not finished or become healthy yet.
func (v Verdict) pending(redactor *redact.Redactor) []problem {
	found := v.problems(redactor)
	if len(found) > 0 || v.State == Failed {
		return found
	}
	for _, hold := range v.Holds {
		found = append(found, hold.problem(redactor))
	}
	return found
}

// isRetry tells whether a hold is only the next attempt of a task that has crashed.
func (v Verdict) isRetry(h Hold) bool {
	return h.Concern != Blocked && slices.ContainsFunc(v.Crashes, func(c Crash) bool { return c.Task == h.Task && !c.onlyOverdue() })
}

func hasStarted(state *api.TaskState) bool {
	return !state.StartedAt.IsZero()
}

func (h Hold) problem(redactor *redact.Redactor) problem {
	p := problem{text: h.summary(redactor), allocation: h.Allocation, task: h.Task, hasLog: h.Running}
	// A task's next step, or the next thing that it lacks, is another problem.
	p.about = p.text
	switch h.Concern {
	case Slow:
		p.grace = slowAfter
	case Unexplained:
		p.grace, p.quiet = unexplainedAfter, true
	}
	return p
}

func (c Check) problem(redactor *redact.Redactor) problem {
	return problem{
		about: fmt.Sprintf("%q %q %q", c.Allocation.TaskGroup, c.Service, c.Name), text: c.summary(redactor), grace: c.grace,
		allocation: c.Allocation, check: &c,
	}
}
