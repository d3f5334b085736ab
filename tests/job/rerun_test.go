package job_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestWhatRunsAgain(t *testing.T) {
	p := start(t)
	log := newJournal(t)
	batch := func(id string) spec { return spec{id: id, kind: "batch", script: log.add(id)} }
	first := object{"triggers": object{"release": "1"}}
	p.job("once", batch("once"), waited, object{"runOnce": true})
	p.job("onceEach", batch("onceEach"), waited, first, object{"runOnce": true})
	p.job("collected", batch("collected"), waited)
	p.job("triggered", batch("triggered"), waited, first)
	p.job("kept", batch("kept"), waited)
	p.job("dead", batch("dead"), waited, object{"rerunIfDead": true})
	p.job("web", spec{id: "web", job: quickly}, waited, first)
	p.job("nightly", spec{id: "nightly", kind: "batch", job: nightly}, object{"runOnce": true})
	// No update waits for these, so only a refresh can see that one has succeeded.
	for id, script := range map[string]string{"succeeded": "true", "failed": "exit 1"} {
		p.job(id, spec{id: id, kind: "batch", script: script, group: lines(once, noReschedule)}, object{"runOnce": true})
	}
	p.job("unseen", spec{id: "unseen", kind: "batch", job: never}, object{"runOnce": true})
	p.Up()
	harness.Eventually(t, "the jobs end", func() bool { return *p.live("succeeded").Status == "dead" && *p.live("failed").Status == "dead" })
	require.Len(t, log.runs(), 6)
	require.Empty(t, p.live("web").Meta, "a job is registered as it is written")
	serving := p.allocations("web", "running")

	for _, id := range []string{"once", "onceEach", "collected", "nightly", "unseen"} {
		p.purge(id)
	}
	for _, name := range []string{"onceEach", "triggered", "web"} {
		p.set(name, object{"triggers": object{"release": "2"}})
	}
	remarked := batch("once")
	remarked.top = "# A remark."
	p.set("once", object{"jobspec": remarked})
	p.set("kept", object{"purgeOnDestroy": true})
	requireAll(t, p.Preview().Output, `job "web" runs again, because its triggers changed`)
	require.Equal(t, []string{"create"}, p.Up("--refresh").Steps["unseen"])
	require.ElementsMatch(t, []string{"onceEach", "collected", "triggered", "dead"}, log.runs()[6:])
	require.Contains(t, p.ids(), "nightly", "runOnce is not for a job that never completes")
	require.Len(t, p.allocations("web", "running"), 1)
	require.NotEqual(t, serving, p.allocations("web", "running"))

	serving = p.allocations("web", "running")
	p.set("dead", object{"rerunIfDead": nil})
	p.set("web", object{"jobspec": spec{id: "web", job: quickly, group: "count = 2"}})
	p.purge("succeeded")
	p.purge("failed")
	steps := updates("dead", "web")
	steps["failed"] = []string{"create"}
	require.Equal(t, steps, p.Up("--refresh").Steps)
	require.Subset(t, p.allocations("web", "running"), serving, "a later change does not redeploy on account of old triggers")
	require.Len(t, log.runs(), 10)
}
