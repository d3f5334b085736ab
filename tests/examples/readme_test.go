//go:build services

package examples

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
	"github.com/puluminomad/pulumi-nomad/tests/program"
)

func TestReadmeProgram(t *testing.T) {
	t.Parallel()
	readme, err := os.ReadFile(program.Checkout(t).Path("README.md"))
	require.NoError(t, err)
	code := regexp.MustCompile("(?s)```python\n(.*?)```").FindSubmatch(readme)
	require.NotNil(t, code)
	dir := t.TempDir()
	// No registry can be reached from the tests' Docker.
	source := strings.ReplaceAll(string(code[1]), "busybox:1.37", sandbox.Image)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "__main__.py"), []byte(source), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "Pulumi.yaml"), []byte("name: readme\nruntime: python\n"), 0o600))

	// The agent is the test's own, as the job's name is a common one.
	cluster := harness.Start(t, sandbox.AgentConfig{Docker: harness.Production(t).Docker})
	s := program.Open(t, cluster, dir)
	s.Up()
	cluster.RequireLive(t, "/v1/job/web/summary", `Summary: {web: {Running: 2}}`)

	finding := regexp.MustCompile("(?s)```text\n(.*?)\n```").FindSubmatch(readme)
	require.NotNil(t, finding)
	misspelt := strings.Replace(source, `"image"`, `"imgae"`, 1)
	require.NoError(t, os.WriteFile(filepath.Join(s.Dir, "__main__.py"), []byte(misspelt), 0o600))
	require.Contains(t, s.Preview().Output, string(finding[1]))
	s.Destroy()
}
