package await

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
)

// failedForGood returns an allocation of the version that will never count as well, or nil. Its tasks have
// used up their restarts, or Nomad has marked it unhealthy. One that Nomad has replaced is history.
func (s Snapshot) failedForGood() *api.AllocationListStub {
	registered := *s.Job.JobModifyIndex
	i := slices.IndexFunc(s.Allocations, func(a *api.AllocationListStub) bool {
		if a.JobVersion != *s.Job.Version || a.NextAllocation != "" {
			return false
		}
		// An allocation that was updated in place may have failed under an earlier version.
		crashed := a.ClientStatus == api.AllocClientStatusFailed && a.CreateIndex > registered
		return crashed || isUnhealthy(a) && a.DeploymentStatus.ModifyIndex > registered
	})
	if i < 0 {
		return nil
	}
	return s.Allocations[i]
}

// failFast gives up on a version for the sake of one allocation, and returns the verdict. Failing the
// deployment makes Nomad revert the job at once, if the job asks for that.
func (w Wait) failFast(ctx context.Context, o *observer, failed *api.AllocationListStub) (Verdict, error) {
	reason := fmt.Sprintf("allocation %s has failed for good, and failFast is on", short(failed.ID))
	if deploying(o.Deployment) {
		id := o.Deployment.ID
		refusal := w.Job.Put(ctx, client.Path("/v1/deployment/fail", id), api.DeploymentFailRequest{DeploymentID: id}, nil)
		// Nomad refuses to fail a deployment that has just ended, and then its own verdict holds.
		if err := o.readDeployment(ctx, false); err == nil && refusal != nil && !deploying(o.Deployment) {
			return Judge(o.Snapshot, w.Goal), nil
		}
		if refusal != nil {
			return Judge(o.Snapshot, w.Goal), fmt.Errorf("%s, but deployment %s could not be failed: %w", reason, short(id), refusal)
		}
		reason += fmt.Sprintf(", so deployment %s was failed", short(id))
		// The outputs are to show the version that Nomad has reverted to. The verdict does not depend on it.
		_ = o.readRest(ctx)
	}
	v := Judge(o.Snapshot, w.Goal)
	v.State, v.Reason = Failed, reason
	return v, nil
}
