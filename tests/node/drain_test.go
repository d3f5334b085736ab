package node_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestNodeDrainThroughTheCLI(t *testing.T) {
	t.Parallel()
	cluster := harness.Start(t, sandbox.AgentConfig{})
	stack := cluster.Stack(t, "resources:\n"+declare("drain", "NodeDrain", "nodeName: worker"))
	up := stack.Start("up")
	up.AwaitOutput(`waiting for the node "worker" to join`)
	worker := cluster.AddClient(t, sandbox.AgentConfig{Name: "worker"})
	result := up.Wait()
	require.NoError(t, result.Err, result.Output)
	id, other := worker.NodeID(t), cluster.NodeID(t)
	node := "/v1/node/" + id
	harness.RequireHolds(t, stack.Resource("drain").Outputs, "{nodeId: "+id+", datacenter: dc1, nodePool: default}")
	stack.Steady("--refresh")

	const pinned = "constraint {\nattribute = \"${node.unique.name}\"\nvalue = \"worker\"\n}"
	_, err := cluster.API.Nodes().ToggleEligibility(other, false, nil)
	require.NoError(t, err)
	cluster.RunJob(t, "default", job("mover", "", ""), 1)
	// Its second allocation waits for a successor of the first, so only the deadline ends the drain.
	cluster.RunJob(t, "default", job("stuck", pinned, "count = 2"), 2)
	cluster.RunJob(t, "default", job("system", `type = "system"`, pinned), 1)
	_, err = cluster.API.Nodes().ToggleEligibility(other, true, nil)
	require.NoError(t, err)

	settings := "nodeId: " + id + ", deadline: 3s, ignoreSystemJobs: true, moveTimeout: 1s"
	stack.Program("resources:\n" + declare("drain", "NodeDrain", settings))
	require.Equal(t, []string{"update"}, stack.Up().Steps["drain"])
	require.Contains(t, stack.Up("--replace", stack.Resource("drain").URN).Steps["drain"], "replace")
	stack.Program("resources:\n" + declare("renamed", "NodeDrain", settings))
	require.Equal(t, []string{"delete"}, stack.Up().Steps["drain"])
	cluster.RequireLive(t, node, "{LastDrain: null, SchedulingEligibility: eligible}")

	drained := stack.Destroy().Output
	assert.Contains(t, drained, `waiting for the node "worker" to drain, allocations left: `)
	assert.Regexp(t, `warning: job "stuck" .* it has 0 of 2 in group "main"; .* rules out 1 node`, drained)
	assert.NotContains(t, drained, `job "system"`)
	cluster.RequireLive(t, node, "{LastDrain: {Status: complete}, SchedulingEligibility: ineligible}")
	assert.Empty(t, cluster.Running(t, "default", "stuck"))
	assert.Len(t, cluster.Running(t, "default", "system"), 1)
	for _, allocation := range cluster.Running(t, "default", "mover") {
		assert.Equal(t, other, allocation.NodeID)
	}
	harness.Eventually(t, "the job has moved", func() bool { return len(cluster.Running(t, "default", "mover")) == 1 })

	// Every later drain of the node would wait for this job.
	_, _, err = cluster.API.Jobs().Deregister("stuck", false, nil)
	require.NoError(t, err)
	importer := cluster.Stack(t, "")
	importer.Import(harness.Import{Type: "nomad:index/nodeDrain:NodeDrain", Name: "drain", ID: "worker"})
	importer.Steady()
	importer.Destroy()
	assert.Empty(t, cluster.Running(t, "default", "system"))

	// The machine goes first, and then Nomad forgets the node.
	labels := cluster.Stack(t, "resources:\n"+declare("meta", "NodeMeta", "nodeName: worker, meta: {a: b}"))
	labels.Up()
	assert.Contains(t, stack.Up().Output, `the node "worker" takes no work`)
	worker.Kill()
	assert.Contains(t, labels.Destroy().Output, `the node "worker" is down`)
	_, _, err = cluster.API.Nodes().Purge(id, nil)
	require.NoError(t, err)
	stack.Refresh()
	assert.Empty(t, stack.State())
}

func TestDrainsInAChainGoOneAtATimeAndStrandNothing(t *testing.T) {
	t.Parallel()
	cluster := harness.Start(t, sandbox.AgentConfig{Name: "last"})
	first := cluster.AddClient(t, sandbox.AgentConfig{Name: "first"})
	firstID, lastID := first.NodeID(t), cluster.NodeID(t)
	eligible := func(id string, on bool) {
		_, err := cluster.API.Nodes().ToggleEligibility(id, on, nil)
		require.NoError(t, err)
	}
	eligible(lastID, false)
	cluster.RunJob(t, "default", job("database", "", `migrate { min_healthy_time = "1s" }`), 1)
	eligible(lastID, true)
	stack := cluster.Stack(t, "resources:\n"+
		declare("last", "NodeDrain", "nodeName: last, moveTimeout: 1s, failIfStranded: true")+
		declare("first", "NodeDrain", "nodeName: first, moveTimeout: 3m, failIfStranded: true")+"    options: {dependsOn: ['${last}']}\n")
	stack.Up()

	// The second attempt has nothing left to move, and must fail all the same.
	for range 2 {
		output := stack.Fail("destroy").Output
		assert.Contains(t, output, `job "database" in namespace "default" was moved off the node`)
		assert.Contains(t, output, "no node is ready and eligible")
		require.Len(t, stack.State(), 1)
		require.Equal(t, "last", stack.State()[0].Name())
	}
	moved, _, err := cluster.API.Nodes().Allocations(lastID, nil)
	require.NoError(t, err)
	require.Len(t, moved, 1)
	require.True(t, *moved[0].DeploymentStatus.Healthy, "the second drain began once the first one's work was healthy")

	eligible(firstID, true)
	harness.Eventually(t, "the job runs again", func() bool { return len(cluster.Running(t, "default", "database")) == 1 })
	assert.NotContains(t, stack.Destroy().Output, "was moved off")
}
