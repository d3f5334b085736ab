package scale

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

const jobFromFile = "resources:\n  job:\n    type: nomad:Job\n    properties:\n      jobspec: {fn::readFile: job.hcl}\n"

// The fault is injected, since a job that really kept the agent busy would starve the other tests.
func TestAParseThatTimesOutIsSentOnceAndFails(t *testing.T) {
	t.Parallel()
	cluster := harness.Nomad(t)
	proxy, s := cluster.Proxy(t), cluster.Stack(t, jobFromFile)
	s.Setenv("NOMAD_ADDR", proxy.Address)
	s.Configure("requestTimeout", "3s")
	s.WriteFile("job.hcl", `job "slow" {}`)
	for _, command := range []string{"preview", "up"} {
		proxy.Reset()
		proxy.Inject("/v1/jobs/parse$", harness.Always, harness.Hang)
		require.Contains(t, s.Fail(command).Output, "Nomad did not parse the job within 3s")
		require.Len(t, proxy.Requests("/v1/jobs/parse$"), 1, command)
	}
}
