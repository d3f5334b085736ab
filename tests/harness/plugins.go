package harness

import (
	"os"
	"path/filepath"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
)

// CurrentPlugin is the program that a stack starts with.
const CurrentPlugin = "pulumi-resource-nomad"

// UsePlugin makes later commands run another program of bin/ as the plugin.
func (s *Stack) UsePlugin(program string) {
	s.t.Helper()
	path, err := sandbox.Bin(program)
	require.NoError(s.t, err)
	installed, err := filepath.Glob(filepath.Join(s.root, "home", "plugins", "resource-*", CurrentPlugin))
	require.NoError(s.t, err)
	require.Len(s.t, installed, 1)
	require.NoError(s.t, os.Remove(installed[0]))
	require.NoError(s.t, os.Symlink(path, installed[0]))
}
