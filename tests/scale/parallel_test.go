// Package scale tests what only shows with many resources, providers or results.
package scale

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

const parallelResources = `
  file#:
    type: nomad:Job
    properties:
      namespace: ${apps.name}
      detach: false
      hcl2: {vars: {release: RELEASE}}
      jobspec: |
        variable "release" {}
        job "file#" {
          type = "batch"
          meta { release = var.release }
          group "g" {
            task "t" {
              driver = "raw_exec"
              config { command = "/bin/true" }
            }
          }
        }
  typed#:
    type: nomad:Job
    properties:
      namespace: ${apps.name}
      spec:
        id: typed#
        meta: {release: RELEASE}
        groups: [{name: g, count: 0, tasks: [{name: t, driver: raw_exec, config: {command: /bin/true}}]}]
  variable#:
    type: nomad:Variable
    properties:
      namespace: ${apps.name}
      path: app/#
      items: {release: {fn::secret: RELEASE}}
`

// `make test_race` runs this with a plugin that has the race detector.
func TestAParallelUpdate(t *testing.T) {
	t.Parallel()
	const each = 4
	cluster, namespace, reports := harness.Nomad(t), harness.Name("parallel"), t.TempDir()
	s := cluster.Stack(t, "")
	s.Setenv("GORACE", "log_path="+filepath.Join(reports, "race"))
	for _, step := range []struct{ release, operation string }{{"first", "create"}, {"second", "update"}} {
		program := "resources:\n  apps:\n    type: nomad:Namespace\n    properties: {name: " + namespace + "}"
		for i := range each {
			program += strings.NewReplacer("#", fmt.Sprint(i), "RELEASE", step.release).Replace(parallelResources)
		}
		s.Program(program)
		steps := s.Up("--parallel", "32", "--refresh").Steps
		delete(steps, "apps")
		require.Len(t, steps, 3*each)
		for name, operations := range steps {
			require.Equal(t, []string{step.operation}, operations, name)
		}
	}
	s.Destroy()
	races, err := filepath.Glob(filepath.Join(reports, "*"))
	require.NoError(t, err)
	for _, path := range races {
		report, _ := os.ReadFile(path)
		t.Errorf("%s", report)
	}
}
