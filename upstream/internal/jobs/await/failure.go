package await

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/explain"
	"github.com/puluminomad/pulumi-nomad/upstream/redact"
)

const (
	maxProblems = 6
	maxEvents   = 5
)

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
	if !s.scheduled() {
		lines = append(lines, "the scheduler has not looked at it yet")
	}
	problems := v.pending(redactor)
	linked := map[string]bool{}
	for _, p := range problems[:min(len(problems), maxProblems)] {
		a := p.allocation
		if a == nil {
			lines = append(lines, p.text)
			continue
		}
		lines = append(lines, fmt.Sprintf("%s (allocation %s on node %s)", p.text, short(a.ID), a.NodeName))
		lines = append(lines, indent(p.lastEvents(redactor))...)
		if page := link(a); page != "" && !linked[a.ID] {
			linked[a.ID] = true
			lines = append(lines, "  "+page)
		}
	}
	if more := len(problems) - maxProblems; more > 0 {
		lines = append(lines, "and "+explain.Count(more, "more problem"))
	}
	if outcome := revertOutcome(s.Deployment); outcome != "" {
		lines = append(lines, outcome)
	}
	return strings.Join(lines, "\n  ")
}

func (p problem) lastEvents(redactor *redact.Redactor) []string {
	if p.task == nil {
		return nil
	}
	lines := []string{"last events:"}
	events := p.allocation.TaskStates[p.task.Name].Events
	for _, e := range events[max(0, len(events)-maxEvents):] {
		lines = append(lines, "  "+describe(e, p.task, redactor))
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
