package adopt_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

const statusUnmanaged = 3

// export returns the path of a new export of the stack.
func export(t *testing.T, s *harness.Stack, flags ...string) string {
	path := filepath.Join(t.TempDir(), "stack.json")
	s.Run(append([]string{"stack", "export", "--file", path}, flags...)...)
	return path
}

func check(t *testing.T, env []string, flags ...string) output {
	return plugin(t, env, append([]string{"adopt", "-check"}, flags...)...)
}

// teamProgram has a namespace of a given name, and in it a variable, a job and a job whose source is secret.
func teamProgram(name string) string {
	return fmt.Sprintf(`resources:
  team: {type: "nomad:Namespace", properties: {name: %s}}
  settings: {type: "nomad:Variable", properties: {namespace: "${team.name}", path: app, items: {a: b}}}
  web: {type: "nomad:Job", properties: {namespace: "${team.name}", jobspec: %q}}
  hidden: {type: "nomad:Job", properties: {namespace: "${team.name}", jobspec: {"fn::secret": %q}}}
`, name, small("web", ""), small("hidden", ""))
}

func TestACheckListsWhatNoStackManages(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, sandbox.AgentConfig{Role: sandbox.Server})
	var except []string
	for _, program := range []string{"plugin-format-1", "plugin-format-2"} {
		s := c.Stack(t, teamProgram(program))
		s.UsePlugin(program)
		s.Up()
		except = append(except, "-except", export(t, s))
	}
	s := c.Stack(t, teamProgram("team")+`  site: {type: "nomad:Pack", properties: {path: site}}`)
	s.WriteFile("site/metadata.hcl", "app {\n  url = \"\"\n}\npack {\n  name = \"site\"\n  version = \"1.0.0\"\n}\n")
	s.WriteFile("site/variables.hcl", "")
	s.WriteFile("site/templates/site.nomad.tpl", small("site", ""))
	s.Up()
	require.True(t, c.Has(t, "/v1/job/site"))
	current := export(t, s)
	except = slices.Clip(append(except, "-except", current))

	proxy := c.Proxy(t)
	clean := check(t, through(c, proxy), except...).succeeded(t)
	require.Empty(t, clean.stdout)
	require.NotContains(t, clean.stderr, "warning")

	runWithCLI(t, c, "default", harness.JobFile{Text: small("web", "")})
	c.Put(t, "/v1/var/by-hand?namespace=team", "{Items: {a: b}}")
	left := check(t, through(c, proxy), except...)
	require.Equal(t, statusUnmanaged, left.status, left.stderr)
	require.Equal(t, "variable by-hand@team\njob web@default\n", left.stdout)
	require.Empty(t, proxy.Requests(`^(PUT|POST|DELETE)|^GET /v1/(job|var|namespace)/`), "it reads lists only")
	require.JSONEq(t,
		`{"unmanaged": [{"kind": "job", "name": "web", "namespace": "default", "type": "nomad:index/job:Job", "id": "web@default"}], "warnings": []}`,
		check(t, c.Env(), append(except, "-json", "-kind", "job")...).stdout)
	check(t, c.Env(), append(except, "-prefix", "hid")...).succeeded(t)
	check(t, c.Env(), "-namespace", "team", "-kind", "job", "-except", export(t, s, "--show-secrets")).succeeded(t)
	require.Equal(t, []string{"team-by-hand-variable", "web-job"}, adopt(t, c.Env(), "yaml", except...).names(t))

	// A token that sees nothing must not make the check pass.
	check(t, append(c.Env(), "NOMAD_TOKEN="), except...).failed(t, "so nothing was checked")

	other := server(t)
	other.Put(t, "/v1/namespace", "{Name: team}")
	runWithCLI(t, other, "team", harness.JobFile{Text: small("web", "")})
	foreign := check(t, other.Env(), "-namespace", "team", "-except", current)
	require.Equal(t, "namespace team\njob web@team\n", foreign.stdout)
	require.Contains(t, foreign.stderr, "warning: the stack test/dev in "+current+" is of another cluster or region, so it excludes nothing")

	notAnExport := filepath.Join(t.TempDir(), "outputs.json")
	require.NoError(t, os.WriteFile(notAnExport, []byte("{}"), 0o600))
	check(t, c.Env(), "-except", notAnExport).failed(t, "is no stack export")
}

func TestAStackOfAnotherRegionExcludesNothing(t *testing.T) {
	t.Parallel()
	config := sandbox.AgentConfig{Role: sandbox.Server, Unbootstrapped: true, WithoutACLs: true, Region: "us"}
	us := harness.Start(t, config)
	config.Region, config.Join = "eu", []*sandbox.Agent{us.Agent}
	eu := harness.Start(t, config)
	harness.Eventually(t, "the regions know each other", func() bool {
		regions, _ := us.API.Regions().List()
		return len(regions) == 2
	})
	s := eu.Stack(t, `resources:
  settings: {type: "nomad:Variable", properties: {path: app, items: {a: b}}}
  web: {type: "nomad:Job", properties: {jobspec: %q}}`, small("web", ""))
	s.Up()
	runWithCLI(t, us, "default", harness.JobFile{Text: small("web", "")})
	us.Put(t, "/v1/var/app", "{Items: {a: b}}")

	path := export(t, s)
	inUS := check(t, us.Env(), "-except", path)
	require.Equal(t, "variable app@default\njob web@default\n", inUS.stdout)
	require.Contains(t, inUS.stderr, "is of another cluster or region")
	check(t, append(us.Env(), "NOMAD_REGION=eu"), "-except", path).succeeded(t)
}
