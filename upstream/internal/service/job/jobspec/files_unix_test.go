//go:build unix

package jobspec

import (
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDevicesAndPipesAreRefused(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600))
	for _, call := range []string{`file("pipe")`, `try(filebase64("pipe"), "")`, `file("/dev/zero")`} {
		_, err := Prepare(pool, Source{Text: inEnv(call), AllowFS: true, BaseDir: dir})
		require.ErrorContains(t, err, "A device, pipe or socket cannot be read")
	}
}
