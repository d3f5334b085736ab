package job_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnUpdateParsesOnceReadsOnceAndLosesNoCountToAnotherWriter(t *testing.T) {
	p := start(t)
	proxy := p.proxy()
	release := func(name string) {
		// A server adds a constraint for a service, and only a plan tells whose that is.
		job := idle("web", lines("scaling {\nmin = 1\nmax = 9\n}", `service { provider = "nomad" }`))
		job.task = env("RELEASE", name)
		p.job("web", job)
	}
	release("1")
	p.Up()

	// The one reading is stale by the time of the register, which Nomad then refuses.
	proxy.Reset()
	proxy.Inject("^PUT /v1/jobs$", 1, before(func() { p.scale("web", 7) }))
	release("2")
	p.Up()
	requests := proxy.Requests(" /v1/job")
	require.Equal(t, []string{"PUT /v1/jobs/parse", "GET /v1/job/web", "PUT /v1/job/web/plan"}, requests[:slices.Index(requests, "PUT /v1/jobs")])
	require.Equal(t, "2", mainTask(p.live("web")).Env["RELEASE"])
	require.Equal(t, 7, *p.live("web").TaskGroups[0].Count)
}
