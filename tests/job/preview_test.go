package job_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestPreviewOfNewJobsThroughTheCLI(t *testing.T) {
	p := start(t)
	p.job("fits", spec{id: "fits", group: "count = 2"})
	p.job("picky", spec{id: "picky", job: never})
	p.job("greedy", spec{id: "greedy", task: "resources { memory = 99999999 }"})
	p.job("dated", spec{id: "dated", kind: "batch", job: `periodic { cron = "0 3 1 1 *" }`})
	p.declare("space", "Namespace", object{"name": harness.Name("later")})
	p.job("tenant", spec{id: "tenant", job: never}, object{"namespace": "${space.name}"})
	p.job("byVar", spec{id: "byVar", top: `variable "v" {}`, job: lines(never, "meta { v = var.v }")},
		vars(object{"v": "${picky.modifyIndex}"}))
	p.job("byText", spec{id: "byText${picky.modifyIndex}", job: `datacenters = ["none"]`}.hcl())

	preview := p.Preview()
	require.Len(t, preview.Steps, len(p.resources))
	requireAll(t, preview.Output,
		"Nomad's plan: job \"fits\" is new\n  group \"app\": 2 placed",
		`group "app" cannot be placed: constraint "${attr.kernel.name} = plan9" rules out 1 node`,
		`group "app" cannot be placed: memory is exhausted on 1 node`,
		"Nomad warns: cron is deprecated", "nonexistent namespace", "depends on values that the update will produce")
	require.Empty(t, p.ids(), "a preview registers nothing")

	p.Setenv("NOMAD_TOKEN", p.cluster.TokenFor(t, `namespace "*" { policy = "read" }`))
	requireAll(t, p.Preview().Output, "the token lacks submit-job")

	p.job("tenant", `job "tenant" {}`, object{"namespace": "${space.name}"})
	p.Setenv("NOMAD_TOKEN", p.cluster.Token)
	requireAll(t, p.Fail("preview").Output, "Missing job task groups")
}

func TestPreviewWhileTheClusterIsDown(t *testing.T) {
	p := start(t)
	proxy := p.proxy()
	p.job("app", spec{id: "app", job: never})
	p.job("same", spec{id: "same", job: never})
	p.Up()

	p.job("app", spec{id: "renamed", job: never})
	p.job("new", spec{id: "new", job: never})
	proxy.Inject(".", harness.Always, harness.ResetConnection)
	preview := p.Preview()
	require.Equal(t, map[string][]string{"app": {"update"}, "new": {"create"}}, preview.Steps)
	requireAll(t, preview.Output, "warning: The job was not checked")

	// The cluster comes back after the engine has settled on an update.
	p.remove("new")
	up := p.Start("up")
	up.AwaitOutput("app updating")
	proxy.Reset()
	requireAll(t, up.Wait().Output, "has to be replaced")
	require.ElementsMatch(t, []string{"app", "same"}, p.ids())
	p.Up()
	require.ElementsMatch(t, []string{"renamed", "same"}, p.ids())
}
