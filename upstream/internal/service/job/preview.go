package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/codec"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/await"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/checks"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/explain"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/nomadjob"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/plan"
)

// planDataPrefix starts the message that has a plan as JSON. `pulumi preview --json` prints messages,
// but no outputs.
const planDataPrefix = "nomad-plan: "

// preview prints what the decision would do.
func (d differ) preview(ctx context.Context, s *situation) error {
	h := host.From(ctx)
	if err := d.SetNew("planned_job", s.plannedJob(ctx)); err != nil {
		return err
	}
	heldObject(s.target).Announce(ctx, s.decision.Holding)
	if s.overwritesStranger() {
		h.Warn(fmt.Sprintf("The update writes over job %q, which somebody else made after the one that this resource held was gone.", s.target.ID))
	}
	switch {
	case s.decision.Action == plan.Refuse && s.decision.Fixed != "" && s.wanted.Replaces(s.live.Job):
		// Only a warning, because deleteBeforeReplace may clear the way first.
		h.Warn("Unless the update deletes the old job first, it will fail: " + s.refusal().Error())
	case s.decision.Action == plan.Refuse:
		return s.refusal()
	case s.inheritsRun():
		s.tellOfInheritedRun(ctx)
		return nil
	case s.decision.Action == plan.GiveUp:
		h.Info(s.headline("has canaries, which the update gives up"))
		return nil
	case !s.decision.Registers():
		s.tellOfNoCanaries(ctx)
		if s.stored == nil || d.HasChanges(sourceAttributes...) {
			h.Info(s.headline("is unchanged, and gets no new version"))
		}
		if s.canariesWaiting {
			h.Info(s.headline("has canaries, which the update promotes once they are healthy"))
		}
		return nil
	}
	outside, err := s.findOutsideChanges(ctx)
	if err != nil {
		return err
	}
	changes := explain.Changes(s.decision.Changes, outside.back, s.planSecrets(ctx))
	lost := outside.lost(changes)
	if warning := s.driftWarning(outside, lost); warning != "" {
		h.Warn(warning)
	}
	findings, stoppedByFindings := s.findMistakes(ctx)
	if err := s.askForPlan(ctx); err != nil {
		return errors.Join(cmp.Or(s.goWithoutPlan(ctx, err), s.gate(ctx, nil, lost)), stoppedByFindings)
	}
	groups := s.printPlan(ctx, changes, lost, findings)
	planned := codec.Values(planAttributes(), struct {
		Groups []explain.GroupPlan `tf:"planned_groups"`
	}{groups})
	return errors.Join(s.gate(ctx, groups, lost), stoppedByFindings, d.SetNew("planned_groups", planned["planned_groups"]))
}

func (s *situation) headline(what string) string {
	return fmt.Sprintf("Nomad's plan: job %q %s", s.target.ID, what)
}

func (s *situation) printPlan(ctx context.Context, changes []explain.Change, lost []string, findings []checks.Finding) []explain.GroupPlan {
	h := host.From(ctx)
	groups := explain.Groups(s.nomadsPlan, s.jobType(), h.Redactor())
	what, counted := "changes", !await.IsTemplate(s.typed)
	switch {
	case s.live.Job == nil:
		what = "is new"
	case s.decision.Fixed != "":
		// Nomad planned against the job that is to go, so its counts would mislead.
		what, changes, counted = "is stopped, purged and registered anew, as Nomad cannot change "+s.decision.Fixed, nil, false
	case s.decision.Action == plan.RunAgain:
		what = "runs again, because " + s.decision.Reason
	case len(changes) == 0:
		// Nomad counts in-place updates for an unchanged job too.
		what, counted = "is unchanged", false
	}
	var remarks []string
	shown := groups
	if !counted {
		shown = nil
		for i, g := range groups {
			groups[i] = explain.GroupPlan{Group: g.Group, Unplaceable: g.Unplaceable, Reason: g.Reason}
		}
	} else if preempted := len(value(s.nomadsPlan.Annotations).PreemptedAllocs); preempted > 0 {
		remarks = append(remarks, "preempts "+explain.Count(preempted, "allocation")+" of other jobs")
	}
	if s.promotes() && slices.ContainsFunc(groups, func(g explain.GroupPlan) bool { return g.Canaries > 0 }) {
		remarks = append(remarks, "the update promotes the canaries once they are healthy")
	}
	h.Info(explain.Plan(s.headline(what), changes, shown, remarks...))
	h.Info(planDataPrefix + explain.JSON(map[string]any{
		"job":       s.target.ID,
		"namespace": s.target.Namespace,
		"region":    s.region(ctx),
		"groups":    groups,
		"drift":     lost,
		"findings":  findings,
	}))
	for _, group := range groups {
		if warning := group.Warning(); warning != "" {
			h.Warn(warning)
		}
	}
	nomadjob.PassOn(ctx, s.nomadsPlan.Warnings)
	return groups
}

