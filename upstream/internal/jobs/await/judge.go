// Package await decides when a version of a job works, and says why it does not.
//
// A version is ready once the scheduler has seen it and every group is ready:
//
//   - A group in a deployment is ready when the deployment has succeeded, and its
//     allocations still run. With Goal.StopAtCanaries, healthy canaries are enough.
//   - A batch or sysbatch group is ready when all its allocations have completed,
//     or with Goal.StopAtStart when they have started.
//   - Any other group is ready when all its allocations are of this version and
//     have run for the group's min_healthy_time.
//
// A system or sysbatch group may match no node, as long as another group does: a
// job that is placed nowhere is never ready. A periodic or parameterized job runs
// nothing itself, so it is ready at once.
//
// A version has failed when Nomad will do no more for it: its deployment failed
// or was cancelled, the job is dead, a service's allocation has failed and may not be
// rescheduled, an allocation ran into max_run_duration, or somebody stopped or replaced
// it. A deployment that is blocked or pending is waiting for its other regions.
package await

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/nomad/api"
)

// The values of a resource's waitFor input.
const (
	Completion = "completion"
	Start      = "start"
)

// Goal says how far a wait goes.
type Goal struct {
	StopAtCanaries bool
	StopAtStart    bool
}

// Snapshot is what Nomad knows about one version of a job at one moment.
type Snapshot struct {
	// Job is the awaited version, as Nomad stored it.
	Job *api.Job
	// Latest is the job now, which may be a later version, or nil if it is gone.
	Latest *api.Job
	// Evaluations are those made for Job or since.
	Evaluations []*api.Evaluation
	// Deployment is the newest one for Job, if it has any.
	Deployment *api.Deployment
	// Allocations are those of every version.
	Allocations []*api.AllocationListStub
	// AfterFailure is true for a system job whose last deployment has failed. Nomad 1.11 makes no other
	// for it, and so replaces only the first few allocations of each later version.
	AfterFailure bool
	// Checks holds, by group, the checks last seen against one of its allocations.
	Checks map[string][]Check
	// FirstSeen holds since when each task is known to run. Like Now, it is by our own clock.
	FirstSeen map[TaskRun]time.Time
	Now       time.Time
}

// State is where a rollout stands.
type State int

// The states of a rollout.
const (
	Waiting State = iota
	// Promotable is waiting with healthy canaries.
	Promotable
	Ready
	Failed
)

// Verdict is the meaning of a Snapshot.
type Verdict struct {
	State State
	// Progress has an entry a group, such as "web: 2/3 healthy".
	Progress []string
	// Reason says why the state is Failed.
	Reason string
	// Unplaced holds, by group, why the scheduler found no node.
	Unplaced map[string]*api.AllocationMetric
	// Crashes has the latest crash of each task that is not well.
	Crashes []Crash
	// Holds says where the tasks of the groups that are not ready sit.
	Holds []Hold
	// Checks are those against the groups that are not ready.
	Checks []Check
	// Stalled counts the allocations that wait to be replaced when all the new ones are well, and Nomad
	// goes on only if it is asked to.
	Stalled int
}

// Judge applies the rules of the package comment.
func Judge(s Snapshot, goal Goal) Verdict {
	if IsTemplate(s.Job) {
		return Verdict{State: Ready}
	}
	v := Verdict{Unplaced: map[string]*api.AllocationMetric{}}
	unplaced := s.unplaced()
	ready, placed, canariesReady := s.scheduled(), false, true
	outdated, settling := 0, false
	for _, group := range s.Job.TaskGroups {
		g := s.judgeGroup(group, unplaced[*group.Name], goal)
		v.Progress = append(v.Progress, fmt.Sprintf("%s: %d/%d %s", *group.Name, g.have, g.want, g.unit))
		v.Crashes = append(v.Crashes, g.crashes...)
		if !g.ready {
			v.Holds = append(v.Holds, s.holds(group)...)
			v.Checks = append(v.Checks, s.openChecks(*group.Name)...)
		}
		outdated, settling = outdated+g.outdated, settling || g.have+g.outdated < g.want
		if g.unplaced != nil {
			v.Unplaced[*group.Name] = g.unplaced
		}
		v.Reason = cmp.Or(v.Reason, g.failure)
		ready, placed = ready && g.ready, placed || g.have > 0
		canariesReady = canariesReady && (!g.canary || g.have >= g.want)
	}
	switch {
	case ready && (placed || scaledToNothing(s.Job)):
		v.State, v.Reason = Ready, ""
	case s.ending() != "":
		v.State, v.Reason = Failed, s.ending()
	case s.scheduled() && (v.Reason != "" || *s.Latest.Status == "dead" && !deploying(s.Deployment)):
		v.State, v.Reason = Failed, cmp.Or(v.Reason, "the job ended without success")
	case canariesReady && s.needsPromotion():
		v.State = Promotable
	case s.AfterFailure && s.scheduled() && !settling:
		v.Stalled = outdated
	}
	return v
}

