package node

import (
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/fake"
)

func TestADrainEndsOnceItsTasksHave(t *testing.T) {
	stopping := placed{JobID: "web", DesiredStatus: "stop", ClientStatus: "running"}
	stopped := placed{JobID: "web", DesiredStatus: "stop", ClientStatus: "complete"}
	staying := placed{JobID: "system", DesiredStatus: "run", ClientStatus: "running"}
	marked := staying
	marked.DesiredTransition.Migrate = new(true)
	draining := api.Node{Name: "n", Status: "ready", DrainStrategy: &api.DrainStrategy{}}
	drained := api.Node{Name: "n", Status: "ready", LastDrain: &api.DrainMetadata{Status: api.DrainStatusComplete}}
	for name, c := range map[string]struct {
		node        api.Node
		allocations []placed
		want        string
	}{
		"under way":          {draining, []placed{stopping, staying, stopping, stopped}, `the node "n" to drain, allocations left: 3 (system, web)`},
		"empty, but not yet": {draining, nil, `the node "n" to drain, allocations left: 0`},
		"a task lingers":     {drained, []placed{stopping, staying}, `the node "n" to drain, allocations left: 1 (web)`},
		"one is only marked": {drained, []placed{marked}, `the node "n" to drain, allocations left: 1 (system)`},
		"a system job stays": {drained, []placed{stopped, staying}, ""},
		"down":               {api.Node{Status: "down", DrainStrategy: &api.DrainStrategy{}}, []placed{stopping}, ""},
		"disconnected":       {api.Node{Status: "disconnected"}, []placed{stopping}, ""},
	} {
		waitingFor, err := drainProgress(c.node, c.allocations)
		require.NoError(t, err, name)
		assert.Equal(t, c.want, waitingFor, name)
	}
	_, err := drainProgress(api.Node{LastDrain: &api.DrainMetadata{Status: api.DrainStatusCanceled}}, nil)
	assert.ErrorContains(t, err, "somebody cancelled the drain")
}

func TestADrainThatRunsIsNotStartedAgain(t *testing.T) {
	nomad := fake.NewNomad(t, client.Settings{}, fake.Replies{
		"GET /v1/node/n":             fake.OK(`{"DrainStrategy": {}}`, "{}"),
		"GET /v1/node/n/allocations": fake.OK("[]"),
	})
	require.NoError(t, drain(t.Context(), nomad.Client, "n", drainModel{}))
	assert.Empty(t, nomad.Requests("PUT /v1/node/n/drain"))
}

func TestOnlyServicesThatADrainHasMovedAreFollowed(t *testing.T) {
	on := func(namespace, id, jobType string, migrate bool) placed {
		allocation := placed{Namespace: namespace, JobID: id, DesiredTransition: api.DesiredTransition{Migrate: &migrate}}
		allocation.Job.Type = jobType
		return allocation
	}
	moved := map[string]int{}
	for _, service := range movedServices(nil, []placed{
		on("a", "web", "service", true), on("b", "web", "service", true), on("a", "web", "service", true),
		on("a", "old", "service", false), on("a", "report", "batch", true), on("a", "agent", "system", true),
	}) {
		moved[service.job.ID+"@"+service.job.Namespace] = len(service.moved)
	}
	assert.Equal(t, map[string]int{"web@a": 2, "web@b": 1}, moved)
}

func TestWhatHasBecomeOfAMovedAllocation(t *testing.T) {
	type allocations = []*api.AllocationListStub
	allocation := func(name, status string, healthy *bool) *api.AllocationListStub {
		return &api.AllocationListStub{
			Name: name, TaskGroup: "app", DesiredStatus: "run", ClientStatus: status, DeploymentStatus: &api.AllocDeploymentStatus{Healthy: healthy},
		}
	}
	sibling := allocation("app[0]", "running", new(true))
	stranded := moveProgress{stranded: []string{`1 of 2 in group "app"`}}
	for name, c := range map[string]struct {
		count       int
		stopped     bool
		allocations allocations
		want        moveProgress
	}{
		"healthy":                 {count: 2, allocations: allocations{sibling, allocation("app[1]", "running", new(true))}},
		"not judged yet":          {count: 2, allocations: allocations{sibling, allocation("app[1]", "running", nil)}, want: moveProgress{starting: true}},
		"placed nowhere":          {count: 2, allocations: allocations{sibling}, want: stranded},
		"pending":                 {count: 2, allocations: allocations{sibling, allocation("app[1]", "pending", nil)}, want: stranded},
		"failed":                  {count: 2, allocations: allocations{sibling, allocation("app[1]", "failed", nil)}, want: stranded},
		"unhealthy":               {count: 2, allocations: allocations{sibling, allocation("app[1]", "running", new(false))}, want: stranded},
		"short already":           {count: 2, allocations: allocations{allocation("app[1]", "running", new(true))}},
		"scaled down since":       {count: 1, allocations: allocations{sibling}},
		"stopped in the meantime": {count: 2, stopped: true},
	} {
		job := &api.Job{Stop: &c.stopped, TaskGroups: []*api.TaskGroup{{Name: new("app"), Count: &c.count}, {Name: new("elsewhere"), Count: new(1)}}}
		assert.Equal(t, c.want, judgeMove(job, []placed{{Name: "app[1]", TaskGroup: "app"}}, c.allocations), name)
	}
}
