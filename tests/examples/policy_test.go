package examples

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
	"github.com/puluminomad/pulumi-nomad/tests/program"
)

func TestJobPolicy(t *testing.T) {
	t.Parallel()
	// With no client, no image is pulled.
	cluster := harness.Start(t, sandbox.AgentConfig{Role: sandbox.Server})
	s := program.Open(t, cluster, program.Checkout(t).Path("examples", "job-policy"))
	require.NoError(t, sandbox.InstallLanguageHost(filepath.Dir(s.Dir), "python"))
	require.NoError(t, os.Symlink(program.Built(t, "venv"), filepath.Join(s.Dir, "policy/venv")))
	edit := func(file string, pairs ...string) {
		text, err := os.ReadFile(filepath.Join(s.Dir, file))
		require.NoError(t, err)
		s.WriteFile(file, strings.NewReplacer(pairs...).Replace(string(text)))
	}
	refusesAll := func(output, fault string) {
		t.Helper()
		for _, job := range []string{"sessions", "queue", "cache"} {
			require.Contains(t, output, "task "+job+"/redis "+fault)
		}
	}
	s.UpAfterPreview("--policy-pack", "policy")
	require.NotContains(t, s.StateText(), "plannedJob")

	// The image is a secret, which a policy judges all the same.
	edit("Pulumi.yaml", "${image}", `{fn::secret: "127.0.0.1:5000/private-name"}`)
	refused := s.Fail("preview", "--policy-pack", "policy", "--config", "memory=4096")
	refusesAll(refused.Output, "needs an image tag other than latest")
	refusesAll(refused.Output, "may use more than 1024 MB")
	require.NotContains(t, refused.Output, "private-name")
	require.NotContains(t, refused.Output, "uses raw_exec")

	for _, file := range []string{"sessions.nomad.hcl", "cache/templates/cache.nomad.tpl"} {
		edit(file, `"docker"`, `"raw_exec"`, "image =", "command =")
	}
	edit("Pulumi.yaml", "docker:\n                  image:", "rawExec:\n                  command:", "\nresources:\n", `
resources:
  later:
    type: nomad:Job
    properties:
      spec: {id: later, meta: {after: "${queue.modifyIndex}"}}
`)
	refused = s.Fail("preview", "--policy-pack", "policy")
	refusesAll(refused.Output, "uses raw_exec")
	require.Contains(t, refused.Output, "the job cannot be judged yet")
}
