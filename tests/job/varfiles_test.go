package job_test

import (
	"os/exec"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

const jobWithVariables = `
variable "image" {}
variable "tier" {}
variable "zones" { type = list(string) }
variable "owner" { default = "nobody" }
job "web" {
  meta { values = "${var.image} ${var.tier} ${join(",", var.zones)}" }
  name = var.owner
  group "app" {
    count = 0
    task "main" {
      driver = "raw_exec"
      config { command = "/bin/true" }
    }
  }
}
`

func TestVarFilesDeployTheirEditsAndLeaveAJobThatStartsAndImports(t *testing.T) {
	t.Parallel()
	cluster := harness.Nomad(t)
	namespace := cluster.Namespace(t)
	s := cluster.Stack(t, `
resources:
  web:
    type: nomad:Job
    properties:
      namespace: %s
      jobspec: {fn::readFile: web.hcl}
      hcl2: {varFiles: [base.hcl, conf/production.json], vars: {tier: given}}
`, namespace)
	s.Setenv("NOMAD_VAR_owner", "ann")
	s.WriteFile("web.hcl", jobWithVariables)
	s.WriteFile("base.hcl", "\uFEFFimage = \"base\"\r\ntier = \"base\"\r\nzones = [\"a\", \"b\"]\r\n")
	s.WriteFile("conf/production.json", `{"image": "one"}`)
	live := func() *api.Job {
		job, _, err := cluster.API.Jobs().Info("web", &api.QueryOptions{Namespace: namespace})
		require.NoError(t, err)
		return job
	}
	s.Up()
	require.Equal(t, "one given a,b", live().Meta["values"])
	s.Steady()

	s.WriteFile("conf/production.json", `{"image": "two"}`)
	require.Equal(t, map[string][]string{"web": {"update"}}, s.Up().Steps)
	require.Equal(t, "two given a,b", live().Meta["values"])

	require.Equal(t, "nobody", *live().Name, "the environment is not read by default")

	imported := cluster.Stack(t, "")
	imported.Import(harness.Import{Type: "nomad:index/job:Job", Name: "web", ID: "web@" + namespace})
	require.Subset(t, imported.Resource("web").Inputs["hcl2"].(map[string]any)["vars"],
		map[string]any{"image": "two", "tier": "given", "zones": `["a", "b"]`})

	// The environment alone makes a change.
	s.Program(`resources:
  web: {type: "nomad:Job", properties: {namespace: %s, jobspec: {fn::readFile: web.hcl}, hcl2: {varsFromEnv: true}}}`, namespace)
	s.Env = append(s.Env, "NOMAD_VAR_image=two", "NOMAD_VAR_tier=given", `NOMAD_VAR_zones=["a", "b"]`)
	s.Up()
	s.Steady()
	s.Setenv("NOMAD_VAR_owner", "bob")
	s.Up()
	require.Equal(t, "bob", *live().Name)

	nomad, err := sandbox.Bin("nomad")
	require.NoError(t, err)
	for _, verb := range []string{"stop", "start"} {
		cmd := exec.CommandContext(t.Context(), nomad, "job", verb, "-detach", "-namespace", namespace, "web")
		cmd.Env = append(sandbox.Environ(), cluster.Env()...)
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", output)
		require.Equal(t, verb == "stop", *live().Stop)
	}
}
