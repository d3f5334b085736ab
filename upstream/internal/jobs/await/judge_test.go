package await

import (
	"fmt"
	"testing"
	"time"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"
)

var now = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// scene builds a snapshot of version 1 of a job with the group "web", which has two allocations.
type scene struct{ Snapshot }

func newScene(jobType string) *scene {
	job := &api.Job{
		ID: new("app"), Namespace: new("default"), Type: &jobType, Version: new(uint64(1)), CreateIndex: new(uint64(5)),
		JobModifyIndex: new(uint64(0)), Stop: new(false), Status: new("running"),
		TaskGroups: []*api.TaskGroup{{Name: new("web"), Count: new(2), Tasks: []*api.Task{{Name: "main"}}}},
	}
	return &scene{Snapshot{
		Job: job, Latest: new(*job), Now: now, Evaluations: []*api.Evaluation{{Status: api.EvalStatusComplete}},
	}}
}

func (s *scene) with(edit func(*scene)) *scene {
	edit(s)
	return s
}

func (s *scene) deployed(status string, state api.DeploymentState) *scene {
	s.Deployment = &api.Deployment{ID: "0123456789", Status: status, TaskGroups: map[string]*api.DeploymentState{"web": &state}}
	return s
}

// running adds an allocation on a node, whose task was first seen a minute ago unless it is young.
func (s *scene) running(node, status string, edits ...func(*api.AllocationListStub)) *scene {
	a := &api.AllocationListStub{
		ID: fmt.Sprint("abcdef01", len(s.Allocations)), Namespace: "default", NodeID: node, NodeName: node, TaskGroup: "web", JobVersion: 1, DesiredStatus: "run", ClientStatus: status,
		CreateIndex: uint64(len(s.Allocations) + 1),
		TaskStates:  map[string]*api.TaskState{"main": {State: status, StartedAt: now.Add(-time.Minute)}},
	}
	for _, edit := range edits {
		edit(a)
	}
	s.Allocations = append(s.Allocations, a)
	s.noteRuns(a.TaskStates["main"].StartedAt)
	s.Now = now
	return s
}

func (s *scene) refused(metric api.AllocationMetric) *scene {
	s.Evaluations[0].FailedTGAllocs = map[string]*api.AllocationMetric{"web": &metric}
	return s
}

func older(a *api.AllocationListStub)   { a.JobVersion = 0 }
func young(a *api.AllocationListStub)   { a.TaskStates["main"].StartedAt = now.Add(-time.Second) }
func drained(a *api.AllocationListStub) { a.DesiredStatus = "stop" }
func overran(a *api.AllocationListStub) { a.ClientDescription = "allocation exceeded max_run_duration" }
func afterFailure(s *scene)             { s.AfterFailure = true }
func dead(s *scene)                     { s.Latest.Status = new("dead") }
func unscheduled(s *scene)              { s.Evaluations[0].Status = api.EvalStatusPending }

