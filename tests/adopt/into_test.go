package adopt_test

import (
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
	"github.com/puluminomad/pulumi-nomad/tests/program"
)

var includeLine = regexp.MustCompile(`Add this line to the program in (.+):\n\n    (.+)\n`)

// include does what the command's summary asks for.
func include(t *testing.T, language, summary string) {
	found := includeLine.FindStringSubmatch(summary)
	require.NotNil(t, found, summary)
	text, err := os.ReadFile(found[1])
	require.NoError(t, err)
	at := len(text)
	if before := map[string]string{"go": "return nil", "java": "resources(ctx);"}[language]; before != "" {
		at = strings.LastIndex(string(text), before)
	}
	require.NoError(t, os.WriteFile(found[1], slices.Insert(text, at, []byte(found[2]+"\n")...), 0o600))
}

// requireLinesKept requires that lines have at most been added.
func requireLinesKept(t *testing.T, before, after string) {
	for line := range strings.Lines(before) {
		var found bool
		_, after, found = strings.Cut(after, line)
		require.True(t, found, line)
	}
}

func addsTwice(t *testing.T, language string) {
	c := server(t)
	namespace := c.Namespace(t)
	runWithCLI(t, c, namespace, harness.JobFile{Text: small("web", "")})
	s := program.Open(t, c, adopt(t, c.Env(), language, "-namespace", namespace).dir)
	if language == "yaml" {
		s.WriteFile("Pulumi.yaml", "# Ours.\n"+filesIn(t, s.Dir)["Pulumi.yaml"]+"\n# The end.\noutputs: {a:   b}\n")
	}
	s.Up()
	flags := []string{"adopt", "-namespace", namespace, "-except", export(t, s.Stack)}
	addTheRest := func() string { return plugin(t, c.Env(), append(flags, "-into", s.Dir)...).succeeded(t).stdout }

	// Both jobs would get the name and the file of the first. The export is old by the second.
	for _, id := range []string{"web_", "web-"} {
		runWithCLI(t, c, namespace, harness.JobFile{Text: small(id, "")})
		c.Put(t, "/v1/var/nomad/jobs/"+id+"?namespace="+namespace, "{Items: {password: "+itemSecret+"}}")
		before := filesIn(t, s.Dir)
		summary := addTheRest()
		after := filesIn(t, s.Dir)
		require.Contains(t, summary, "    1 variable\n    1 job\n")
		if language == "yaml" {
			requireLinesKept(t, before["Pulumi.yaml"], after["Pulumi.yaml"])
			delete(before, "Pulumi.yaml")
		} else {
			include(t, language, summary)
		}
		maps.DeleteFunc(after, func(name, text string) bool { return before[name] == text })
		require.Len(t, after, 2, "a job file and a source file")
		for name, text := range after {
			require.NotContains(t, before, name)
			require.NotContains(t, text, itemSecret)
		}
	}
	require.Contains(t, addTheRest(), "Nothing is left to add")

	if language == "go" {
		program.Go(t, s.Dir, "build", "-ldflags=-s -w", "-o", "program", ".")
	}
	steps := s.Up().Steps
	require.Equal(t, slices.Repeat([][]string{{"import"}}, 4), slices.Collect(maps.Values(steps)), steps)
	s.Steady("--refresh")
	for _, id := range []string{"web", "web_", "web-"} {
		c.RequireLive(t, "/v1/job/"+id+"?namespace="+namespace, "{Version: 0}")
	}
}

func TestWhatIsLeftIsAddedToAProjectTwice(t *testing.T) {
	t.Parallel()
	for _, language := range []string{"yaml", "python", "typescript", "go"} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			addsTwice(t, language)
		})
	}
}

func TestAFailureLeavesTheProjectAsItWas(t *testing.T) {
	t.Parallel()
	c := sample(t)
	broken := c.Proxy(t)
	broken.Inject("GET /v1/job/web$", harness.Always, harness.Reply(http.StatusInternalServerError, "disk on fire"))
	const inYAML = "name: p\nruntime: yaml\n"
	for want, run := range map[string]struct {
		env, flags []string
		files      map[string]string
	}{
		"has no Pulumi.yaml":           {c.Env(), nil, map[string]string{}},
		`its runtime is "bun"`:         {c.Env(), nil, map[string]string{"Pulumi.yaml": "runtime: bun"}},
		"no python program starts in":  {c.Env(), nil, map[string]string{"Pulumi.yaml": "runtime: python"}},
		"is in yaml; leave -language":  {c.Env(), []string{"-language", "go"}, map[string]string{"Pulumi.yaml": inYAML}},
		"job files go into the folder": {c.Env(), nil, map[string]string{"Pulumi.yaml": inYAML, "jobs": "a file"}},
		"without changing the rest":    {c.Env(), nil, map[string]string{"Pulumi.yaml": inYAML + "resources:\n  - a list\n"}},
		"cannot read the job":          {through(c, broken), nil, map[string]string{"Pulumi.yaml": inYAML}},
	} {
		dir := t.TempDir()
		for name, text := range run.files {
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
		}
		plugin(t, run.env, append([]string{"adopt", "-into", dir, "-kind", "job", "-prefix", "web"}, run.flags...)...).failed(t, want)
		require.Equal(t, run.files, filesIn(t, dir), want)
		require.NoDirExists(t, filepath.Join(dir, "jobs"))
	}
}
