package rollout

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func templateOf(text string) string {
	return fmt.Sprintf("template {\ndata = %q\ndestination = \"secrets/env\"\n}", text)
}

const waitsForTheDatabase = `task "wait-db" {
  driver = "raw_exec"
  lifecycle { hook = "prestart" }
  config {
    command = "/bin/sh"
    args    = ["-c", "echo no ans''wer >&2; exec sleep 3600"]
  }
  resources {
    cpu    = 10
    memory = 16
  }
}`

func TestAStuckTaskIsNamedInTheStatusLineAWarningAndTheError(t *testing.T) {
	t.Parallel()
	c := harness.Nomad(t)
	ns := c.Namespace(t)
	slow := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-r.Context().Done():
		case <-t.Context().Done():
		}
	}))
	t.Cleanup(slow.Close)
	const lacks = `task "main" waits for what is missing, or what it may not read: the variable "nomad/jobs" for the template "secrets/env"`
	reads := templateOf(`{{ with nomadVar "nomad/jobs" }}{{ .key }}{{ end }}`)
	cases := []struct {
		job
		// event shows that Nomad knows of the cause.
		event, cause string
	}{
		{job{id: "service", kind: "service", task: reads}, "Missing", lacks},
		{job{id: "batch", kind: "batch", task: reads}, "Missing", lacks},
		{job{id: "prestart", kind: "service", group: waitsForTheDatabase}, "Started", `task "wait-db" is a prestart task that has not ended`},
		{
			job{id: "artifact", kind: "service", task: fmt.Sprintf("artifact { source = \"%s/app?signature=hush\" }", slow.URL)},
			"Downloading", `task "main" is downloading its artifacts: ` + slow.URL + "/app?…",
		},
		{job{id: "typo", kind: "service", task: templateOf("{{ shout }}")}, "Template failed", `task "main" failed: Template failed: the template "secrets/env"`},
	}
	var detached, awaited []string
	for _, stuck := range cases {
		stuck.script = serve
		detached = append(detached, stuck.unset(ns))
		awaited = append(awaited, stuck.in(ns)+"    options: {customTimeouts: {update: 8s}}\n")
	}
	s := c.Stack(t, program(detached...))
	s.Up()
	for _, stuck := range cases {
		harness.Eventually(t, stuck.id+" is stuck", func() bool {
			allocations, _, err := c.API.Jobs().Allocations(stuck.id, false, &api.QueryOptions{Namespace: ns})
			require.NoError(t, err)
			text, _ := json.Marshal(allocations)
			return strings.Contains(string(text), `"Type":"`+stuck.event) || strings.Contains(string(text), `"DisplayMessage":"`+stuck.event)
		})
	}

	s.Program(program(awaited...))
	shown := strings.Join(s.Fail("up", "--continue-on-error", "--parallel=10").Messages, "\n")
	const link = `\n\s+http://\S+/ui/allocations/`
	for _, stuck := range cases {
		cause := `group "app" ` + regexp.QuoteMeta(stuck.cause)
		assert.Regexp(t, `app: 0/1 \w+; `+cause, shown)
		assert.Regexp(t, `(?m)^`+cause+`.*(\n  .*)*`+link, shown)
		assert.Regexp(t, `(?s)timed out.*`+cause+`.*`+link, errorOf(t, s, stuck.id))
	}
	assert.Contains(t, shown, "stderr of group \"app\" task \"wait-db\":\n  no answer")
	assert.NotContains(t, shown, "hush")
}

func TestOutputIsWithheldWhereAVariableCannotBeHidden(t *testing.T) {
	t.Parallel()
	c := harness.Nomad(t)
	ns := c.Namespace(t)
	c.Put(t, "/v1/var/nomad/jobs?namespace="+ns, "Items: {key: hush}")
	leaky := func(id, top string) job {
		reads := templateOf(`{{ with nomadVar "nomad/jobs" }}{{ .key }}{{ end }}`)
		return job{id: id, kind: "batch", script: "echo " + id + " has $(cat secrets/env) >&2; exit 1", top: top, group: final, task: reads}
	}
	dispatch := fmt.Sprintf("  run:\n    type: nomad:JobDispatch\n"+
		"    properties: {namespace: %s, jobId: '${parent.id}', detach: false, showTaskOutput: true}\n", ns)
	s := c.Stack(t, program(
		leaky("quiet", "").in(ns), leaky("loud", "").in(ns, "showTaskOutput: true"), leaky("parent", "parameterized {}").in(ns), dispatch,
	))
	s.Setenv("NOMAD_TOKEN", c.TokenFor(t, fmt.Sprintf(`namespace %q {
  capabilities = ["submit-job", "read-job", "dispatch-job", "read-logs"]
}`, ns)))
	up := s.Fail("up", "--continue-on-error")

	assert.NotContains(t, up.Output, "quiet has hush")
	assert.Contains(t, up.Output, `is withheld, as task "main" reads the variable "nomad/jobs", which the provider could not read`)
	assert.Contains(t, up.Output, "loud has hush")
	assert.Contains(t, up.Output, "parent has hush")
	assert.NotContains(t, s.StateText(), "hush")

	command := regexp.MustCompile("see `nomad (.*)`, or set showTaskOutput").FindStringSubmatch(up.Output)
	require.NotNil(t, command, up.Output)
	log, err := c.CLI(t, strings.Fields(command[1])...)
	require.NoError(t, err, log)
	assert.Contains(t, log, "quiet has hush")
}
