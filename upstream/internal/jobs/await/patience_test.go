package await

import (
	"context"
	"testing"
	"time"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHowLongAnUntimedWaitLasts(t *testing.T) {
	const deadline = 10 * time.Minute
	placed := api.DeploymentState{DesiredTotal: 2, PlacedAllocs: 1, ProgressDeadline: deadline}
	unplaced := api.DeploymentState{DesiredTotal: 2, ProgressDeadline: deadline}
	canaries := api.DeploymentState{DesiredTotal: 2, DesiredCanaries: 1, PlacedAllocs: 1, HealthyAllocs: 1, ProgressDeadline: deadline}
	slowToStart := func(s *scene) { s.Job.TaskGroups[0].Update = &api.UpdateStrategy{HealthyDeadline: new(time.Hour)} }
	for name, c := range map[string]struct {
		scene *scene
		// beyond is what the wait adds to DefaultTimeout.
		beyond time.Duration
	}{
		"Nomad will judge it":  {newScene("service").deployed("running", placed), deadline},
		"no progress deadline": {newScene("service").deployed("running", api.DeploymentState{DesiredTotal: 1, PlacedAllocs: 1}).with(slowToStart), time.Hour},
		"other regions first":  {newScene("service").deployed("pending", unplaced), deadline},
		"nothing is placed":    {newScene("service").deployed("running", unplaced), 0},
		"paused":               {newScene("service").deployed("paused", placed), 0},
		"waiting for a human":  {newScene("service").deployed("running", canaries), 0},
		"no deployment":        {newScene("batch"), 0},
	} {
		var p patience
		limit := DefaultTimeout + c.beyond
		require.NoError(t, p.check(c.scene.Snapshot, now), name)
		assert.NoError(t, p.check(c.scene.Snapshot, now.Add(limit)), name)
		assert.ErrorContains(t, p.check(c.scene.Snapshot, now.Add(limit+time.Second)), "customTimeouts", name)
	}
}

func TestADeploymentThatAdvancesIsFollowedForHours(t *testing.T) {
	s := newScene("service").deployed("running", api.DeploymentState{DesiredTotal: 100, PlacedAllocs: 1, ProgressDeadline: 10 * time.Minute})
	var p patience
	for healthy := range 99 {
		s.Deployment.TaskGroups["web"].HealthyAllocs = healthy
		require.NoError(t, p.check(s.Snapshot, now.Add(time.Duration(healthy)*9*time.Minute)))
	}
}

func TestCustomTimeoutsWinOverABound(t *testing.T) {
	for timeout, want := range map[time.Duration]time.Duration{NoTimeout: time.Hour, 3 * time.Hour: 3 * time.Hour} {
		call, endCall := context.WithTimeout(t.Context(), timeout)
		step, endStep := Bounded(call, time.Hour)
		deadline, _ := step.Deadline()
		assert.WithinDuration(t, time.Now().Add(want), deadline, time.Minute)
		endStep()
		endCall()
	}
}

func TestWhenAProblemBecomesAWarning(t *testing.T) {
	for name, c := range map[string]struct {
		step api.TaskEvent
		// shown and due are the seconds until it is in the status line, and until the warning.
		shown, due int
	}{
		"something is missing": {event(eventTemplate, "Missing: kv.block(a)"), 0, 0},
		"a fault":              {event(api.TaskDriverFailure, "no such image"), 0, 0},
		"a download":           {event(api.TaskDownloadingArtifacts, ""), 0, 3},
		"a busy node":          {event(api.TaskSetup, ""), 15, 15},
	} {
		problems := Judge(stuck(api.Task{}, "pending", c.step).Snapshot, Goal{}).problems(nil)
		var r reporter
		for second := range 20 {
			shown, due := r.ripen(problems, now.Add(time.Duration(second)*time.Second))
			assert.Equal(t, second >= c.shown, len(shown) == 1, "%s after %d s", name, second)
			assert.Equal(t, second >= c.due, len(due) == 1, "%s after %d s", name, second)
		}
	}
}
