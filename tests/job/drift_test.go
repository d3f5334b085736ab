package job_test

import (
	"strconv"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// idle is a job that places nothing and has no deployment, which would block scaling.
func idle(id, group string) spec {
	return spec{id: id, job: lines(never, "update { max_parallel = 0 }"), group: group, task: env("MODE", "ours")}
}

func (p *project) scale(id string, count int) {
	p.t.Helper()
	_, _, err := p.cluster.API.Jobs().Scale(id, "app", &count, "", false, nil, p.writing())
	require.NoError(p.t, err)
}

func mainTask(job *api.Job) *api.Task { return job.TaskGroups[0].Tasks[0] }

func TestDriftIsNamedAndUndone(t *testing.T) {
	onBothVersions(t, func(t *testing.T, p *project) {
		for _, id := range []string{"edited", "spread", "scaled", "stopped", "purged", "churned", "restored"} {
			p.job(id, idle(id, ""))
		}
		p.register(spec{id: "reverted", job: never, task: env("MODE", "earlier")}.hcl())
		p.Configure("adoptExisting", true)
		p.job("reverted", spec{id: "reverted", job: never, task: env("MODE", "ours")})
		p.job("finished", spec{id: "finished", kind: "batch", script: "true"})
		p.Up()

		p.edit("edited", func(job *api.Job) { mainTask(job).Env["MODE"] = "theirs" })
		p.edit("spread", func(job *api.Job) { job.Spreads = []*api.Spread{{Attribute: "${node.datacenter}"}} })
		p.scale("scaled", 3)
		p.stop("stopped")
		p.purge("purged")
		_, _, err := p.cluster.API.Jobs().Revert("reverted", 0, nil, p.writing(), "", "")
		require.NoError(t, err)
		for i := range 8 {
			p.edit("churned", func(job *api.Job) { mainTask(job).Env["MODE"] = strconv.Itoa(i) })
		}
		p.scale("restored", 2)
		p.scale("restored", 1)
		harness.Eventually(t, "the batch job ends", func() bool { return *p.live("finished").Status == "dead" })

		p.Refresh()
		preview := p.Preview()
		steps := updates("edited", "spread", "scaled", "stopped", "reverted", "churned")
		steps["purged"] = []string{"create"}
		require.Equal(t, steps, preview.Steps)
		for name, what := range map[string]string{
			"edited": `group "app" task "main" Env.MODE`, "reverted": `group "app" task "main" Env.MODE`, "spread": "Spreads",
			"scaled": `group "app" Count 1 => 3`, "stopped": "stopped", "churned": "it is now version 8",
		} {
			if name != "stopped" {
				what += ". To keep that, give the program what `pulumi plugin run --kind resource nomad -- convert -job " + name + "@" + p.namespace + " -language hcl` prints"
			}
			require.Equal(t, "changed outside the stack: "+what, p.output(name, "drift"))
		}
		requireAll(t, preview.Output, "changed outside the stack: stopped", `Env[MODE]: "theirs" => "ours"`, "~ Spread",
			"Count: 3 => 1", "~ Stop: true => false")

		p.Up()
		for name := range steps {
			job := p.live(name)
			require.Equal(t, "ours", mainTask(job).Env["MODE"], name)
			require.True(t, !*job.Stop && *job.TaskGroups[0].Count == 1 && job.Spreads == nil, name)
		}
		p.Steady("--refresh")
	})
}

func TestFloatingValuesAreKeptAndOutsideChangesNeverBlock(t *testing.T) {
	onBothVersions(t, func(t *testing.T, p *project) {
		const scaling = "scaling {\nmin = 1\nmax = 9\n}"
		jobs := map[string]spec{
			"counts": idle("counts", "count = 1"), "auto": idle("auto", scaling), "narrowed": idle("narrowed", scaling),
			"sized": idle("sized", ""), "released": idle("released", "count = 1"), "unseen": idle("unseen", ""),
		}
		for name, job := range jobs {
			p.job(name, job)
		}
		p.set("counts", object{"preserveCounts": true})
		p.set("released", object{"preserveCounts": true})
		p.set("sized", object{"preserveResources": true})
		p.Up()

		// More versions than Nomad keeps.
		for count := range 8 {
			p.scale("auto", count+1)
		}
		p.scale("counts", 4)
		p.scale("narrowed", 8)
		p.scale("released", 4)
		p.edit("sized", func(job *api.Job) { mainTask(job).Resources.MemoryMB = new(777) })
		p.Steady("--refresh")

		p.edit("unseen", func(job *api.Job) { job.Priority = new(90) })
		for name, job := range jobs {
			if job.task = env("MODE", "next"); name == "narrowed" {
				job.group = "scaling {\nmin = 1\nmax = 5\n}"
			}
			if name != "released" {
				p.set(name, object{"jobspec": job})
			}
		}
		p.set("released", object{"preserveCounts": nil})
		p.Up()
		for id, count := range map[string]int{"counts": 4, "auto": 8, "narrowed": 5, "released": 1} {
			require.Equal(t, count, *p.live(id).TaskGroups[0].Count, id)
		}
		require.Equal(t, 777, *mainTask(p.live("sized")).Resources.MemoryMB)
		require.Equal(t, "next", mainTask(p.live("sized")).Env["MODE"])
		require.Equal(t, 50, *p.live("unseen").Priority)
	})
}
