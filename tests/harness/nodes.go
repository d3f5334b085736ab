package harness

import (
	"fmt"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
)

// NodeID returns the ID of the agent's own node.
func (c *Cluster) NodeID(t testing.TB) string {
	t.Helper()
	nodes, _, err := c.API.Nodes().List(&api.QueryOptions{Filter: fmt.Sprintf("Name == %q", c.Name)})
	require.NoError(t, err)
	require.Len(t, nodes, 1)
	return nodes[0].ID
}

// AddClient starts one more client for the test's own cluster.
func (c *Cluster) AddClient(t testing.TB, config sandbox.AgentConfig) *Cluster {
	t.Helper()
	config.Role, config.Join = sandbox.Client, []*sandbox.Agent{c.Agent}
	return Start(t, config)
}

// RunJob registers a job given as HCL, and waits until count of its allocations run.
func (c *Cluster) RunJob(t testing.TB, namespace, hcl string, count int) {
	t.Helper()
	job, err := c.API.Jobs().ParseHCL(hcl, false)
	require.NoError(t, err)
	_, _, err = c.API.Jobs().Register(job, &api.WriteOptions{Namespace: namespace})
	require.NoError(t, err)
	Eventually(t, "the job "+*job.ID+" runs", func() bool { return len(c.Running(t, namespace, *job.ID)) == count })
}

// Running returns the running allocations of a job.
func (c *Cluster) Running(t testing.TB, namespace, job string) (running []*api.AllocationListStub) {
	t.Helper()
	allocations, _, err := c.API.Jobs().Allocations(job, false, &api.QueryOptions{Namespace: namespace})
	require.NoError(t, err)
	for _, allocation := range allocations {
		if allocation.ClientStatus == api.AllocClientStatusRunning {
			running = append(running, allocation)
		}
	}
	return running
}

// SlowTask is the HCL of a task that takes four seconds to stop.
const SlowTask = `task "slow" {
  driver       = "raw_exec"
  kill_timeout = "4s"
  config {
    command = "/bin/sh"
    args    = ["-c", "trap '' INT TERM; exec sleep 3600"]
  }
  resources {
    memory = 16
  }
}`
