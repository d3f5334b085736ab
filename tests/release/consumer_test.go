//go:build release

package release

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/command"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
	"github.com/puluminomad/pulumi-nomad/tests/program"
)

// language is how a user of it starts an empty project, and how its program runs.
type language struct {
	runtime, heading string
	// start leaves Pulumi's own SDK at the version that the other tests use.
	start string
}

var languages = []language{
	{"python", "Python", `python3 -m venv venv && pip install --constraint "$PINS/python/requirements.txt" pulumi`},
	{"nodejs", "Node.js", `echo {} > package.json
		npm install --save-exact "@pulumi/pulumi@$(node -p "require('$PINS/node/package.json').dependencies['@pulumi/pulumi']")"`},
	{"go", "Go", "go mod init program"},
}

// consumer is somebody's project: one program, with no SDK and no plugin yet.
type consumer struct {
	*harness.Stack
	language
	shell command.Runner
}

func newConsumer(t *testing.T, h *home, l language, pulumiHome string) *consumer {
	c := &consumer{Stack: harness.Nomad(t).Stack(t, ""), language: l}
	c.Setenv("PULUMI_HOME", pulumiHome)
	c.shell = command.In(c.Dir).With(h.shell.Env...).With("PINS="+program.Checkout(t).Path("tools"), "npm_config_audit=false",
		"PATH="+filepath.Join(c.Dir, "venv/bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	require.NoError(t, os.CopyFS(c.Dir, os.DirFS(h.Path("tests/release/testdata", l.runtime))))
	if l.runtime == "nodejs" {
		// A move leaves alone a name that the project chose itself, and the new home has the default.
		c.WriteFile("index.ts", strings.ReplaceAll(readFile(t, filepath.Join(c.Dir, "index.ts")), program.Checkout(t).NPMName(), h.NPMName()))
	}
	bash(t, c.shell, l.start)
	return c
}

// deploy runs the program, and requires that its job ran and that the plugin had the given version.
func (c *consumer) deploy(t *testing.T, version string) {
	var launch program.Launcher
	switch c.runtime {
	case "python":
		launch = program.Python(t, filepath.Join(c.Dir, "venv/bin/python"))
	case "nodejs":
		launch = program.TypeScript()
	case "go":
		bash(t, c.shell, "go build -ldflags='-s -w' -o program .")
		launch = program.Executable(filepath.Join(c.Dir, "program"))
	}
	id := harness.Name(c.runtime)
	c.Up(program.Serve(t, launch, "JOBSPEC="+jobspec(id)))
	requireRan(t, id)
	require.Contains(t, strings.ReplaceAll(c.StateText(), " ", ""), fmt.Sprintf(`"version":%q`, version))
}

func jobspec(id string) string {
	return fmt.Sprintf(`
job %q {
  type = "batch"
  group "once" {
    task "true" {
      driver = "raw_exec"
      config { command = "/usr/bin/true" }
    }
  }
}`, id)
}

func requireRan(t *testing.T, job string) {
	summary, _, err := harness.Nomad(t).API.Jobs().Summary(job, nil)
	require.NoError(t, err)
	require.Equal(t, 1, summary.Summary["once"].Complete)
}
