package bench_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

const (
	releasedPlugin = "plugin-format-2"
	// mostTimesTheRelease is how much slower than with the released plugin any command may be.
	mostTimesTheRelease = 1.2
)

// BenchmarkAgainstTheRelease runs each command with this plugin and with the released one, in turns,
// and compares the quickest of each: a busy machine only ever adds time.
func BenchmarkAgainstTheRelease(b *testing.B) {
	jobs := sizes(b, "BENCH_JOBS", "300")[0]
	times := map[string][]time.Duration{}
	for round := range sizes(b, "BENCH_ROUNDS", "3")[0] {
		for _, plugin := range []string{harness.CurrentPlugin, releasedPlugin} {
			b.Run(fmt.Sprint(plugin, "-", round), func(b *testing.B) {
				// Nomad slows down as stopped jobs pile up, so each turn has an agent of its own.
				cluster := harness.Start(b, sandbox.AgentConfig{})
				s := cluster.Stack(b, program(b, jobs, cluster.Namespace(b), nowhere, nil))
				s.UsePlugin(plugin)
				s.Setenv("GOGC", "")
				seconds := map[string]float64{}
				for _, command := range commands {
					took := timed(func() { s.Run(command) })
					times[plugin+command] = append(times[plugin+command], took)
					seconds[command+"-s"] = took.Seconds()
				}
				report(b, seconds)
			})
		}
	}
	b.Run("times-the-release", func(b *testing.B) {
		ratios := map[string]float64{}
		for _, command := range commands {
			ratios[command] = slices.Min(times[harness.CurrentPlugin+command]).Seconds() / slices.Min(times[releasedPlugin+command]).Seconds()
			assert.LessOrEqual(b, ratios[command], mostTimesTheRelease, command)
		}
		report(b, ratios)
	})
}
