package await

import (
	"fmt"
	"slices"

	"github.com/hashicorp/nomad/api"
)

// A deployment counts an allocation as healthy for good, and its success is final. What runs now is
// known only from the allocations.

// deployed reports whether the version's deployment has succeeded, and it is still the job's version.
func (s Snapshot) deployed() bool {
	return s.Deployment != nil && s.Deployment.Status == api.DeploymentStatusSuccessful && s.ending() == ""
}

// stillWorks accepts an allocation whose tasks have run without a break since Nomad found it healthy, or
// else for min_healthy_time.
func (s Snapshot) stillWorks(a *api.AllocationListStub, group *api.TaskGroup) bool {
	if !isHealthy(a) {
		return s.hasRun(a, group, minHealthyTime(group))
	}
	for _, state := range a.TaskStates {
		// Both times are by the node's clock.
		if state.LastRestart.After(a.DeploymentStatus.Timestamp) {
			return s.hasRun(a, group, minHealthyTime(group))
		}
	}
	return s.hasRun(a, group, 0)
}

// lostCanaries counts the canaries that Nomad has found healthy, and that no longer work.
func (s Snapshot) lostCanaries(group *api.TaskGroup, state *api.DeploymentState) (lost int) {
	if !hasCanaries(state) || !deploying(s.Deployment) {
		return 0
	}
	for _, a := range s.Allocations {
		if wasHealthy(a) && slices.Contains(state.PlacedCanaries, a.ID) && !s.stillWorks(a, group) {
			lost++
		}
	}
	return lost
}

func wasHealthy(a *api.AllocationListStub) bool {
	return a.DeploymentStatus != nil && a.DeploymentStatus.Healthy != nil && *a.DeploymentStatus.Healthy
}

// suspects returns the allocations whose crashes may be why a group is not ready.
func (s Snapshot) suspects(group *api.TaskGroup, current []*api.AllocationListStub) (found []*api.AllocationListStub) {
	for _, a := range current {
		running := s.hasRun(a, group, 0)
		switch {
		case s.deployed() && (running || a.NextAllocation != ""):
			// It may have crashed long ago.
		case isHealthy(a) && !running && a.DesiredStatus == api.AllocDesiredStatusRun:
			// It is between restarts, and the health that Nomad once gave it would hide the crash.
			unjudged := *a
			unjudged.DeploymentStatus = nil
			found = append(found, &unjudged)
		default:
			found = append(found, a)
		}
	}
	return found
}

// abandonment says why a service's group will stay short of allocations, if it will. The failed one may be
// of an earlier version, as an update in place passes over it. A running deployment has a verdict of its own.
func (s Snapshot) abandonment(group *api.TaskGroup) string {
	if *s.Job.Type != api.JobTypeService || deploying(s.Deployment) {
		return ""
	}
	alive := map[string]bool{}
	var abandoned []*api.AllocationListStub
	for _, a := range s.Allocations {
		switch {
		case a.TaskGroup != *group.Name || a.DesiredStatus != api.AllocDesiredStatusRun || a.NextAllocation != "":
		case isAbandoned(a, group.ReschedulePolicy):
			abandoned = append(abandoned, a)
		default:
			alive[a.Name] = true
		}
	}
	for _, a := range abandoned {
		if !alive[a.Name] && len(alive) < *group.Count {
			return fmt.Sprintf("allocation %s has failed, and its group's reschedule block allows no other; "+
				"the next update deploys the job anew", short(a.ID))
		}
	}
	return ""
}

// isAbandoned reports whether an allocation has failed, and the policy allows no successor. The lack of
// one would not show that, as the scheduler may not have had its turn yet.
func isAbandoned(a *api.AllocationListStub, policy *api.ReschedulePolicy) bool {
	if a.ClientStatus != api.AllocClientStatusFailed || a.FollowupEvalID != "" || policy == nil || *policy.Unlimited {
		return false
	}
	attempts := 0
	if a.RescheduleTracker != nil {
		for _, event := range a.RescheduleTracker.Events {
			if a.ModifyTime-event.RescheduleTime < policy.Interval.Nanoseconds() {
				attempts++
			}
		}
	}
	return attempts >= *policy.Attempts
}
