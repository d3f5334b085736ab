//go:build release

// Package release proves the release with real local servers. It moves a copy of the checkout to an
// organization that nobody has, so that nothing can come from a cache or a public registry.
package release

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/command"
	"github.com/puluminomad/pulumi-nomad/internal/project"
	"github.com/puluminomad/pulumi-nomad/internal/worktree"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
	"github.com/puluminomad/pulumi-nomad/tests/program"
)

func TestMain(m *testing.M) { harness.Main(m) }

// home is a checkout under another organization, whose repository URL leads to a local remote.
type home struct {
	*project.Project
	remote string
	// shell runs commands in the checkout.
	shell command.Runner
}

func newHome(t *testing.T) *home {
	// The caller's own destinations, credentials and make variables stay out of it.
	for _, name := range append(project.Settings(), "MAKEFLAGS", "VERSION", "PLATFORMS", "DRY_RUN", "TWINE_PASSWORD", "NODE_AUTH_TOKEN", "GITHUB_ACTIONS") {
		t.Setenv(string(name), "")
	}
	root := filepath.Join(t.TempDir(), "checkout")
	require.NoError(t, worktree.Snapshot(t.Context(), program.Checkout(t).Root, root))
	old := program.Checkout(t)
	writeFile(t, filepath.Join(root, project.File), fmt.Sprintf("provider: %s\norganization: %s\nmajor-version: %d\nlanguages: [%s]\n",
		old.Provider, harness.Name("acme"), old.MajorVersion, strings.Join(old.Languages, ", ")))
	p, err := project.LoadFrom(root)
	require.NoError(t, err)

	h := &home{Project: p, remote: filepath.Join(t.TempDir(), "remote.git")}
	h.shell = command.In(root).With("GIT_CONFIG_COUNT=1", "GIT_ALLOW_PROTOCOL=file",
		"GIT_CONFIG_KEY_0=url.file://"+h.remote+".insteadOf", "GIT_CONFIG_VALUE_0="+p.RepositoryURL(),
		"GOPRIVATE=github.com/"+p.Organization)
	t.Cleanup(func() { h.forgetGoModule(t) })

	h.run(t, "make rehome")
	require.NoError(t, worktree.Commit(t.Context(), root, "Move"))
	h.run(t, "git init --bare --initial-branch=main "+h.remote+" && git remote add origin "+p.RepositoryURL()+" && git push origin main")
	return h
}

func (h *home) run(t *testing.T, script string) string {
	t.Helper()
	return bash(t, h.shell, script)
}

// version is a version of the project's major, such as 3.1.0 for "1.0".
func (h *home) version(t *testing.T, rest string) project.Version {
	v, err := h.ParseVersion(fmt.Sprint(h.MajorVersion, ".", rest))
	require.NoError(t, err)
	return v
}

// forgetGoModule takes the test's module out of Go's cache, which it shares to save compiling Pulumi again.
func (h *home) forgetGoModule(t *testing.T) {
	err := command.In(os.TempDir()).With("organization="+h.Organization).Run(context.Background(), "bash", "-ec", `
		cd "$(go env GOMODCACHE)"
		chmod -R u+w "github.com/$organization" || true
		rm -rf "github.com/$organization" "cache/download/github.com/$organization"
		for info in $(grep -ls "/$organization/" cache/vcs/*.info); do rm -rf "${info%.info}"*; done`)
	require.NoError(t, err)
}

func bash(t *testing.T, shell command.Runner, script string) string {
	t.Helper()
	output, err := shell.Output(t.Context(), "bash", "-ec", script)
	require.NoError(t, err, script)
	return output
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
}
