//go:build release

package release

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/command"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
	"github.com/puluminomad/pulumi-nomad/tests/program"
)

func TestFromANewHomeToADeployedJob(t *testing.T) {
	h := newHome(t)
	t.Run("no old name is left", func(t *testing.T) { noOldNameIsLeft(t, h) })
	t.Run("install from a git URL", func(t *testing.T) { installFromGit(t, h) })
	t.Run("release", func(t *testing.T) {
		p := newPublisher(t, h)
		for _, step := range []struct {
			name string
			run  func(*testing.T)
		}{
			{"dist stamps one version everywhere", p.dist},
			{"any problem stops everything", p.refusals},
			{"a dry run sends nothing", p.dryRun},
			{"a second run finishes a failed one", p.resume},
			{"a pre-release goes out with no stored token, and is not the latest", p.preRelease},
			{"a version is never used twice", p.conflict},
			{"install with no checkout", p.install},
		} {
			require.True(t, t.Run(step.name, step.run), "the later steps build on this one")
		}
	})
}

func noOldNameIsLeft(t *testing.T, h *home) {
	old := program.Checkout(t)
	old.Env = nil
	for _, name := range []string{old.Organization + "/pulumi-", old.PyPIName(), old.NuGetName(), old.JavaBasePackage()} {
		require.Empty(t, h.run(t, fmt.Sprintf("git grep --fixed-strings '%s' || true; git ls-files '*%[1]s*'", name)))
	}
	require.Empty(t, h.run(t, "git ls-files -z '*.go' | xargs -0 gofmt -l"))
	require.Contains(t, readFile(t, h.Path("provider/cmd", h.PluginBinary(), "schema.json")), h.PluginDownloadURL())
}

// installFromGit runs the very commands of docs/install.md.
func installFromGit(t *testing.T, h *home) {
	page := readFile(t, h.Path("docs/install.md"))
	steps := func(heading string) string {
		block := regexp.MustCompile("(?s)\n### " + heading + "\n.*?```sh\n(.*?)```").FindStringSubmatch(page)
		require.NotNil(t, block, heading)
		return block[1]
	}
	id := harness.Name("yaml")
	yaml := harness.Nomad(t).Stack(t, "resources: {job: {type: 'nomad:Job', properties: {detach: false, jobspec: %q}}}", jobspec(id))
	shell := command.In(yaml.Dir).With(yaml.Env...).With(h.shell.Env...)
	pulumiHome := bash(t, shell, `rm -r "${PULUMI_HOME:?}"/plugins/resource-*; echo "$PULUMI_HOME"`)
	bash(t, shell, steps("Plugin"))
	yaml.Up()
	requireRan(t, id)

	for _, l := range languages {
		t.Run(l.runtime, func(t *testing.T) {
			c := newConsumer(t, h, l, pulumiHome)
			require.NoError(t, os.Symlink(filepath.Join(yaml.Dir, "..", h.RepositoryName()), filepath.Join(c.Dir, "..", h.RepositoryName())))
			bash(t, c.shell, steps(l.heading))
			c.deploy(t, h.DevVersion().String())
		})
	}
}

func (p *publisher) install(t *testing.T) {
	scope, _, _ := strings.Cut(p.NPMName(), "/")
	commands := map[string]string{
		"python": "pip install --constraint $PINS/python/requirements.txt parver semver && pip install --index-url " + p.pypi + "simple/ " + p.PyPIName(),
		"nodejs": "npm install --" + scope + ":registry=" + p.npm + " " + p.NPMName(),
		"go":     "go get " + p.GoImportPath(),
	}
	var consumers []*consumer
	for _, l := range languages {
		consumers = append(consumers, newConsumer(t, p.home, l, t.TempDir()))
	}
	require.NoError(t, os.RemoveAll(p.Root))

	for i, c := range consumers {
		bash(t, c.shell, commands[c.runtime])
		c.Setenv("PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION", "false")
		c.deploy(t, p.final.Version.String())
		require.EqualValues(t, i+1, p.pluginDownloads.Load(), "the CLI downloads the plugin that %s names", c.runtime)
	}
}
