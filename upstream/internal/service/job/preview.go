package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/await"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/explain"
)

func previewCreate(ctx context.Context, want *desired) error {
	if !host.From(ctx).Previewing() {
		return nil
	}
	live, err := want.job.Find(ctx)
	if err != nil {
		return err
	}
	s, different, err := decideCreate(ctx, want, live)
	if err != nil {
		return withoutPlan(ctx, err)
	}
	if len(different) > 0 {
		// Only a warning, because deleteBeforeReplace may clear the way first.
		host.From(ctx).Warn("Unless the update deletes it first, it will fail: " + refuseAdoption(want.job.ID, different).Error())
		// The live job is somebody else's, so the plan shows none of its values.
		s.mask = cmp.Or(s.mask, &explain.Mask{})
	}
	return s.preview(ctx)
}

func previewUpdate(ctx context.Context, s step, sourceChanged bool) error {
	switch h := host.From(ctx); {
	case !h.Previewing():
	case s.register:
		return s.preview(ctx)
	case sourceChanged:
		h.Info(s.headline("is unchanged, and gets no new version"))
	}
	return nil
}

func (s step) headline(what string) string {
	return fmt.Sprintf("Nomad's plan: job %q %s", s.job.ID, what)
}

// preview prints what registering the job would do.
func (s step) preview(ctx context.Context) error {
	h, job := host.From(ctx), s.body()
	plan, err := s.plan(ctx, job)
	if err != nil {
		return withoutPlan(ctx, err)
	}
	what, allocations := "is new", plan.Annotations
	var changes []string
	if fixed := s.cannotBecome(s.live); fixed != "" {
		// Nomad planned against the job that is to go, so its counts would mislead.
		what, allocations = "is stopped, purged and registered anew, as Nomad cannot change "+fixed, nil
	} else if s.live != nil {
		switch changes = s.changes(plan, job, s.mask); {
		case s.again != "":
			what = "runs again, because " + s.again
		case len(changes) > 0:
			what = "changes"
		default:
			// Nomad counts in-place updates for an unchanged job too.
			what, allocations = "is unchanged", nil
		}
	}
	if await.IsTemplate(s.typed) {
		allocations = nil
	}
	h.Info(explain.Plan(s.headline(what), s.jobType(), changes, allocations))
	for _, group := range slices.Sorted(maps.Keys(plan.FailedTGAllocs)) {
		h.Warn(explain.Placement(group, plan.FailedTGAllocs[group], s.mask))
	}
	s.passOn(ctx, plan.Warnings)
	return nil
}

// withoutPlan lets a preview go on when a plan failed through no fault of the job.
func withoutPlan(ctx context.Context, err error) error {
	switch {
	case awaitsOthers(err):
		host.From(ctx).Warn(fmt.Sprintf("Nomad's plan is not known, and the update fails unless it first makes what is missing (%s)", err))
	case client.IsForbidden(err):
		host.From(ctx).Warn("The job was not validated and Nomad's plan is not known: the token lacks submit-job and plan-job.")
	default:
		return err
	}
	return nil
}

var missingHome = regexp.MustCompile(`job "(\\.|[^"])*" is in nonexistent (namespace|node pool) "[^"]*"`)

// awaitsOthers reports whether a job's only fault is a namespace or node pool that does not exist yet.
func awaitsOthers(err error) bool {
	failure, ok := errors.AsType[*client.Error](err)
	return ok && missingHome.MatchString(failure.Body) && strings.Trim(missingHome.ReplaceAllString(failure.Body, ""), "; ") == ""
}
