package job_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

const jobToken = "nomad:index/job:Job"

// submit registers a job with its source, as `nomad job run` does.
func (p *project) submit(hcl, variables string, submission api.JobSubmission) {
	p.t.Helper()
	job, err := p.cluster.API.Jobs().ParseHCLOpts(&api.JobsParseRequest{JobHCL: hcl, Variables: variables})
	require.NoError(p.t, err)
	if submission.Source = hcl; submission.Format == "json" {
		text, err := json.Marshal(object{"Job": job})
		require.NoError(p.t, err)
		submission.Source = string(text)
	}
	_, _, err = p.cluster.API.Jobs().RegisterOpts(job, &api.RegisterOptions{Submission: &submission}, p.writing())
	require.NoError(p.t, err)
}

func TestImportInEveryForm(t *testing.T) {
	onBothVersions(t, func(t *testing.T, p *project) {
		asHCL := api.JobSubmission{Format: "hcl2"}
		plain := spec{id: "hcl", job: lines(never, "meta { nonce = uuidv4() }")}.hcl()
		p.submit(plain, "", asHCL)
		p.submit(spec{
			id: "vars", top: "variable \"n\" { type = number }\nvariable \"zones\" { type = list(string) }",
			job: lines(never, "datacenters = var.zones"), group: "count = var.n",
		}.hcl(), "n = 2\nzones = [\"a\"]",
			api.JobSubmission{Format: "hcl2", VariableFlags: map[string]string{"n": "2"}, Variables: `zones = ["a"]`})
		p.submit(spec{id: "json", job: never}.hcl(), "", api.JobSubmission{Format: "json"})
		p.register(spec{id: "bare@sign", kind: "batch", job: nightly, group: "count = 0"}.hcl())
		p.submit(spec{id: "stale", job: never}.hcl(), "", asHCL)
		p.edit("stale", func(job *api.Job) { job.Priority = new(77) })

		var imports []harness.Import
		for _, id := range p.ids() {
			imports = append(imports, harness.Import{Type: jobToken, Name: strings.Split(id, "@")[0], ID: id + "@" + p.namespace})
		}
		requireAll(t, p.Import(imports...).Output, "imported as JSON")
		require.Equal(t, plain, p.Resource("hcl").Inputs["jobspec"])
		require.Subset(t, p.Resource("vars").Inputs["hcl2"].(object)["vars"], object{"n": "2", "zones": `["a"]`})
		require.Contains(t, p.Resource("stale").Inputs["jobspec"], `"Priority": 77`)
		require.Equal(t, "bare@sign", p.Resource("bare").ID)
		p.Steady()
		p.Steady("--refresh")
		p.Destroy()
		require.Empty(t, p.ids())
	})
}

// newOutputs are those that pulumi-nomad 2.6.1 did not store.
var newOutputs = []string{
	"__instance", "__settled", "__pulumi_raw_state_delta", "applied", "drift", "triggers", "canaries", "waitFor", "runOnce",
	"preserveResources", "storeSource", "keepChildren", "consulToken", "vaultToken",
}

// rewriteState edits the stored outputs of each job, by its name.
func (p *project) rewriteState(edit func(name string, inputs, outputs object)) {
	var file struct{ Checkpoint struct{ Latest object } }
	require.NoError(p.t, json.Unmarshal([]byte(p.StateText()), &file))
	for _, entry := range file.Checkpoint.Latest["resources"].([]any) {
		if resource := entry.(object); resource["type"] == jobToken {
			edit(resource["id"].(string), resource["inputs"].(object), resource["outputs"].(object))
		}
	}
	text, err := json.Marshal(object{"version": 3, "deployment": file.Checkpoint.Latest})
	require.NoError(p.t, err)
	p.Run("stack", "import", "--file", p.WriteFile("state.json", string(text)))
}

func TestStateFromPulumiNomadOpensWithNoChanges(t *testing.T) {
	p := start(t)
	home := `namespace = "` + p.namespace + `"`
	declare := func(id, job string, more object) {
		p.declare(id, "Job", object{"jobspec": spec{id: id, job: lines(home, never, job)}})
		p.set(id, more)
	}
	p.WriteFile("note", "one")
	declare("recent", "", nil)
	declare("older", "", object{"hcl2": object{"allowFs": false}})
	declare("drifting", "", nil)
	declare("files", `meta { note = file("note") }`, object{"hcl2": object{"allowFs": true}})
	p.Up()
	p.rewriteState(func(name string, inputs, outputs object) {
		for _, key := range newOutputs {
			delete(outputs, key)
		}
		outputs["deploymentId"], outputs["deploymentStatus"] = nil, nil
		if name != "older" {
			return
		}
		for _, key := range []string{
			"allAtOnce", "constraints", "createIndex", "parentId", "periodicConfigs", "priority", "stable", "status",
			"statusDescription", "stop", "submitTime", "updateStrategies", "version", "preserveCounts", "rerunIfDead",
		} {
			delete(outputs, key)
		}
		outputs["hcl1"], outputs["hcl2"] = false, object{"enabled": true, "allowFs": false}
		inputs["hcl1"] = false
	})
	p.Steady()

	p.edit("drifting", func(job *api.Job) { job.Priority = new(77) })
	p.WriteFile("note", "two")
	p.Refresh()
	require.Contains(t, p.output("drifting", "drift"), "changed outside the stack: Priority. To keep that")
	require.Equal(t, updates("drifting", "files"), p.Up().Steps)
	require.Equal(t, "two", p.live("files").Meta["note"])
	require.Equal(t, 50, *p.live("drifting").Priority)
}
