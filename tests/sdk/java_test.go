//go:build java

package sdk

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/command"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
	"github.com/puluminomad/pulumi-nomad/tests/program"
)

func TestJavaAcceptsTheExamples(t *testing.T) {
	t.Parallel()
	sources := programs(t, "java", "src/main/java/*/App.java")
	path := filepath.Join(program.Built(t, "sdk-java"), "target/classes") + string(os.PathListSeparator) + read(t, "bin/sdk-java/classpath")
	args := []string{"-proc:none", "-encoding", "UTF-8", "--release", "17", "-cp", path, "-d", t.TempDir()}
	for name, code := range sources {
		sources[name] = strings.NewReplacer("class App", "class "+name, "App::", name+"::").Replace(code)
		args = append(args, name+".java")
	}
	output, err := command.In(writeAll(t, sources, ".java")).Command(t.Context(), "javac", args...).CombinedOutput()
	require.NoError(t, err, "%s", output)
}

func TestJavaGetsTheTrueSizeOfALargeVolumeFromItsExactOutput(t *testing.T) {
	t.Parallel()
	cluster := harness.Nomad(t)
	nodes, _, err := cluster.API.Nodes().List(nil)
	require.NoError(t, err)
	s := program.Open(t, cluster, program.Checkout(t).Path("examples/first-job-java"))
	s.WriteFile("src/main/java/myproject/App.java", read(t, "tests/sdk/testdata/sizes-java/App.java"))
	s.Up("--config", "node="+nodes[0].ID, "--config", "path="+t.TempDir())
	require.Equal(t, map[string]any{"integer": "2147483647", "exactGiB": "10"}, s.Outputs())
}
