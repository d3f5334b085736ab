package connect_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestAPreviewWaitsOnceForAClusterThatNeverAnswers(t *testing.T) {
	t.Parallel()
	proxy := server(t).Proxy(t)
	proxy.Inject("", harness.Always, harness.Hang)
	const jobs = 5
	program := "resources:\n"
	for i := range jobs {
		program += fmt.Sprintf(`  j%d: {type: "nomad:Job", properties: {jobspec: 'job "j%[1]d" {}'}}`+"\n", i)
	}
	s := server(t).Stack(t, program)
	s.Setenv("NOMAD_ADDR", proxy.Address)
	s.Configure("requestTimeout", "500ms")
	result := s.Preview("--parallel", "1")
	require.Len(t, result.Steps, jobs)
	require.Equal(t, jobs, strings.Count(strings.Join(result.Messages, "\n"), "was not checked"), result.Output)
	require.LessOrEqual(t, len(proxy.Requests("")), 2, "the first request, and the ping")
}

func TestARestartingServerIsWaitedFor(t *testing.T) {
	t.Parallel()
	c := server(t)
	proxy := c.Proxy(t)
	proxy.Inject("PUT /v1/namespace", 1, func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		nomad.ServeHTTP(w, r)
		proxy.Inject("", 5, harness.Reply(http.StatusForbidden, "Permission denied"))
	})
	s := c.Stack(t, `resources: {team: {type: "nomad:Namespace"}}`)
	s.Setenv("NOMAD_ADDR", proxy.Address)
	require.Contains(t, s.Up().Output, "while a server restarts")
	requireNamespaces(t, c, s, 1)
}
