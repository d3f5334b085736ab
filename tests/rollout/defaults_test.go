package rollout

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// unset returns the job as a resource that has only the given options.
func (j job) unset(namespace string, properties ...string) string {
	return strings.Replace(j.in(namespace, properties...), "detach: false, ", "", 1)
}

func TestTheProvidersSettingsAreDefaultsAndRollNoJob(t *testing.T) {
	t.Parallel()
	c := harness.Nomad(t)
	ns := c.Namespace(t)
	// Under Nomad's default deadlines, only failFast ends this deployment within the test's time.
	web := job{id: "web", kind: "service", script: serve, group: once, top: update("auto_revert = true")}
	broken := job{id: "broken", kind: "batch", script: "exit 1", group: final}
	s := c.Stack(t, program(web.unset(ns), broken.unset(ns)))
	s.Up()
	assert.Equal(t, true, s.Resource("web").Outputs["detach"])
	harness.Eventually(t, "the job is stable", func() bool { return c.Get(t, "/v1/job/web?namespace="+ns)["Stable"] == true })

	s.Configure("detach", false)
	s.Configure("failFast", true)
	s.Configure("failPreviewOn", []string{"destructive"})
	s.Steady()

	web.script, broken.script = "exit 3", "exit 4"
	s.Program(program(web.unset(ns), broken.unset(ns, "detach: true")))
	assert.Contains(t, s.Fail("preview").Output, `failPreviewOn stops the preview of job "web"`)
	s.Program(program(web.unset(ns, "failPreviewOn: []"), broken.unset(ns, "detach: true", "failPreviewOn: []")))
	s.Fail("up", "--skip-preview=false", "--continue-on-error")
	assert.Empty(t, s.Resource("broken").InitErrors)
	assert.Regexp(t, `(?s)has failed for good, and failFast is on, so deployment \w+ was failed.*exited with code 3.*`+
		`Nomad reverted the job to version 0`, errorOf(t, s, "web"))
	c.RequireLive(t, "/v1/job/web?namespace="+ns, `{Version: 2}`)

	s.Configure("failPreviewOn", []string{"typo"})
	require.Contains(t, s.Fail("preview").Output, "the provider's failPreviewOn takes only")
}

func TestTheProvidersDetachHoldsForTheRunsLaunchedUnderIt(t *testing.T) {
	t.Parallel()
	c := harness.Nomad(t)
	ns := c.Namespace(t)
	parent := job{id: "report", kind: "batch", script: "exit 5", top: "parameterized {}", group: final}.unset(ns)
	run := func(name, more string) string {
		return fmt.Sprintf("  %s:\n    type: nomad:JobDispatch\n    properties: {namespace: %s, jobId: '${report.id}', triggers: {for: %[1]s}, %[3]s}\n",
			name, ns, more)
	}
	s := c.Stack(t, program(parent, run("earlier", "")))
	s.Up()
	s.Configure("detach", false)
	s.Steady()

	s.Program(program(parent, run("earlier", ""), run("own", "detach: true"), run("later", "")))
	s.Fail("up", "--continue-on-error")
	assert.Contains(t, errorOf(t, s, "later"), "exited with code 5")
	s.Refresh()
	assert.Equal(t, map[string][]string{"later": {"update"}}, s.Preview().Steps)
}