func TestVerdicts(t *testing.T) {
	canary := api.DeploymentState{DesiredTotal: 2, DesiredCanaries: 1, HealthyAllocs: 1}
	full := api.AllocationMetric{NodesExhausted: 1}
	filtered := api.AllocationMetric{NodesFiltered: 1}
	for name, c := range map[string]struct {
		scene    *scene
		goal     Goal
		state    State
		progress string
	}{
		"deploying": {
			scene: newScene("service").deployed("running", api.DeploymentState{DesiredTotal: 3, HealthyAllocs: 2}),
			state: Waiting, progress: "web: 2/3 healthy",
		},
		"deployed, whatever came later": {
			scene: newScene("service").deployed("successful", api.DeploymentState{DesiredTotal: 2, HealthyAllocs: 2}).
				with(func(s *scene) { s.Latest.Version = new(uint64(2)) }),
			state: Ready,
		},
		"cancelled":        {scene: newScene("service").deployed("cancelled", canary), state: Failed},
		"healthy canaries": {scene: newScene("service").deployed("running", canary), state: Promotable, progress: "web: 1/1 canaries healthy"},
		"canaries suffice": {scene: newScene("service").deployed("running", canary), goal: Goal{StopAtCanaries: true}, state: Ready},
		"canaries of a failed deployment": {
			scene: newScene("service").deployed("failed", canary), goal: Goal{StopAtCanaries: true}, state: Failed,
		},
		"scaled to nothing": {
			scene: newScene("service").with(dead).with(func(s *scene) { s.Job.TaskGroups[0].Count = new(0) }), state: Ready,
		},
		"purged":                   {scene: newScene("service").with(func(s *scene) { s.Latest = nil }), state: Failed},
		"stopped":                  {scene: newScene("batch").with(func(s *scene) { s.Latest.Stop = new(true) }), state: Failed},
		"old allocations":          {scene: newScene("service").running("a", "running", older).running("b", "running"), state: Waiting},
		"system on every node":     {scene: newScene("system").running("a", "running").running("b", "running"), state: Ready},
		"system just started":      {scene: newScene("system").running("a", "running", young), state: Waiting},
		"system half rolled":       {scene: newScene("system").running("a", "running").running("b", "running", older), state: Waiting, progress: "web: 1/2 running"},
		"system not scheduled":     {scene: newScene("system").running("a", "running").with(unscheduled), state: Waiting},
		"system on chosen nodes":   {scene: newScene("system").running("a", "running").refused(filtered), state: Ready},
		"system with a full node":  {scene: newScene("system").running("a", "running").refused(full), state: Waiting},
		"system with a lost node":  {scene: newScene("system").running("a", "running").running("b", "lost"), state: Ready},
		"system crashed":           {scene: newScene("system").running("a", "running").running("b", "failed"), state: Failed},
		"system crashed before":    {scene: newScene("system").running("a", "failed").running("a", "running"), state: Ready},
		"system placed nowhere":    {scene: newScene("system").deployed("successful", api.DeploymentState{}).refused(filtered), state: Waiting},
		"batch complete":           {scene: newScene("batch").running("a", "complete").running("a", "complete").with(dead), state: Ready},
		"batch of an old version":  {scene: newScene("batch").running("a", "complete", older).running("a", "complete", older), state: Waiting},
		"batch drained":            {scene: newScene("batch").running("a", "complete").running("a", "complete", drained), state: Waiting},
		"batch to be rescheduled":  {scene: newScene("batch").running("a", "complete").running("a", "failed"), state: Waiting, progress: "web: 1/2 complete"},
		"batch failed":             {scene: newScene("batch").running("a", "complete").running("a", "failed").with(dead), state: Failed},
		"batch ran too long":       {scene: newScene("batch").running("a", "complete").running("a", "complete", overran), state: Failed},
		"sysbatch ran too long":    {scene: newScene("sysbatch").running("a", "complete", overran).running("b", "running"), state: Failed},
		"blocked by other regions": {scene: newScene("service").deployed("blocked", api.DeploymentState{DesiredTotal: 2, HealthyAllocs: 2}), state: Waiting},
		"batch started": {
			scene: newScene("batch").running("a", "complete").running("a", "running", young), goal: Goal{StopAtStart: true}, state: Ready,
		},
	} {
		t.Run(name, func(t *testing.T) {
			v := Judge(c.scene.Snapshot, c.goal)
			require.Equal(t, c.state, v.State)
			require.Equal(t, c.state == Failed, v.Reason != "")
			if c.progress != "" {
				require.Equal(t, []string{c.progress}, v.Progress)
			}
		})
	}
}

func events(all ...api.TaskEvent) func(*api.AllocationListStub) {
	return func(a *api.AllocationListStub) {
		for _, event := range all {
			a.TaskStates["main"].Events = append(a.TaskStates["main"].Events, &event)
		}
	}
}

func TestFailureTellsTheCauseAndNotItsConsequences(t *testing.T) {
	s := newScene("service").deployed("failed", api.DeploymentState{DesiredTotal: 2}).
		refused(api.AllocationMetric{NodesExhausted: 2, DimensionExhausted: map[string]int{"cpu": 2}}).
		running("node1", "failed", events(
			api.TaskEvent{Type: api.TaskTerminated, ExitCode: 137, DisplayMessage: "OOM Killed", Details: map[string]string{"oom_killed": "true"}},
			api.TaskEvent{Type: api.TaskNotRestarting, FailsTask: true},
		)).
		running("node2", "complete", drained, events(
			api.TaskEvent{Type: api.TaskKilling, Time: 8}, api.TaskEvent{Type: api.TaskTerminated, ExitCode: 130, Time: 9},
		))
	s.Deployment.StatusDescription = "Failed - rolling back to job version 0"
	v := Judge(s.Snapshot, Goal{})
	require.Equal(t, `deployment 01234567 failed (Failed - rolling back to job version 0)
  web: 0/2 healthy
  group "web" cannot be placed: cpu is exhausted on 2 nodes
  group "web" task "main" exited with code 137, out of memory (allocation abcdef01 on node node1)
    last events:
      Terminated: OOM Killed
      Not Restarting
    link
  Nomad reverted the job to version 0.`, failure(v.Reason, s.Snapshot, v, nil, func(*api.AllocationListStub) string { return "link" }))
}
