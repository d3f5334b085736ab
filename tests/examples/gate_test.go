package examples

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/program"
)

func TestGatedPipeline(t *testing.T) {
	t.Parallel()
	s, venv := open(t, "gated-pipeline"), program.Built(t, "venv")
	s.Up()

	script := exec.CommandContext(t.Context(), filepath.Join(venv, "bin/python"), "plans.py")
	script.Dir, script.Stdin = s.Dir, strings.NewReader(s.Run("preview", "--json", "--config", "release=v2").Output)
	printed, err := script.CombinedOutput()
	require.NoError(t, err, "%s", printed)
	require.Equal(t, "worker/work: 2 destructive\n", string(printed))

	require.NoError(t, sandbox.InstallLanguageHost(filepath.Dir(s.Dir), "python"))
	require.NoError(t, os.Symlink(venv, filepath.Join(s.Dir, "policy/venv")))
	require.Contains(t, s.Fail("preview", "--policy-pack", "policy").Output, "group work would lose 2 allocations")

	require.Contains(t, s.Fail("preview", "--config", "memory=99999999").Output, "memory is exhausted")
	s.Destroy()
}
