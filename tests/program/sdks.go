package program

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/mod/modfile"

	"github.com/puluminomad/pulumi-nomad/internal/command"
	"github.com/puluminomad/pulumi-nomad/internal/project"
	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
)

// Checkout returns the repository that the test runs in.
func Checkout(t testing.TB) *project.Project {
	t.Helper()
	p, err := project.Load()
	require.NoError(t, err)
	return p
}

// Built returns the path of something that make leaves in bin/.
func Built(t testing.TB, name string) string {
	t.Helper()
	path, err := sandbox.Bin(name)
	require.NoError(t, err)
	return path
}

// PythonEnv lets Python and mypy find this checkout's SDK as they would an installed one.
func PythonEnv(t testing.TB) []string {
	return []string{"PYTHONPATH=" + Checkout(t).Path("sdk/python")}
}

// LinkNodeModules gives dir a node_modules with the pinned packages and this checkout's SDK.
func LinkNodeModules(t testing.TB, dir string) {
	t.Helper()
	links := map[string]string{Checkout(t).NPMName(): Built(t, "sdk-nodejs")}
	for _, name := range []string{"@pulumi/pulumi", "@types/node", "typescript"} {
		links[name] = filepath.Join(Built(t, "node_modules"), name)
	}
	for name, target := range links {
		link := filepath.Join(dir, "node_modules", name)
		require.NoError(t, os.MkdirAll(filepath.Dir(link), 0o700))
		require.NoError(t, os.Symlink(target, link))
	}
}

// Go runs a go command in dir, which it first makes a module that has this checkout's SDK and that
// SDK's versions of all else. That is what `go mod tidy` would choose, and needs no network.
func Go(t testing.TB, dir string, args ...string) {
	t.Helper()
	p := Checkout(t)
	text, err := os.ReadFile(p.Path("sdk/go.mod"))
	require.NoError(t, err)
	module, err := modfile.Parse("go.mod", text, nil)
	require.NoError(t, err)
	require.NoError(t, module.AddModuleStmt("program"))
	require.NoError(t, module.AddRequire(p.SDKModule(), "v"+strings.TrimSuffix(p.DevVersion().String(), "+dev")))
	require.NoError(t, module.AddReplace(p.SDKModule(), "", p.Path("sdk"), ""))
	text, err = module.Format()
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "go.mod"), text, 0o600))

	sums, err := os.ReadFile(p.Path("sdk/go.sum"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "go.sum"), sums, 0o600))
	require.NoError(t, command.In(dir).With("GOWORK=off", "CGO_ENABLED=0").Run(t.Context(), "go", args...))
}
