package job

import (
	"context"
	"fmt"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/nomadjob"
)

// Nomad cannot change a job's type, nor whether it is periodic or parameterized. The old job has to be
// stopped and purged before the new one is registered, so the new one is checked before either.

// checkBeforeStop returns all that Nomad can tell against the new job while the old one is still there.
func (s *situation) checkBeforeStop(ctx context.Context) error {
	err := s.askForPlan(ctx)
	tokenCannotPlan := whyNoPlan(err) != "" && !awaitsOthers(err)
	if err != nil && !tokenCannotPlan {
		return err
	}
	if *s.live.Job.Stop || s.typed.Multiregion != nil {
		return nil
	}
	return s.target.Rehearse(ctx, s.request(s.decision.Job))
}

// successorCheck is checkBeforeStop for the job that is to replace one.
type successorCheck func(context.Context) error

// expectSuccessor leaves the check to the delete of the old job. A diff cannot judge what is missing: it
// does not know whether it is part of a preview, in which a node pool, say, has not been made yet.
func (j *jobs) expectSuccessor(ctx context.Context, s *situation) {
	// Nomad's errors quote the new job, whose secrets the delete does not know.
	secrets := host.From(ctx).Secrets
	j.successorChecks.Store(nameOf(s.target), successorCheck(func(ctx context.Context) error {
		h := host.From(ctx)
		h.Secrets = secrets
		return s.checkBeforeStop(host.With(ctx, h))
	}))
}

// checkSuccessor fails the delete of a job whose replacement Nomad would refuse.
func (j *jobs) checkSuccessor(ctx context.Context, job nomadjob.Job) error {
	check, replaced := j.successorChecks.Load(nameOf(job))
	if !replaced {
		return nil
	}
	if err := check.(successorCheck)(ctx); err != nil {
		return fmt.Errorf("it was not stopped, because the job that replaces it could not be registered: %w", err)
	}
	return nil
}
