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

// command is the plugin's adopt command, with nothing in its environment but env, which must name a cluster.
func command(t testing.TB, env []string, args ...string) *exec.Cmd {
	require.NotEmpty(t, env)
	cmd := exec.Command(program.Built(t, "pulumi-resource-nomad"), append([]string{"adopt"}, args...)...)
	cmd.Dir, cmd.Env = t.TempDir(), append([]string{"HOME=" + t.TempDir()}, env...)
	return cmd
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
