package bench_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func BenchmarkRequests(b *testing.B) {
	const jobs = 10
	cluster := harness.Start(b, sandbox.AgentConfig{})
	proxy := cluster.Proxy(b)
	s := cluster.Stack(b, program(b, jobs, cluster.Namespace(b), nowhere, nil))
	s.Setenv("NOMAD_ADDR", proxy.Address)
	figures := map[string]float64{}
	for _, command := range commands {
		proxy.Reset()
		s.Run(command)
		figures[command+"-requests/job"] = float64(len(proxy.Requests("."))) / jobs
	}
	report(b, figures)
}

var commands = []string{"up", "preview", "refresh", "destroy"}

// life is what it took to run the commands on one stack.
type life struct {
	times      map[string]time.Duration
	stateBytes float64
	outputs    object
	usage      usage
}

func live(b *testing.B, s *harness.Stack, jobs int) life {
	// The harness spares its short commands most garbage collection, which would inflate the plugin.
	s.Setenv("GOGC", "100")
	l := life{times: map[string]time.Duration{}}
	peak := watchPlugins(b)
	for _, command := range commands {
		var result harness.Result
		l.times[command] = timed(func() { result = s.Run(command) })
		l.times["all"] += l.times[command]
		switch command {
		case "up":
			require.Len(b, result.Steps, jobs)
			l.stateBytes, l.outputs = float64(len(s.StateText()))/float64(jobs), s.Resource(jobID(0)).Outputs
		case "preview":
			require.Empty(b, result.Steps)
		}
	}
	l.usage = peak()
	return l
}

// BenchmarkScale compares the provider with two that do nothing. The bare one stores only its inputs.
// The other stores the outputs of a real job, which tells the provider's own work from the cost of
// the checkpoints that those outputs fill.
func BenchmarkScale(b *testing.B) {
	for _, jobs := range sizes(b, "BENCH_JOBS", "100,1000") {
		b.Run(fmt.Sprint(jobs), func(b *testing.B) {
			cluster := harness.Start(b, sandbox.AgentConfig{})
			text := program(b, jobs, cluster.Namespace(b), nowhere, nil)
			idle := func(outputs object) life {
				s := cluster.Stack(b, text)
				useIdleProvider(b, s, outputs)
				return live(b, s, jobs)
			}
			ours := live(b, cluster.Stack(b, text), jobs)
			bare, sameState := idle(object{}), idle(ours.outputs)

			figures := map[string]float64{
				"state-B/job": ours.stateBytes, "bare-state-B/job": bare.stateBytes, "plugin-MB": ours.usage.megabytes,
			}
			for name, took := range ours.times {
				figures[name+"-s"] = took.Seconds()
				figures[name+"/bare"] = took.Seconds() / bare.times[name].Seconds()
				figures[name+"/same-state"] = took.Seconds() / sameState.times[name].Seconds()
			}
			report(b, figures)
		})
	}
}
