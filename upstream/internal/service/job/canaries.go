package job

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/await"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/explain"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/plan"
)

func (w *want) canaryPolicy() plan.CanaryPolicy {
	switch {
	case w.Canaries == canariesFail && await.UsesCanaries(w.typed):
		return plan.FailCanaries
	case w.promotes() || await.PromotesItself(w.typed):
		return plan.PromoteCanaries
	}
	return plan.LeaveCanaries
}

// findCanaries learns what has become of the canaries of the version in state, if the update acts on them.
func (s *situation) findCanaries(ctx context.Context) error {
	s.live.Canaries, s.canaryDeployment, s.canariesWaiting = plan.NoCanaries, nil, false
	if s.prior.GivenUp {
		s.live.Canaries = plan.CanariesRejected
		return nil
	}
	if s.wanted.Canaries == plan.LeaveCanaries {
		return nil
	}
	found, err := await.FindCanaries(ctx, s.target, s.prior.Index, s.stored.DeploymentID)
	s.canaryDeployment = found.Deployment
	switch {
	case found.Waiting:
		s.live.Canaries, s.canariesWaiting = plan.CanariesOpen, s.promotes()
	case found.Rejected, found.Unknown && s.canariesWereLost():
		s.live.Canaries = plan.CanariesRejected
	case found.Deployment != nil:
		s.live.Canaries = plan.CanariesEnded
	}
	return err
}

// canariesWereLost is for a deployment that Nomad has collected, as it does an hour after its end. Canaries
// that an update left healthy, and whose version has not become stable, were failed since.
func (s *situation) canariesWereLost() bool {
	leftOpen := !s.prior.Pending && s.stored.DeploymentID != "" && s.stored.DeploymentStatus != api.DeploymentStatusSuccessful
	return leftOpen && await.UsesCanaries(s.typed) && (!s.prior.Holds(s.live.Job) || !*s.live.Job.Stable)
}

// failCanaries does what `nomad deployment fail` does. Nomad then stops the canaries, and reverts the job
// if that says auto_revert.
func (s *situation) failCanaries(ctx context.Context) error {
	if s.live.Canaries != plan.CanariesOpen {
		return nil
	}
	id := s.canaryDeployment.ID
	refusal := s.target.Put(ctx, client.Path("/v1/deployment/fail", id), api.DeploymentFailRequest{DeploymentID: id}, nil)
	// Nomad refuses if the deployment has just ended, which will do unless its canaries were promoted.
	err := s.findCanaries(ctx)
	if refusal != nil && s.live.Canaries != plan.CanariesEnded && s.live.Canaries != plan.CanariesRejected {
		return fmt.Errorf("cannot fail the canaries: %w", refusal)
	}
	return err
}

// followGivingUp stores what Nomad has made of the failed canaries. With a wait, it ends once they have
// stopped, and the version that Nomad has reverted to works.
func (s *situation) followGivingUp(ctx context.Context, now *state) error {
	now.record.GivenUp = true
	latest, err := s.target.Fetch(ctx)
	if err != nil {
		return fmt.Errorf("the canaries are given up, but the job cannot be read back: %w", err)
	}
	now.observe(latest)
	// An earlier update may have stored the revert, and failed in its wait.
	reverted := now.prior().Holds(latest) && len(s.decision.Changes) > 0
	if deployment := s.canaryDeployment; deployment != nil {
		now.DeploymentID, now.DeploymentStatus = deployment.ID, deployment.Status
		reverted = isRevertOf(deployment, latest)
	}
	notice := fmt.Sprintf("The canaries of job %q are given up", s.target.ID)
	if reverted {
		// The program has asked for this version, so it is no drift.
		now.accept(latest)
		host.From(ctx).Info(notice + ", and Nomad has reverted the job.")
	} else {
		host.From(ctx).Info(notice + ". The earlier allocations go on, and Nomad has not reverted the job's definition.")
	}
	if !s.waits() {
		return nil
	}
	if err := s.waitForCanariesToEnd(ctx); err != nil || !reverted {
		return err
	}
	outcome, err := s.waitOn(latest).Run(ctx)
	now.observe(outcome.Latest)
	return err
}

func isRevertOf(failed *api.Deployment, version *document.Stored) bool {
	return *version.Version == failed.JobVersion+1 && strings.Contains(failed.StatusDescription, "rolling back to job version")
}

func (s *situation) waitForCanariesToEnd(ctx context.Context) error {
	deployment := s.canaryDeployment
	if deployment == nil {
		return nil
	}
	return crud.Await(ctx, func() (string, error) {
		var allocations []*api.AllocationListStub
		err := s.target.Get(ctx, s.target.Path("allocations"), &allocations)
		running := slices.DeleteFunc(allocations, func(a *api.AllocationListStub) bool {
			return await.Ended(a) || !slices.Contains(value(deployment.TaskGroups[a.TaskGroup]).PlacedCanaries, a.ID)
		})
		if len(running) == 0 {
			return "", err
		}
		return explain.Count(len(running), "canary allocation") + " to stop", err
	})
}

// tellOfNoCanaries warns a pipeline that meant to give up a version which is already deployed.
func (s *situation) tellOfNoCanaries(ctx context.Context) {
	if s.wanted.Canaries == plan.FailCanaries && s.prior != nil && s.decision.Action == plan.Store {
		host.From(ctx).Warn(fmt.Sprintf("job %q has no canaries to give up, so its version stays; "+
			"to undo it, go back to the earlier job in the program", s.target.ID))
	}
}
