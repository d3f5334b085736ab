package adopt_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
	"github.com/puluminomad/pulumi-nomad/tests/program"
)

// importsAll runs a project's first update, which must import everything and write nothing.
func importsAll(t *testing.T, c *harness.Cluster, p project) *program.Stack {
	before := indexes(t, c)
	proxy := c.Proxy(t)
	s := program.Open(t, c, p.dir)
	s.Setenv("NOMAD_ADDR", proxy.Address)
	steps := s.Up().Steps
	for _, r := range s.State() {
		assert.Equal(t, "import", steps[r.Name()][0], r.Name())
		// Only a job can be written in another form than its import gives.
		if r.Inputs["spec"] == nil && r.Inputs["preserveCounts"] != true {
			assert.Len(t, steps[r.Name()], 1, r.Name())
		}
	}
	requireOnlyReads(t, proxy)
	require.Equal(t, before, indexes(t, c))
	s.Steady("--refresh")
	return s
}

func requireOnlyReads(t *testing.T, proxy *harness.Proxy) {
	t.Helper()
	require.NotEmpty(t, proxy.Requests("^GET"))
	require.Equal(t, proxy.Requests(`^(PUT|POST) /v1/(jobs/parse|job/.+/plan)$`), proxy.Requests("^(PUT|POST|DELETE)"))
}

func importsTheSample(t *testing.T, language string, flags ...string) {
	p := adopt(t, sample(t).Env(), language, flags...)
	s := importsAll(t, sample(t), p)
	var names []string
	for _, r := range s.State() {
		names = append(names, r.Name())
	}
	require.ElementsMatch(t, sampleResources, names)
	p.files["the state"], p.files["the output"] = s.StateText(), p.summary+p.progress
	for name, text := range p.files {
		require.NotContains(t, text, "secret-of-", name)
		require.NotContains(t, text, sample(t).Token, name)
	}
}

func TestTheFirstUpdateImportsEverythingAndChangesNothing(t *testing.T) {
	t.Parallel()
	for language, flags := range map[string][]string{"yaml": {"-typed"}, "python": nil, "typescript": nil, "go": nil} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			importsTheSample(t, language, flags...)
		})
	}
}

var (
	importsOn      = regexp.MustCompile(`(?i)(importing = )true`)
	commandForYAML = regexp.MustCompile(`(?m)^    sed .*`)
)

// withoutImports opens a project on another cluster, after the one edit that its README asks for, and with more
// edits, as pairs of old and new text.
func withoutImports(t *testing.T, c *harness.Cluster, p project, edits ...string) *program.Stack {
	for name, text := range p.files {
		if !strings.HasPrefix(name, "jobs/") {
			text = importsOn.ReplaceAllStringFunc(text, strings.NewReplacer("true", "false", "True", "False").Replace)
			require.NoError(t, os.WriteFile(filepath.Join(p.dir, name), []byte(strings.NewReplacer(edits...).Replace(text)), 0o600))
		}
	}
	if line := commandForYAML.FindString(p.files["README.md"]); line != "" {
		cmd := exec.Command("sh", "-c", line)
		cmd.Dir = p.dir
		require.NoError(t, cmd.Run())
	}
	s := program.Open(t, c, p.dir)
	// No node takes the jobs.
	s.Configure("detach", true)
	return s
}

func requireEqualObjects(t *testing.T, want, got *harness.Cluster) {
	t.Helper()
	original, rebuilt := contents(t, want), contents(t, got)
	require.Len(t, rebuilt, len(original))
	for name := range original {
		assert.Equal(t, original[name], rebuilt[name], name)
	}
}

func rebuildsTheSample(t *testing.T, language string, flags ...string) {
	from, to := sample(t), harness.Start(t, sandbox.AgentConfig{})
	empty := slices.Sorted(maps.Keys(snapshot(t, to)))
	// A path that was registered as a volume is one node's.
	s := withoutImports(t, to, adopt(t, from.Env(), language, append(flags, "-protect=false")...), from.NodeID(t), to.NodeID(t))
	items := `{"password": "` + itemSecret + `"}`
	s.Run("config", "set-all", "--secret", "appDbVariableItems="+items, "--secret", "shopNomadJobsWebVariableItems="+items,
		"--secret", "ssoAuthClientSecret="+clientSecret)
	s.Up()
	requireEqualObjects(t, from, to)
	require.NotContains(t, s.StateText(), "secret-of-")

	// Nomad refuses to delete a namespace or a pool that is in use, and a volume needs its plugin to go.
	s.Destroy()
	require.Equal(t, empty, slices.Sorted(maps.Keys(snapshot(t, to))))
}

func TestWithoutImportsTheProgramRebuildsTheClusterAndDestroysIt(t *testing.T) {
	t.Parallel()
	for language, flags := range map[string][]string{"yaml": nil, "python": {"-typed"}} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			rebuildsTheSample(t, language, flags...)
		})
	}
}

func TestWhatOthersScaleOrRotateStaysTheirs(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, sandbox.AgentConfig{Role: sandbox.Server})
	c.Put(t, "/v1/namespace", "{Name: shop}")
	c.Put(t, "/v1/node/pools", "{Name: gpu}")
	c.Put(t, "/v1/var/app", "{Items: {password: first}}")
	addScaledJobs(t, c)
	s := program.Open(t, c, adopt(t, c.Env(), "yaml").dir)
	s.Up()

	scale(t, c, "shop", "web", "app", 7)
	scale(t, c, "default", "mesh", "api", 5)
	c.Put(t, "/v1/var/app", "{Items: {password: second}}")
	before := indexes(t, c)
	require.Empty(t, s.Up("--refresh").Steps)
	require.Equal(t, before, indexes(t, c))
}
