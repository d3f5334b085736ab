// Package adopt_test runs the adopt command, and the projects that it writes, against real clusters.
package adopt_test

import (
	"bytes"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
	"github.com/puluminomad/pulumi-nomad/tests/program"
	"github.com/puluminomad/pulumi-nomad/tests/volume/csiplugin"
)

// TestMain also serves as the CSI plugin, which saves building one.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "csi-plugin" {
		log.Fatal(csiplugin.Serve(os.Getenv("CSI_ENDPOINT"), csiplugin.Store(os.Args[2])))
	}
	harness.Main(m)
}

type object = map[string]any

// server has no client. Each test keeps to a namespace of its own there.
var server = harness.Shared(sandbox.AgentConfig{Role: sandbox.Server})

// pluginCommand has nothing in its environment but env, which must name a cluster.
func pluginCommand(t testing.TB, env []string, args ...string) *exec.Cmd {
	require.NotEmpty(t, env)
	cmd := exec.CommandContext(t.Context(), program.Built(t, "pulumi-resource-nomad"), args...)
	cmd.Dir, cmd.Env = t.TempDir(), append([]string{"HOME=" + t.TempDir()}, env...)
	return cmd
}

func command(t testing.TB, env []string, args ...string) *exec.Cmd {
	return pluginCommand(t, env, append([]string{"adopt"}, args...)...)
}

// output is what a command of the plugin has printed, and its exit status.
type output struct {
	stdout, stderr string
	status         int
}

func plugin(t testing.TB, env []string, args ...string) output {
	var stdout, stderr bytes.Buffer
	cmd := pluginCommand(t, env, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	require.NotNil(t, cmd.ProcessState, err)
	return output{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func (o output) succeeded(t testing.TB) output {
	t.Helper()
	require.Zero(t, o.status, o.stdout+o.stderr)
	return o
}

func (o output) failed(t testing.TB, message string) {
	t.Helper()
	require.Contains(t, o.stderr, message)
	require.Contains(t, []int{1, 2}, o.status, o.stderr)
	require.Empty(t, o.stdout)
}

// project is what the command has written and printed.
type project struct {
	dir, summary, progress string
	files                  map[string]string
}

func adopt(t testing.TB, env []string, language string, flags ...string) project {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := command(t, env, append([]string{"-language", language, "-out", "infra"}, flags...)...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	require.NoError(t, cmd.Run(), &stderr)
	dir := filepath.Join(cmd.Dir, "infra")
	return project{dir, stdout.String(), stderr.String(), filesIn(t, dir)}
}

func filesIn(t testing.TB, dir string) map[string]string {
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(content)
		return err
	}))
	return files
}
