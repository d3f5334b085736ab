package bench_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

const lacksAVariable = `job "stuck" {
  group "app" {
    task "main" {
      driver = "raw_exec"
      config { command = "/bin/true" }
      template {
        data        = "{{ with nomadVar \"nomad/jobs/stuck\" }}{{ .key }}{{ end }}"
        destination = "secrets/key"
      }
    }
  }
}`

// BenchmarkNamingACause shows how long after a node has found a variable missing Pulumi prints the warning.
func BenchmarkNamingACause(b *testing.B) {
	cluster := harness.Start(b, sandbox.AgentConfig{})
	var slowest time.Duration
	for range sizes(b, "BENCH_ROUNDS", "3")[0] {
		namespace := cluster.Namespace(b)
		s := cluster.Stack(b, "resources: {stuck: {type: 'nomad:Job', properties: {namespace: %s, detach: false, jobspec: %s}}}",
			namespace, strconv.Quote(lacksAVariable))
		up := s.Start("up")
		up.AwaitOutput(`warning: group "app" task "main" waits for what is missing`)
		warned := time.Now()

		allocations, _, err := cluster.API.Jobs().Allocations("stuck", false, &api.QueryOptions{Namespace: namespace})
		require.NoError(b, err)
		events := allocations[0].TaskStates["main"].Events
		missing := events[len(events)-1]
		require.Equal(b, "Template", missing.Type)
		slowest = max(slowest, warned.Sub(time.Unix(0, missing.Time)))

		up.Interrupt()
		up.Wait()
	}
	report(b, map[string]float64{"slowest-s": slowest.Seconds()})
}