// ending says what has cut the version's rollout short, if anything has.
func (s Snapshot) ending() string {
	switch d := s.Deployment; {
	case d != nil && d.Status == api.DeploymentStatusFailed:
		return fmt.Sprintf("deployment %s failed (%s)", short(d.ID), d.StatusDescription)
	case d != nil && d.Status == api.DeploymentStatusCancelled:
		return fmt.Sprintf("deployment %s was cancelled (%s)", short(d.ID), d.StatusDescription)
	case s.Latest == nil || *s.Latest.CreateIndex != *s.Job.CreateIndex:
		return "somebody purged the job"
	case *s.Latest.Stop:
		return "somebody stopped the job"
	case *s.Latest.Version != *s.Job.Version:
		return fmt.Sprintf("somebody replaced version %d with version %d", *s.Job.Version, *s.Latest.Version)
	}
	return ""
}

// scheduled reports whether the scheduler has had its first look at the version.
func (s Snapshot) scheduled() bool {
	return !slices.ContainsFunc(s.Evaluations, func(e *api.Evaluation) bool {
		return e.Status == api.EvalStatusPending && e.WaitUntil.IsZero() && e.TriggeredBy != "deployment-watcher"
	})
}

// unplaced returns the placement failures of the latest evaluation that ran.
func (s Snapshot) unplaced() map[string]*api.AllocationMetric {
	var latest *api.Evaluation
	for _, e := range s.Evaluations {
		if e.Status == api.EvalStatusComplete && (latest == nil || e.ModifyIndex > latest.ModifyIndex) {
			latest = e
		}
	}
	if latest == nil {
		return nil
	}
	return latest.FailedTGAllocs
}

// needsPromotion reports whether the deployment has canaries that Nomad will not
// promote itself, which it does only when all of their groups say auto_promote.
func (s Snapshot) needsPromotion() bool {
	return deploying(s.Deployment) && slices.ContainsFunc(s.Job.TaskGroups, func(group *api.TaskGroup) bool {
		automatic := group.Update != nil && group.Update.AutoPromote != nil && *group.Update.AutoPromote
		return hasCanaries(s.Deployment.TaskGroups[*group.Name]) && !automatic
	})
}

func hasCanaries(state *api.DeploymentState) bool {
	return state != nil && state.DesiredCanaries > 0 && !state.Promoted
}

func deploying(d *api.Deployment) bool { return d != nil && !Finished(d.Status) }

// Finished reports whether a deployment's status is final.
func Finished(status string) bool {
	return status == api.DeploymentStatusSuccessful || status == api.DeploymentStatusFailed ||
		status == api.DeploymentStatusCancelled
}

// IsTemplate reports whether a job only launches other jobs.
func IsTemplate(job *api.Job) bool { return job.IsPeriodic() || job.IsParameterized() }

// IsBatch reports whether jobs of a type run to completion.
func IsBatch(jobType string) bool {
	return jobType == api.JobTypeBatch || jobType == api.JobTypeSysbatch
}

func scaledToNothing(job *api.Job) bool {
	return !slices.ContainsFunc(job.TaskGroups, func(group *api.TaskGroup) bool { return *group.Count > 0 })
}

func onEveryNode(job *api.Job) bool {
	return *job.Type == api.JobTypeSystem || *job.Type == api.JobTypeSysbatch
}

// short is an ID as Nomad's command line shows and accepts it.
func short(id string) string { return id[:min(len(id), 8)] }
