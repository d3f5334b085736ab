package job_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

const reportJSON = `{"Job": {"ID": "report", "Type": "batch", "ParameterizedJob": {"MetaOptional": ["day"]},
  "TaskGroups": [{"Name": "app", "Tasks": [{"Name": "main", "Driver": "raw_exec", "Config": {"command": "/bin/true"}}]}]}}`

const nightly = `periodic { crons = ["0 3 1 1 *"] }`

func TestEveryKindOfJobFromCreateToDestroyThroughTheCLI(t *testing.T) {
	onBothVersions(t, func(t *testing.T, p *project) {
		proxy := p.proxy()
		web := spec{id: "web", job: quickly, group: "count = 2\nmeta { team = \"a\" }", task: env("MODE", "old")}
		p.job("web", web, waited, object{"readAllocationIds": true})
		p.job("system", spec{id: "system", kind: "system", job: quickly}, waited)
		p.job("unmanaged", spec{id: "unmanaged", job: "update {\nmax_parallel = 0\nmin_healthy_time = \"1s\"\n}"}, waited)
		p.job("batch", spec{id: "batch", kind: "batch", script: "sleep 1"}, waited)
		p.job("sysbatch", spec{id: "sysbatch", kind: "sysbatch", script: "sleep 1"}, waited)
		p.job("started", spec{id: "started", kind: "batch"}, waited, object{"waitFor": "start"})
		p.job("empty", spec{id: "empty", group: "count = 0"}, waited)
		p.job("nightly", spec{id: "nightly", kind: "batch", job: nightly}, waited, object{"purgeOnDestroy": true})
		p.job("report", reportJSON, waited)

		up := p.UpAfterPreview()
		require.Contains(t, strings.Join(up.Messages, "\n"), "app: 0/2 healthy")
		for id, status := range map[string]string{
			"system": "running", "unmanaged": "running", "started": "running", "batch": "complete", "sysbatch": "complete",
		} {
			require.Len(t, p.allocations(id, status), 1, id)
		}
		outputs := p.Resource("web").Outputs
		require.Subset(t, outputs, object{
			"name": "web", "type": "service", "namespace": p.namespace, "region": "global", "status": "running",
			"deploymentStatus": "successful", "version": 0.0, "priority": 50.0, "datacenters": []any{"*"}, "drift": "",
		})
		require.NotContains(t, outputs, "vaultToken", "what is not set takes no room in the state")
		require.ElementsMatch(t, p.allocations("web", "running"), outputs["allocationIds"])
		require.Subset(t, outputs["taskGroups"].([]any)[0], object{"name": "app", "count": 2.0, "meta": object{"team": "a"}})

		proxy.Reset()
		p.Steady()
		require.Empty(t, proxy.Requests("."), "a preview of unchanged jobs asks Nomad nothing")
		p.Steady("--refresh")
		require.Len(t, proxy.Requests("."), len(p.resources)+1, "a refresh reads each job once, and one list of allocations")

		web.task, web.group = env("MODE", "new"), "count = 3"
		p.job("web", web, waited)
		p.job("system", spec{id: "system", kind: "system", job: quickly, task: env("MODE", "new")}, waited)
		p.job("batch", spec{id: "batch", kind: "batch", script: "sleep 1", top: "# A remark.\n\n"}, waited)
		preview := p.Preview()
		require.Equal(t, updates("web", "system", "batch"), preview.Steps)
		require.Equal(t, 1, strings.Count(preview.Output, `Nomad's plan: job "web" changes`), preview.Output)
		requireAll(t, preview.Output, `~ group "app" Count: 2 => 3`, `~ group "app" task "main" Env[MODE]: "old" => "new"`,
			`group "app": 1 placed, 2 replaced (destructive)`, `group "app": 1 replaced (destructive)`, `job "batch" is unchanged`)
		require.NotRegexp(t, `(?m)^\s+- (taskGroups|modifyIndex|status|version|applied|deployment)`, preview.Output)

		before := p.allocations("system", "running")
		p.Up()
		require.Len(t, p.allocations("web", "running"), 3)
		require.NotEqual(t, outputs["deploymentId"], p.output("web", "deploymentId"))
		require.Len(t, p.allocations("system", "running"), 1)
		require.NotEqual(t, before, p.allocations("system", "running"))
		require.Equal(t, 0, p.version("batch"), "a comment makes no version")

		p.Destroy()
		require.Empty(t, p.ids())
		require.Empty(t, p.allocations("web", "running"))
		_, _, err := p.cluster.API.Jobs().Info("nightly", p.reading())
		require.ErrorContains(t, err, "job not found")
	})
}

func TestFunctionsReadJobs(t *testing.T) {
	p := start(t)
	p.register(spec{id: "b", kind: "batch", job: lines(nightly, `meta { team = "x" }`)}.hcl())
	p.register(spec{id: "a/ü", job: lines(never, `datacenters = ["z", "y"]`, "priority = 70")}.hcl())
	invoke := func(function string, arguments object) object {
		return object{"fn::invoke": object{"function": "nomad:" + function, "arguments": arguments}}
	}
	p.variables = object{
		"one":     invoke("getJob", object{"jobId": "a/ü", "namespace": p.namespace}),
		"all":     invoke("getJobs", object{"namespace": p.namespace}),
		"batches": invoke("getJobs", object{"namespace": "*", "filter": `Type == "batch" and Namespace == "` + p.namespace + `"`}),
		"parsed": invoke("getJobParser", object{
			"hcl": spec{id: "p", top: `variable "n" {}`, group: "count = var.n"}, "variables": "n = 4", "canonicalize": true,
		}),
	}
	// An ID with no namespace means the default one, whatever the provider's is.
	bare := harness.Name("bare")
	job, err := p.cluster.API.Jobs().ParseHCL(spec{id: bare, job: never}.hcl(), true)
	require.NoError(t, err)
	_, _, err = p.cluster.API.Jobs().Register(job, nil)
	require.NoError(t, err)
	p.Setenv("NOMAD_NAMESPACE", p.namespace)
	p.resources["read"] = object{"type": "nomad:Job", "get": object{"id": bare}}
	p.outputs = object{
		"one": "${one}", "all": "${all.jobs}", "batches": "${batches.jobs}", "json": "${parsed.json}", "namespace": "${read.namespace}",
	}
	p.write()
	p.Up()

	outputs := p.Outputs()
	require.Equal(t, "default", outputs["namespace"])
	require.Subset(t, outputs["one"], object{
		"id": "a/ü", "region": "global", "priority": 70.0, "datacenters": []any{"z", "y"},
		"jobModifyIndex": float64(*p.live("a/ü").JobModifyIndex),
		"constraints":    []any{object{"ltarget": "${attr.kernel.name}", "operand": "=", "rtarget": "plan9"}},
	})
	all := outputs["all"].([]any)
	require.Len(t, all, 2)
	require.Subset(t, all[0], object{"id": "a/ü", "type": "service", "periodic": false})
	require.Subset(t, all[1], object{"id": "b", "namespace": p.namespace, "periodic": true, "meta": object{"team": "x"}})
	require.Equal(t, all[1:], outputs["batches"])
	requireAll(t, outputs["json"].(string), `"Count":4`, `"Priority":`, `"Region":"global"`)

	p.variables, p.outputs = object{"one": invoke("getJob", object{"jobId": "absent"})}, object{"one": "${one}"}
	p.write()
	missing := p.Try("preview")
	require.Error(t, missing.Err)
	requireAll(t, missing.Output, `cannot read job "absent": job not found`)
}
