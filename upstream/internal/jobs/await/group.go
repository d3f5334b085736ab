package await

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"
)

type groupVerdict struct {
	have, want int
	// outdated counts the allocations of earlier versions that still run, where no deployment does.
	outdated int
	unit     string
	canary   bool
	ready    bool
	failure  string
	unplaced *api.AllocationMetric
	crashes  []Crash
}

func (s Snapshot) judgeGroup(group *api.TaskGroup, unplaced *api.AllocationMetric, goal Goal) groupVerdict {
	var current []*api.AllocationListStub
	outdated := 0
	for _, a := range s.Allocations {
		switch {
		case a.TaskGroup != *group.Name:
		case a.JobVersion == *s.Job.Version:
			current = append(current, a)
		case a.DesiredStatus == api.AllocDesiredStatusRun && !Ended(a):
			outdated++
		}
	}

	var g groupVerdict
	switch state := s.deploymentOf(group); {
	case state == nil:
		g = s.judgeAllocations(group, current, outdated, goal)
	case s.deployed():
		// What the deployment has left alone, as on an ineligible node, is not waited for.
		g = s.judgeAllocations(group, current, 0, goal)
	default:
		g = judgeDeployed(s.Deployment, state, s.lostCanaries(group, state), goal.StopAtCanaries && s.needsPromotion())
	}
	if !g.ready && g.failure == "" && unplaced == nil {
		g.failure = s.abandonment(group)
	}

	// A constraint that rules out some nodes is how a system job chooses its nodes.
	if unplaced != nil && onEveryNode(s.Job) && unplaced.NodesExhausted > 0 {
		g.ready, g.unplaced = false, unplaced
	} else if g.have < g.want || len(current) == 0 {
		g.unplaced = unplaced
	}
	if g.unplaced == nil && onEveryNode(s.Job) && g.want == 0 && *group.Count > 0 && s.scheduled() {
		g.unplaced = &api.AllocationMetric{}
	}
	if !g.ready {
		g.crashes = crashes(group, s.suspects(group, current))
	}
	return g
}

// deploymentOf returns the group's part in the version's deployment, or nil if it has none.
func (s Snapshot) deploymentOf(group *api.TaskGroup) *api.DeploymentState {
	if s.Deployment == nil {
		return nil
	}
	if state := s.Deployment.TaskGroups[*group.Name]; state != nil && state.DesiredTotal > 0 {
		return state
	}
	return nil
}

func judgeDeployed(d *api.Deployment, state *api.DeploymentState, lostCanaries int, canariesSuffice bool) groupVerdict {
	g := groupVerdict{have: max(0, state.HealthyAllocs-lostCanaries), want: state.DesiredTotal, unit: "healthy"}
	if hasCanaries(state) {
		g.want, g.unit, g.canary = state.DesiredCanaries, "canaries healthy", true
	}
	g.ready = d.Status == api.DeploymentStatusSuccessful || canariesSuffice && g.have >= g.want
	return g
}

func (s Snapshot) judgeAllocations(group *api.TaskGroup, current []*api.AllocationListStub, outdated int, goal Goal) groupVerdict {
	g := groupVerdict{unit: "running", outdated: outdated}
	well := func(a *api.AllocationListStub) bool { return s.steady(a, group) }
	if batch := IsBatch(*s.Job.Type); batch && goal.StopAtStart {
		g.unit, well = "started", started
	} else if batch {
		g.unit, well = "complete", completed
	} else if s.deployed() {
		g.unit, well = "healthy", func(a *api.AllocationListStub) bool { return s.stillWorks(a, group) }
	}

	// Nothing reschedules a system allocation, so only the newest on a node counts.
	if onEveryNode(s.Job) {
		current = newestOnEachNode(current)
	}
	for _, a := range current {
		if timedOut(a) && a.NextAllocation == "" {
			g.failure = fmt.Sprintf("allocation %s ran for longer than max_run_duration, and was killed", short(a.ID))
		}
		if a.DesiredStatus != api.AllocDesiredStatusRun || a.NextAllocation != "" || a.ClientStatus == api.AllocClientStatusLost {
			continue
		}
		g.want++
		if well(a) {
			g.have++
		} else if a.ClientStatus == api.AllocClientStatusFailed && onEveryNode(s.Job) {
			g.failure = fmt.Sprintf("allocation %s failed on node %s", short(a.ID), a.NodeName)
		} else if s.healthIsKnown(a) && isUnhealthy(a) {
			g.failure = fmt.Sprintf("allocation %s is unhealthy on node %s", short(a.ID), a.NodeName)
		}
	}
	if s.AfterFailure && outdated > 0 && g.have == g.want && asksForCanaries(group.Update) {
		g.failure = "an earlier deployment of this system job has failed, after which Nomad makes no other, so these canaries " +
			"can never be promoted; remove canary from its update block, or purge the job"
	}
	if g.want += outdated; !onEveryNode(s.Job) {
		g.want = *group.Count
	}
	g.ready = g.have >= g.want
	return g
}

func newestOnEachNode(allocations []*api.AllocationListStub) []*api.AllocationListStub {
	newest := map[string]*api.AllocationListStub{}
	for _, a := range allocations {
		if other := newest[a.NodeID]; other == nil || a.CreateIndex > other.CreateIndex {
			newest[a.NodeID] = a
		}
	}
	return slices.DeleteFunc(slices.Clone(allocations), func(a *api.AllocationListStub) bool { return newest[a.NodeID] != a })
}

func completed(a *api.AllocationListStub) bool {
	return a.ClientStatus == api.AllocClientStatusComplete && !timedOut(a)
}

// timedOut recognises an allocation that max_run_duration has killed. Nomad calls it complete.
func timedOut(a *api.AllocationListStub) bool {
	return a.ClientStatus == api.AllocClientStatusComplete && strings.Contains(a.ClientDescription, "max_run_duration")
}

func started(a *api.AllocationListStub) bool {
	return a.ClientStatus == api.AllocClientStatusRunning || completed(a)
}

// steady is the health of an allocation that no deployment judges.
func (s Snapshot) steady(a *api.AllocationListStub, group *api.TaskGroup) bool {
	if s.healthIsKnown(a) && len(declaredChecks(group)) > 0 && !isHealthy(a) {
		return false
	}
	return s.hasRun(a, group, minHealthyTime(group))
}

// healthIsKnown reports whether the node judges an allocation though it has no deployment. One that was
// updated in place keeps the health of its old version.
func (s Snapshot) healthIsKnown(a *api.AllocationListStub) bool {
	return s.AfterFailure && a.CreateIndex > *s.Job.JobModifyIndex
}

// Ended reports whether an allocation's tasks are over, as far as Nomad can tell.
func Ended(a *api.AllocationListStub) bool {
	return a.ClientStatus != api.AllocClientStatusPending && a.ClientStatus != api.AllocClientStatusRunning
}

func isHealthy(a *api.AllocationListStub) bool {
	return a.DeploymentStatus != nil && a.DeploymentStatus.Healthy != nil && *a.DeploymentStatus.Healthy && !Ended(a)
}

func isUnhealthy(a *api.AllocationListStub) bool {
	return a.DeploymentStatus != nil && a.DeploymentStatus.Healthy != nil && !*a.DeploymentStatus.Healthy
}
