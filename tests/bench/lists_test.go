package bench_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// BenchmarkLongLists gives the plugin's processor time for a list, less that for an empty one. A proxy
// makes each list up, from copies of one real item.
func BenchmarkLongLists(b *testing.B) {
	cluster := harness.Start(b, sandbox.AgentConfig{})
	job, err := cluster.API.Jobs().ParseHCL(service("sample", quickly), false)
	require.NoError(b, err)
	_, _, err = cluster.API.Jobs().Register(job, nil)
	require.NoError(b, err)
	for _, list := range []struct{ function, path string }{
		{"getJobs", "/v1/jobs"}, {"getAllocations", "/v1/allocations"}, {"getNodes", "/v1/nodes"},
	} {
		b.Run(list.function, func(b *testing.B) {
			var real []object
			harness.Eventually(b, list.path+" has an item", func() bool {
				_, err := cluster.API.Raw().Query(list.path, &real, nil)
				return err == nil && len(real) > 0
			})
			seconds := func(calls, count int) float64 {
				items := make([]object, count)
				for i := range items {
					items[i] = maps.Clone(real[0])
					items[i]["ID"] = jobID(i)
				}
				proxy := cluster.Proxy(b)
				proxy.Inject("^GET "+list.path+"$", harness.Always, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
					_ = json.NewEncoder(w).Encode(items)
				})
				text := "variables:\n"
				for i := range calls {
					text += fmt.Sprintf("  list%d: {fn::invoke: {function: 'nomad:%s', arguments: {}}}\n", i, list.function)
				}
				s := cluster.Stack(b, text)
				s.Env = append(s.Env, "NOMAD_ADDR="+proxy.Address, "GOGC=")
				peak := watchPlugins(b)
				s.Preview()
				return peak().cpu.Seconds()
			}
			// One short list is too little for the kernel's clock, which counts in hundredths of a second.
			short, long := (seconds(30, 400)-seconds(30, 0))/30, (seconds(3, 4000)-seconds(3, 0))/3
			report(b, map[string]float64{"400-cpu-s": short, "4000-cpu-s": long, "4000/400": long / short})
		})
	}
}