// gate fails a preview on what failPreviewOn names. lost are the outside changes that the update undoes.
func (s *situation) gate(ctx context.Context, groups []explain.GroupPlan, lost []string) error {
	var found []string
	if slices.Contains(s.FailPreviewOn, onDrift) && len(lost) > 0 {
		found = append(found, "the update undoes an outside change: "+someFields(lost))
	}
	if slices.Contains(s.FailPreviewOn, onDestructive) {
		held := s.wanted.Lineage.Prior
		if held.ID != "" && !s.wanted.Replaces(s.live.Job) && (held.ID == s.target.ID || s.DeregisterOnIDChange) || s.decision.Fixed != "" {
			found = append(found, "the job is replaced, which stops all its allocations")
		}
		for _, g := range groups {
			if g.Destructive > 0 {
				found = append(found, fmt.Sprintf("group %q has %s replaced", g.Group, explain.Count(g.Destructive, "allocation")))
			}
		}
	}
	for _, g := range groups {
		if g.Unplaceable > 0 && slices.Contains(s.FailPreviewOn, onUnplaceable) {
			found = append(found, g.Warning())
		}
	}
	if found == nil {
		return nil
	}
	return fmt.Errorf("failPreviewOn stops the preview of job %q: %s. To go on, change the job or that input, or pass --skip-preview",
		s.target.ID, strings.Join(found, "; "))
}

func warnOfOpenGate(ctx context.Context, in inputs) {
	if len(in.FailPreviewOn) > 0 {
		host.From(ctx).Warn("failPreviewOn cannot be checked without a plan.")
	}
}

// goWithoutPlan lets a preview go on when a plan failed through no fault of the job. A gate stays shut
// when it is the token that cannot plan, which no update would mend.
func (s *situation) goWithoutPlan(ctx context.Context, err error) error {
	why := whyNoPlan(err)
	if why == "" {
		return err
	}
	if s.needsPlan() && !awaitsOthers(err) {
		return fmt.Errorf("failPreviewOn needs a plan. %s", why)
	}
	host.From(ctx).Warn(why)
	if s.needsPlan() {
		warnOfOpenGate(ctx, s.inputs)
	}
	return nil
}

// whyNoPlan explains the error of a plan that says nothing against the job, and is empty for any other.
func whyNoPlan(err error) string {
	const unchecked = "The job was not validated and Nomad's plan is not known: "
	switch {
	case awaitsOthers(err):
		return fmt.Sprintf("Nomad's plan is not known, and the update fails unless it first makes what is missing (%s)", err)
	case client.IsForbidden(err):
		return unchecked + "the token lacks submit-job and plan-job."
	case client.Says(err, "UUID must be 36 characters"):
		return unchecked + "before 2.0.4, Nomad cannot plan for a workload identity."
	}
	return ""
}

var othersFault = regexp.MustCompile(`job "(\\.|[^"])*" is in nonexistent (namespace|node pool) "[^"]*"|` +
	`used (task drivers?|group network modes?) ("[^"]*"|\[[^]]*\]) (is|are) not allowed in namespace "[^"]*"|` +
	`used node pool "[^"]*" is not allowed in namespace "[^"]*"`)

// awaitsOthers reports whether a job's only fault lies with a namespace or a node pool, which the same
// update may make or change.
func awaitsOthers(err error) bool {
	failure, ok := errors.AsType[*client.Error](err)
	return ok && othersFault.MatchString(failure.Body) && strings.Trim(othersFault.ReplaceAllString(failure.Body, ""), "; ") == ""
}
