package adopt_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

const fileProgram = `resources:
  web: {type: "nomad:Job", properties: {namespace: %s, jobspec: {"fn::readFile": web.hcl}}}`

func TestAHotFixIsPulledIntoTheProgramWithoutANewVersion(t *testing.T) {
	t.Parallel()
	c := server(t)
	namespace := c.Namespace(t)
	live := func(language string) output {
		return plugin(t, c.Env(), "convert", "-job", "web@"+namespace, "-language", language).succeeded(t)
	}
	s := c.Stack(t, fileProgram, namespace)
	s.WriteFile("web.hcl", small("web", ""))
	s.Up()
	pullIn := func(edit func()) {
		t.Helper()
		before := c.Get(t, "/v1/job/web?namespace="+namespace)["JobModifyIndex"]
		s.Refresh()
		require.NotEmpty(t, s.Resource("web").Outputs["drift"])
		edit()
		s.Up()
		s.Steady("--refresh")
		require.Empty(t, s.Resource("web").Outputs["drift"])
		require.Equal(t, before, c.Get(t, "/v1/job/web?namespace="+namespace)["JobModifyIndex"])
	}

	fixed := "# At night.\n" + small("web", "priority = 60")
	runWithCLI(t, c, namespace, harness.JobFile{Text: fixed})
	require.Equal(t, fixed, live("hcl").stdout)
	pullIn(func() { s.WriteFile("web.hcl", fixed) })

	runWithCLI(t, c, namespace, harness.JobFile{
		Text: "variable \"tag\" {}\nvariable \"level\" { default = 1 }\n" + small("web", "priority = var.level\n  meta { tag = var.tag }"),
		Vars: map[string]string{"tag": `"${x}`, "level": "61"},
	})
	withVariables := live("hcl")
	require.Contains(t, withVariables.stdout, `variable "level" { default = 61 }`)
	require.Contains(t, withVariables.stderr, "values for level, tag, which are now the defaults")
	pullIn(func() { s.WriteFile("web.hcl", withVariables.stdout) })

	// Nomad keeps the old source for a job that comes without one.
	throughAPI := func(priority int) {
		hcl := strings.Replace(testdata(t, "mesh.nomad.hcl"), `job "mesh"`, `job "web"`, 1)
		runWithoutSource(t, c, hcl, func(job *api.Job) { job.Namespace, job.Priority = &namespace, &priority })
	}
	throughAPI(62)
	tidy := live("hcl").stdout
	require.Regexp(t, `(?s)^job "web" \{.*priority += 62.*sidecar_service`, tidy)
	require.NotRegexp(t, `kill_timeout|reschedule|connect-proxy|variable`, tidy)
	pullIn(func() { s.WriteFile("web.hcl", tidy) })

	throughAPI(63)
	require.Contains(t, live("python").stdout, `"priority": 63`)
	pullIn(func() {
		text := strings.Replace(live("yaml").stdout, "name: web", "name: "+harness.ProjectName, 1)
		require.NoError(t, os.WriteFile(filepath.Join(s.Dir, "Pulumi.yaml"), []byte(text), 0o600))
	})

	for want, args := range map[string][]string{
		`has no job "web"; outside the namespace default, write ID@NAMESPACE`: {"-job", "web", "-language", "hcl"},
		"takes no file":       {"-job", "web", "-language", "hcl", "web.hcl"},
		"or with -job to hcl": {"-language", "hcl", "web.hcl"},
	} {
		plugin(t, c.Env(), append([]string{"convert"}, args...)...).failed(t, want)
	}
}
