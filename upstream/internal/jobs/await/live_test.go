package await

import (
	"testing"
	"time"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"
)

func TestADeploymentVouchesOnlyForWhatStillRuns(t *testing.T) {
	type stub = api.AllocationListStub
	deployed := func(jobType string, attempts int) *scene {
		s := newScene(jobType).deployed("successful", api.DeploymentState{DesiredTotal: 2, HealthyAllocs: 2})
		s.Job.TaskGroups[0].ReschedulePolicy = &api.ReschedulePolicy{Attempts: &attempts, Interval: new(time.Hour), Unlimited: new(false)}
		return s
	}
	healthy := func(a *stub) {
		a.Name, a.DeploymentStatus = a.NodeID, &api.AllocDeploymentStatus{Healthy: new(true), Timestamp: now.Add(-2 * time.Second)}
	}
	restarted := func(a *stub) { a.TaskStates["main"].LastRestart = now.Add(-time.Second) }
	between := func(a *stub) { a.TaskStates["main"].State = "pending" }
	replaced := func(a *stub) { a.NextAllocation = "next" }
	rescheduled := func(ago time.Duration) func(*stub) {
		return func(a *stub) {
			a.ModifyTime = now.UnixNano()
			a.RescheduleTracker = &api.RescheduleTracker{Events: []*api.RescheduleEvent{{RescheduleTime: now.Add(-ago).UnixNano()}}}
		}
	}
	crashed := events(api.TaskEvent{Type: api.TaskTerminated, ExitCode: 1})
	oneWell := func(attempts int) *scene { return deployed("service", attempts).running("a", "running", healthy) }
	collected := func(s *scene) { s.Deployment = nil }
	full := api.AllocationMetric{NodesExhausted: 1}
	canary := api.DeploymentState{DesiredTotal: 2, DesiredCanaries: 1, HealthyAllocs: 1, PlacedCanaries: []string{"abcdef010"}}

	for name, c := range map[string]struct {
		scene    *scene
		state    State
		progress string
		crashes  int
	}{
		"all run":                          {oneWell(0).running("b", "running", healthy, young), Ready, "2/2 healthy", 0},
		"all have failed":                  {deployed("service", 0).running("a", "failed", healthy, crashed).running("b", "failed", healthy).with(dead), Failed, "0/2 healthy", 1},
		"one failed for good":              {oneWell(0).running("b", "failed", healthy, crashed), Failed, "1/2 healthy", 1},
		"one is to be replaced":            {oneWell(1).running("b", "failed", healthy, crashed), Waiting, "1/2 healthy", 1},
		"out of attempts":                  {oneWell(1).running("b", "failed", rescheduled(time.Minute)), Failed, "1/2 healthy", 0},
		"attempts long ago":                {oneWell(1).running("b", "failed", rescheduled(2*time.Hour)), Waiting, "1/2 healthy", 0},
		"just replaced":                    {oneWell(1).running("b", "failed", crashed, replaced).running("b", "running", young), Waiting, "1/2 healthy", 0},
		"replaced a while ago":             {oneWell(1).running("b", "failed", crashed, replaced).running("b", "running"), Ready, "2/2 healthy", 0},
		"between restarts":                 {oneWell(0).running("b", "running", healthy, crashed, restarted, between), Waiting, "1/2 healthy", 1},
		"just restarted":                   {oneWell(0).running("b", "running", healthy, crashed, restarted, young), Waiting, "1/2 healthy", 0},
		"lost with its node":               {oneWell(0).running("b", "lost", healthy), Waiting, "1/2 healthy", 0},
		"a system job":                     {deployed("system", 0).running("a", "running", healthy).running("b", "failed", healthy, crashed), Failed, "1/2 healthy", 1},
		"failed before an update in place": {oneWell(0).running("b", "failed", healthy, older), Failed, "1/2 healthy", 0},
		"its deployment is collected":      {oneWell(0).running("b", "failed", healthy, crashed).with(collected), Failed, "1/2 running", 1},
		"its successor finds no room":      {oneWell(0).running("b", "failed", healthy, older).refused(full), Waiting, "1/2 healthy", 0},
		"old on an ineligible node":        {deployed("system", 0).running("a", "running", healthy).running("b", "running", older), Ready, "1/1 healthy", 0},
		"a canary restarts":                {newScene("service").deployed("running", canary).running("a", "running", healthy, crashed, restarted, between), Waiting, "0/1 canaries healthy", 1},
		"a canary lives":                   {newScene("service").deployed("running", canary).running("a", "running", healthy), Ready, "1/1 canaries healthy", 0},
		"a canary has died":                {newScene("service").deployed("running", canary).running("a", "failed", healthy, crashed), Waiting, "0/1 canaries healthy", 1},
	} {
		t.Run(name, func(t *testing.T) {
			v := Judge(c.scene.Snapshot, Goal{StopAtCanaries: true})
			require.Equal(t, c.state, v.State)
			require.Equal(t, []string{"web: " + c.progress}, v.Progress)
			require.Len(t, v.Crashes, c.crashes)
		})
	}
}
