package histories_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/pulumi/pulumi/pkg/v3/resource/deploy"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// standIn takes the CLI's place as a plugin's parent. The engine tells a provider nothing of --replace, so
// the plugin reads its parent's command line, and runs its parent's program with "stack export". That program
// is a shell named pulumi, in a folder with a script named stack.
type standIn struct {
	shell, folder string
	replace       []resource.URN
}

func copyShell(t testing.TB) string {
	program, err := os.ReadFile("/bin/sh")
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "pulumi")
	require.NoError(t, os.WriteFile(path, program, 0o700))
	return path
}

func (w *world) standIn(replace []resource.URN, state *deploy.Snapshot) *standIn {
	var resources []map[string]any
	for _, r := range state.Resources {
		resources = append(resources, map[string]any{
			"urn": r.URN, "type": r.Type, "id": r.ID, "delete": r.Delete, "provider": r.Provider, "outputs": r.Outputs.MapRepl(nil, reveal),
		})
	}
	exported, err := json.Marshal(map[string]any{"version": 3, "deployment": map[string]any{"resources": resources}})
	assert.NoError(w.t, err)
	folder := w.t.TempDir()
	assert.NoError(w.t, os.WriteFile(filepath.Join(folder, "stack"), []byte("cat <<'END'\n"+string(exported)+"\nEND\n"), 0o600))
	return &standIn{w.shell, folder, replace}
}

func (s *standIn) parentOf(plugin *exec.Cmd) *exec.Cmd {
	// With a second command, the shell stays the parent.
	parent := exec.Command(s.shell, "-c", `"$0" "$1"; exit`, plugin.Path, plugin.Args[1])
	for _, urn := range s.replace {
		parent.Args = append(parent.Args, "--replace", string(urn))
	}
	parent.Dir = s.folder
	return parent
}
