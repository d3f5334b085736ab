package await

import (
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func health(healthy bool) func(*api.AllocationListStub) {
	return func(a *api.AllocationListStub) { a.DeploymentStatus = &api.AllocDeploymentStatus{Healthy: &healthy} }
}

func checkedBy(provider string) func(*scene) {
	return func(s *scene) {
		s.Job.TaskGroups[0].Services = []*api.Service{{Name: "shop", Provider: provider, Checks: []api.ServiceCheck{
			{Name: "ready"}, {Name: "warm", OnUpdate: api.OnUpdateIgnore},
		}}}
	}
}

func TestANodesClockChangesNoVerdict(t *testing.T) {
	for _, ahead := range []time.Duration{-time.Hour, -5 * time.Minute, 0, 5 * time.Minute} {
		s := newScene("system").running("a", "running")
		task := s.Allocations[0].TaskStates["main"]
		stateAt := func(elapsed time.Duration) State {
			s.noteRuns(now.Add(elapsed))
			return Judge(s.Snapshot, Goal{}).State
		}
		task.StartedAt = now.Add(ahead)
		assert.Equal(t, []State{Waiting, Waiting, Ready}, []State{stateAt(0), stateAt(9 * time.Second), stateAt(10 * time.Second)}, ahead)
		task.StartedAt = task.StartedAt.Add(11 * time.Second)
		assert.Equal(t, Waiting, stateAt(12*time.Second), "a restart counts anew")
	}
}

func TestASystemJobAfterAFailedDeployment(t *testing.T) {
	begun := func(edits ...func(*api.AllocationListStub)) *scene {
		return newScene("system").running("a", "running", older).running("b", "running", older).running("c", "running", edits...)
	}
	canaries := func(s *scene) { s.Job.TaskGroups[0].Update = &api.UpdateStrategy{Canary: new(30)} }
	for name, c := range map[string]struct {
		scene   *scene
		state   State
		stalled int
	}{
		"no failure before":     {begun(), Waiting, 0},
		"the first is well":     {begun().with(afterFailure), Waiting, 2},
		"the first is young":    {begun(young).with(afterFailure), Waiting, 0},
		"not scheduled":         {begun().with(afterFailure).with(unscheduled), Waiting, 0},
		"its checks are open":   {begun().with(afterFailure).with(checkedBy("nomad")), Waiting, 0},
		"its checks pass":       {begun(health(true)).with(afterFailure).with(checkedBy("nomad")), Waiting, 2},
		"its checks fail":       {begun(health(false)).with(afterFailure).with(checkedBy("nomad")), Failed, 0},
		"canaries lead nowhere": {begun().with(afterFailure).with(canaries), Failed, 0},
	} {
		v := Judge(c.scene.Snapshot, Goal{})
		assert.Equal(t, c.state, v.State, name)
		assert.Equal(t, c.stalled, v.Stalled, name)
	}
}

func TestWhichChecksAreBlamed(t *testing.T) {
	results := func(status, mode string) api.AllocCheckStatuses {
		return api.AllocCheckStatuses{"id": {Service: "shop", Check: "ready", Status: status, Mode: mode, StatusCode: 503, Output: "hush"}}
	}
	const name = `group "web" service "shop" check "ready" `
	for _, c := range []struct {
		provider string
		age      func(*api.AllocationListStub)
		results  api.AllocCheckStatuses
		want     string
	}{
		{"nomad", young, results("failure", "healthiness"), name + "is failing with HTTP status 503"},
		{"nomad", health(false), results("failure", "readiness"), ""},
		{"nomad", health(false), results("success", "healthiness"), ""},
		{"nomad", health(false), nil, name + "may be failing: see `nomad alloc checks -namespace default abcdef01`"},
		{"consul", young, nil, ""},
		{"consul", func(*api.AllocationListStub) {}, nil, name + "may be failing: see the service in Consul's UI, or Consul's /v1/health/checks/shop"},
	} {
		s := newScene("service").with(checkedBy(c.provider)).running("a", "running", c.age)
		var summaries []string
		for _, check := range s.checksAgainst(s.Allocations[0], s.Job.TaskGroups[0], checkResults{nomad: c.results}) {
			summaries = append(summaries, check.summary(nil))
		}
		assert.Equal(t, c.want, strings.Join(summaries, "\n"))
	}
}

func TestACheckIsForgottenOnceItsAllocationIsHealthy(t *testing.T) {
	s := newScene("service").deployed("running", api.DeploymentState{DesiredTotal: 2}).running("a", "running")
	s.Checks = map[string][]Check{"web": {{Allocation: new(*s.Allocations[0])}}}
	require.Len(t, Judge(s.Snapshot, Goal{}).Checks, 1)
	health(true)(s.Allocations[0])
	require.Empty(t, Judge(s.Snapshot, Goal{}).Checks)
}

func TestTheVariablesOfAJob(t *testing.T) {
	job := newScene("batch").Job
	want := []string{"nomad/jobs", "nomad/jobs/app", "nomad/jobs/app/web", "nomad/jobs/app/web/main"}
	assert.Equal(t, want, variablePaths(job, "web"))
	job.ID, job.ParentID = new("app/dispatch-1"), new("app")
	assert.Equal(t, want, variablePaths(job, "web"))
	job.ParentID = new("v1.2")
	assert.Equal(t, want[:1], variablePaths(job, "web"))
}

func TestAnOperatorsFailureIsToldFromNomads(t *testing.T) {
	for _, c := range []struct {
		description string
		deadline    time.Duration
		want        bool
	}{
		{"Deployment marked as failed - rolling back to job version 0", 0, true},
		{"Failed due to unhealthy allocations", time.Minute, true},
		{"Failed due to unhealthy allocations", 0, false},
		{"Failed due to progress deadline", time.Minute, false},
	} {
		assert.Equal(t, c.want, failedByOperator(&api.Deployment{StatusDescription: c.description}, &api.DeploymentState{ProgressDeadline: c.deadline}), c)
	}
}
