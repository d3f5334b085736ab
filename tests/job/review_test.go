package job_test

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

const undone = "  <- undoes an outside change"

// planData returns the plans that a command has printed as JSON, by job.
func planData(t *testing.T, result harness.Result) object {
	plans := object{}
	for line := range strings.Lines(result.Output) {
		if _, text, isPlan := strings.Cut(line, "nomad-plan: "); isPlan {
			var plan object
			require.NoError(t, json.NewDecoder(strings.NewReader(text)).Decode(&plan))
			plans[plan["job"].(string)] = plan
		}
	}
	return plans
}

func TestAReviewerSeesAllThatChangesAndWhatIsUndone(t *testing.T) {
	p := start(t)
	conf := func(timeout, allow string) string {
		text := "timeout " + timeout + ";\n"
		for i := range 20 {
			text += fmt.Sprintf("# setting %d\n", i)
		}
		return text + "allow " + allow + ";\n"
	}
	proxy := func(text, script string) spec {
		job := idle("proxy", "")
		job.script = script
		job.task = lines("resources { memory = 32 }", "template {", `destination = "local/nginx.conf"`, "data = "+strconv.Quote(text), "}")
		return job
	}
	typed := func(release, password string) object {
		return object{"id": "typed", "datacenters": []string{"none"}, "groups": []object{{"name": "app", "tasks": []object{{
			"name": "main", "rawExec": object{"command": "true", "args": []any{"-key", secret(password), release}},
			"env": object{"RELEASE": release, "PASSWORD": secret(password)},
		}}}}}
	}
	p.job("proxy", proxy(conf("30s", "office"), "exec sleep 120"))
	p.job("churned", idle("churned", ""))
	p.job("purged", idle("purged", ""))
	p.declare("typed", "Job", object{"namespace": p.namespace, "spec": typed("v1", "first-password")})
	harness.RequireHolds(t, planData(t, p.UpAfterPreview()), `{proxy: {region: global, drift: []}}`)
	require.Nil(t, p.output("proxy", "plannedJob"))

	p.edit("proxy", func(job *api.Job) {
		mainTask(job).Resources.MemoryMB = new(256)
		*mainTask(job).Templates[0].EmbeddedTmpl = strings.Replace(conf("30s", "office"), "# setting 10\n", "# setting 10\ndeny crawler;\n", 1)
	})
	p.edit("typed", func(job *api.Job) { mainTask(job).Env["PASSWORD"] = "rotated-by-hand" })
	// These are more versions than Nomad keeps.
	for i := range 8 {
		p.edit("churned", func(job *api.Job) { mainTask(job).Env["MODE"] = strconv.Itoa(i) })
	}
	p.purge("purged")

	p.job("proxy", proxy(conf("60s", "everybody"), "setup && exec sleep 120"))
	p.job("churned", idle("churned", "count = 2"))
	p.job("purged", idle("purged", "count = 2"))
	p.set("typed", object{"spec": typed("v2", "second-password")})
	preview := p.Preview()
	requireAll(t, strings.Join(preview.Messages, "\n")+"\n",
		`task "main" Template[local/nginx.conf].EmbeddedTmpl:`+undone, "+ timeout 60s;\n", "+ allow everybody;\n", "- deny crawler;"+undone,
		`["-c","setup && exec sleep 120"]`+"\n", "MemoryMB: 256 => 32"+undone,
		"`pulumi plugin run --kind resource nomad -- convert -job proxy@"+p.namespace+" -language hcl`",
		`Env[MODE]: "7" => "ours"`+undone, "Count: 1 => 2\n",
		`job "purged" was deleted outside the stack`,
		`Env[RELEASE]: "v1" => "v2"`+"\n", "Env[PASSWORD]: [secret] => [secret]"+undone, `["-key",[secret],"v1"] => ["-key",[secret],"v2"]`)
	requireNone(t, preview.Output, "-password", "rotated-by-hand")
	harness.RequireHolds(t, planData(t, preview), `{churned: {region: global, drift: ['group "app" task "main" Env[MODE]']}}`)

	require.True(t, harness.IsSecret(preview.Outputs["typed"]["plannedJob"]))
	var planned object
	require.NoError(t, json.Unmarshal([]byte(preview.Outputs["churned"]["plannedJob"].(string)), &planned))
	harness.RequireHolds(t, planned, `{Region: global, Namespace: `+p.namespace+`, TaskGroups: [{Count: 2, Tasks: [{Resources: {MemoryMB: 300}}]}]}`)

	p.set("proxy", object{"failPreviewOn": []string{"drift"}})
	requireAll(t, p.Fail("preview").Output, `failPreviewOn stops the preview of job "proxy": the update undoes an outside change`)

	// The program takes up the hot-fix, and keeps its own edits.
	fixed := proxy(strings.Replace(conf("60s", "everybody"), "# setting 10\n", "# setting 10\ndeny crawler;\n", 1), "exec sleep 120")
	fixed.task = strings.Replace(fixed.task, "32", "256", 1)
	p.set("proxy", object{"jobspec": fixed})
	harness.RequireHolds(t, planData(t, p.UpAfterPreview()), `{proxy: {drift: []}}`)
	requireNone(t, p.StateText(), "plannedJob")
	p.Steady("--refresh")
}
