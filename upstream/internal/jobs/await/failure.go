package await

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/explain"
	"github.com/puluminomad/pulumi-nomad/upstream/redact"
)

const (
	maxCrashes = 3
	maxEvents  = 5
)

// problem is one thing that keeps a version from being ready.
type problem struct {
	// about is the same for every sighting of the problem.
	about string
	text  string
}

func (v Verdict) placementProblems(redactor *redact.Redactor) []problem {
	var found []problem
	for _, group := range slices.Sorted(maps.Keys(v.Unplaced)) {
		found = append(found, problem{group, explain.Placement(group, v.Unplaced[group], redactor)})
	}
	return found
}

func (v Verdict) problems(redactor *redact.Redactor) []problem {
	found := v.placementProblems(redactor)
	for _, crash := range v.Crashes {
		found = append(found, problem{crash.Allocation.TaskGroup + "\x00" + crash.Task, crash.summary(redactor)})
	}
	return found
}

func (c Crash) summary(redactor *redact.Redactor) string {
	what := "failed: " + describe(c.Cause, redactor)
	if c.Cause.Type == api.TaskTerminated {
		what = fmt.Sprintf("exited with code %d", c.Cause.ExitCode)
		if c.Cause.Details["oom_killed"] == "true" {
			what += ", out of memory"
		}
	}
	return fmt.Sprintf("group %q task %q %s", c.Allocation.TaskGroup, c.Task, what)
}

func describe(e *api.TaskEvent, redactor *redact.Redactor) string {
	message := strings.Join(strings.Fields(redactor.Quote(cmp.Or(e.DisplayMessage, e.Message))), " ")
	if message == "" {
		return e.Type
	}
	return e.Type + ": " + message
}

// status is the line shown while a wait goes on.
func status(s Snapshot, v Verdict, redactor *redact.Redactor) string {
	parts := []string{strings.Join(v.Progress, ", ")}
	if hint := awaitedAction(s, v); hint != "" {
		parts = append(parts, hint)
	}
	if problems := v.problems(redactor); len(problems) > 0 {
		parts = append(parts, problems[0].text)
	}
	return strings.Join(parts, "; ")
}

// awaitedAction names what must happen outside Nomad's scheduler for the rollout to go on.
func awaitedAction(s Snapshot, v Verdict) string {
	command := func(verb string) string {
		return fmt.Sprintf("`nomad deployment %s -namespace %s %s`", verb, *s.Job.Namespace, short(s.Deployment.ID))
	}
	switch {
	case v.State == Promotable:
		return "waiting for somebody to promote the canaries with " + command("promote")
	case s.Deployment != nil && s.Deployment.Status == api.DeploymentStatusPaused:
		return "waiting for somebody to resume the paused deployment with " + command("resume")
	case s.Deployment != nil && s.Deployment.Status == api.DeploymentStatusBlocked:
		return "this region is done, and waiting for the other regions; if one has failed, go on with " + command("unblock")
	case s.Deployment != nil && s.Deployment.IsMultiregion && s.Deployment.Status == api.DeploymentStatusPending:
		return "waiting for the regions before this one"
	}
	return ""
}

// linker returns the address of an allocation's page, or "".
type linker func(*api.AllocationListStub) string

// failure is the account of a version that is not ready.
func failure(headline string, s Snapshot, v Verdict, redactor *redact.Redactor, link linker) string {
	lines := []string{headline}
	if len(v.Progress) > 0 {
		lines = append(lines, strings.Join(v.Progress, ", "))
	}
	if hint := awaitedAction(s, v); hint != "" {
		lines = append(lines, hint)
	}
	for _, p := range v.placementProblems(redactor) {
		lines = append(lines, p.text)
	}
	linked := map[string]bool{}
	add := func(summary string, a *api.AllocationListStub, details ...string) {
		if page := link(a); page != "" && !linked[a.ID] {
			linked[a.ID], details = true, append(details, page)
		}
		lines = append(lines, fmt.Sprintf("%s (allocation %s on node %s)", summary, short(a.ID), a.NodeName))
		lines = append(lines, indent(details)...)
	}
	for _, check := range v.Checks[:min(len(v.Checks), maxChecks)] {
		add(check.summary(redactor), check.Allocation)
	}
	if more := len(v.Checks) - maxChecks; more > 0 {
		lines = append(lines, "and "+explain.Count(more, "more check"))
	}
	for _, crash := range v.Crashes[:min(len(v.Crashes), maxCrashes)] {
		add(crash.summary(redactor), crash.Allocation, crash.lastEvents(redactor)...)
	}
	if more := len(v.Crashes) - maxCrashes; more > 0 {
		lines = append(lines, "and "+explain.Count(more, "more task")+" failed")
	}
	if outcome := revertOutcome(s.Deployment); outcome != "" {
		lines = append(lines, outcome)
	}
	return strings.Join(lines, "\n  ")
}

func (c Crash) lastEvents(redactor *redact.Redactor) []string {
	lines := []string{"last events:"}
	events := c.Allocation.TaskStates[c.Task].Events
	for _, e := range events[max(0, len(events)-maxEvents):] {
		lines = append(lines, "  "+describe(e, redactor))
	}
	return lines
}

var rollingBack = regexp.MustCompile(`rolling back to job version (\d+)`)

func revertOutcome(d *api.Deployment) string {
	switch {
	case deploying(d):
		return fmt.Sprintf("Nomad has not reverted the job; deployment %s is still %s.", short(d.ID), d.Status)
	case d == nil || d.Status != api.DeploymentStatusFailed:
		return ""
	}
	if match := rollingBack.FindStringSubmatch(d.StatusDescription); match != nil {
		return "Nomad reverted the job to version " + match[1] + "."
	}
	return "Nomad did not revert the job."
}
