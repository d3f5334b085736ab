package guides

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

const jobByHand = `job "web" {
  group "web" {
    task "web" {
      driver = "docker"
      config { image = "busybox:1.37" }
    }
  }
}`

func TestNightlyCheckGuide(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, sandbox.AgentConfig{Role: sandbox.Server})
	r := newReader(t, c.Env()...)
	r.save("web.hcl", jobByHand)
	r.run("nomad job run -detach web.hcl")
	r.follow("guides/nightly-check.md")
	c.RequireLive(t, "/v1/job/web", `{Version: 0}`)

	require.Contains(t, r.run("pulumi plugin run --kind resource nomad -- adopt -check || echo status $?"), "status 3")
	drifted := r.run("nomad job stop -detach web\nsh nightly.sh   # fails")
	require.Contains(t, drifted, "objects that no stack manages: 0")
}
