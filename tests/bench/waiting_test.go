package bench_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

const chainLength = 5

// BenchmarkChain shows how much time passes between a service being ready and the next one starting.
func BenchmarkChain(b *testing.B) {
	cluster := harness.Start(b, sandbox.AgentConfig{})
	rounds := sizes(b, "BENCH_ROUNDS", "3")[0]
	afterPrevious := func(i int) object {
		if i == 0 {
			return object{}
		}
		return object{"dependsOn": []string{"${" + jobID(i-1) + "}"}}
	}
	var direct, update, empty time.Duration
	for range rounds {
		namespace := cluster.Namespace(b)
		direct += timed(func() {
			for i := range chainLength {
				deploy(b, cluster.API, namespace, jobID(i))
			}
		})
		nothing := cluster.Stack(b, "")
		empty += timed(func() { nothing.Up() })
		chain := cluster.Stack(b, program(b, chainLength, cluster.Namespace(b), quickly, afterPrevious))
		update += timed(func() { chain.Up() })
	}
	report(b, map[string]float64{
		"direct-s": direct.Seconds() / float64(rounds), "update-s": update.Seconds() / float64(rounds),
		"empty-s": empty.Seconds() / float64(rounds), "update/direct": (update - empty).Seconds() / direct.Seconds(),
	})
}

// deploy is the least that any client must do: parse, register, and block until the deployment succeeds.
func deploy(b *testing.B, nomad *api.Client, namespace, id string) {
	job, err := nomad.Jobs().ParseHCL(service(id, quickly), false)
	require.NoError(b, err)
	_, _, err = nomad.Jobs().Register(job, &api.WriteOptions{Namespace: namespace})
	require.NoError(b, err)
	for query := (&api.QueryOptions{Namespace: namespace}); ; {
		deployment, meta, err := nomad.Jobs().LatestDeployment(id, query)
		require.NoError(b, err)
		if deployment != nil && deployment.Status != api.DeploymentStatusRunning {
			require.Equal(b, api.DeploymentStatusSuccessful, deployment.Status)
			return
		}
		query.WaitIndex = meta.LastIndex
	}
}

// BenchmarkWaitingAtOnce keeps the node ineligible until every job waits, so that they truly all do.
func BenchmarkWaitingAtOnce(b *testing.B) {
	b.Run("one-provider", func(b *testing.B) { waitAtOnce(b, sizes(b, "BENCH_WAITING", "200")[0], 1) })
	b.Run("four-providers", func(b *testing.B) { waitAtOnce(b, 150, 4) })
}

func waitAtOnce(b *testing.B, jobs, providers int) {
	cluster := harness.Start(b, sandbox.AgentConfig{})
	nodes, _, err := cluster.API.Nodes().List(nil)
	require.NoError(b, err)
	setEligible := func(eligible bool) {
		_, err := cluster.API.Nodes().ToggleEligibility(nodes[0].ID, eligible, nil)
		require.NoError(b, err)
	}
	namespace := cluster.Namespace(b)
	text := program(b, jobs, namespace, quickly, func(i int) object {
		return object{"customTimeouts": object{"create": "20m"}, "provider": fmt.Sprintf("${provider%d}", i%providers)}
	})
	for i := range providers {
		text += fmt.Sprintf("    provider%d: {type: 'pulumi:providers:nomad'}\n", i)
	}
	s := cluster.Stack(b, text)
	s.Setenv("GOGC", "")

	setEligible(false)
	peak := watchPlugins(b)
	var result harness.Result
	took := timed(func() {
		up := s.Start("up", "--parallel", fmt.Sprint(jobs))
		harness.Eventually(b, "every job waits", func() bool {
			return strings.Count(up.Output(), "warning: group") >= jobs
		})
		setEligible(true)
		result = up.Wait()
	})
	used := peak()
	require.NoError(b, result.Err, result.Output)
	if providers == 1 {
		require.NotContains(b, result.Output, "retrying", "Nomad turned a connection away")
	}
	for _, job := range s.State() {
		require.Equal(b, "successful", job.Outputs["deploymentStatus"], job.ID)
	}
	report(b, map[string]float64{
		"succeeded": float64(len(s.State())), "up-s": took.Seconds(), "sockets": float64(used.sockets), "plugin-MB": used.megabytes,
	})
	s.Destroy()
}
