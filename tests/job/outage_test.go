package job_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestAServiceThatHasDiedIsNeverGreen(t *testing.T) {
	p := start(t)
	proxy := p.proxy()
	crash := filepath.Join(t.TempDir(), "crash")
	fragile := func(id, reschedule string) spec {
		return spec{id: id, job: quickly, group: lines(once, reschedule), script: fmt.Sprintf("while [ ! -e %s ]; do sleep 0.3; done; exit 7", crash)}
	}
	died := []string{"undetached", "replaced", "adopted"}
	for _, id := range died {
		p.job(id, fragile(id, noReschedule), waited)
	}
	p.set("undetached", object{"detach": true})
	p.job("retried", fragile("retried", "reschedule {\ndelay = \"1h\"\nmax_delay = \"2h\"\n}"), waited)
	p.job("well", spec{id: "well", job: quickly}, waited)
	p.job("empty", spec{id: "empty", group: "count = 0"}, waited)
	p.job("done", spec{id: "done", kind: "batch", script: "true"}, waited)
	p.Up()
	harness.Eventually(t, "the detached job is deployed", func() bool { return *p.live("undetached").Stable })

	require.NoError(t, os.WriteFile(crash, nil, 0o600))
	for _, id := range append(died, "retried") {
		harness.Eventually(t, id+" is down", func() bool { return *p.live(id).Status != "running" })
	}
	// The second refresh finds nothing changed, and must warn all the same.
	for range 2 {
		proxy.Reset()
		refresh := p.Refresh("--expect-no-changes").Output
		requireAll(t, refresh, `job "adopted" should run, and does not`, "exited with code 7", `job "retried" should run`)
		requireNone(t, refresh, `"well" should run`, `"empty" should run`, `"done" should run`)
		assert.Len(t, proxy.Requests("/job/(well|empty|done)"), 3)
		assert.Contains(t, p.output("adopted", "outage"), "Nomad will start no other")
		assert.Contains(t, p.output("retried", "outage"), "it waits for Nomad")
		assert.Empty(t, p.output("well", "outage"))
	}
	p.Steady()

	// None of these updates registers anything.
	p.set("undetached", waited)
	p.set("well", object{"evalPriority": 60})
	p.remove("adopted")
	p.job("adopter", fragile("adopted", noReschedule), waited)
	p.Fail("up", "--continue-on-error", "--replace", "**::replaced")
	for _, name := range []string{"undetached", "replaced", "adopter"} {
		requireAll(t, p.errorOf(name), "app: 0/1 healthy", "exited with code 7", "the next update deploys the job anew")
	}
	require.Empty(t, p.Resource("well").InitErrors)

	require.NoError(t, os.Remove(crash))
	p.Up()
	for _, id := range died {
		assert.Len(t, p.allocations(id, "running"), 1, id)
	}
	assert.Empty(t, p.output("adopter", "outage"))
}
