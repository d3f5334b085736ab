package node_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestNodeDrain(t *testing.T) {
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

	settings := "nodeId: " + id + ", deadline: 3s, ignoreSystemJobs: true"
	stack.Program("resources:\n" + declare("drain", "NodeDrain", settings))
	require.Equal(t, []string{"update"}, stack.Up().Steps["drain"])
	require.Contains(t, stack.Up("--replace", stack.Resource("drain").URN).Steps["drain"], "replace")
	stack.Program("resources:\n" + declare("renamed", "NodeDrain", settings))
	require.Equal(t, []string{"delete"}, stack.Up().Steps["drain"])
	cluster.RequireLive(t, node, "{LastDrain: null, SchedulingEligibility: eligible}")

	assert.Contains(t, stack.Destroy().Output, `waiting for the node "worker" to drain, allocations left: `)
	cluster.RequireLive(t, node, "{LastDrain: {Status: complete}, SchedulingEligibility: ineligible}")
	assert.Empty(t, cluster.Running(t, "default", "stuck"))
	assert.Len(t, cluster.Running(t, "default", "system"), 1)
	for _, allocation := range cluster.Running(t, "default", "mover") {
		assert.Equal(t, other, allocation.NodeID)
	}
	harness.Eventually(t, "the job has moved", func() bool { return len(cluster.Running(t, "default", "mover")) == 1 })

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
