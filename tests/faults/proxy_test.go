package faults_test

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// The faults in this file are injected by a proxy in front of a real server.

var server = harness.Shared(sandbox.AgentConfig{Role: sandbox.Server})

const oneNamespace = `resources: {team: {type: "nomad:Namespace", properties: {name: %s, description: %s}}}`

func behindProxy(t *testing.T) (*harness.Stack, *harness.Proxy, string) {
	c, name := server(t), harness.Name("team")
	proxy := c.Proxy(t)
	s := c.Stack(t, oneNamespace, name, "first")
	s.Setenv("NOMAD_ADDR", proxy.Address)
	return s, proxy, name
}

func description(t *testing.T, name string) string {
	namespace, _, err := server(t).API.Namespaces().Info(name, nil)
	require.NoError(t, err)
	return namespace.Description
}

var passingFaults = []harness.Fault{
	harness.Reply(http.StatusTooManyRequests, "Your IP is issuing too many concurrent connections"),
	harness.Reply(http.StatusInternalServerError, "rpc error: No cluster leader"),
	harness.Reply(http.StatusBadGateway, "<html>no backend</html>"),
	harness.ResetConnection,
	harness.LoseReply,
}

func TestPassingFaultsAreRetried(t *testing.T) {
	t.Parallel()
	s, proxy, name := behindProxy(t)
	for _, fault := range passingFaults {
		for _, method := range []string{"GET", "PUT", "DELETE"} {
			proxy.Inject("^"+method+" /v1/namespace", 1, fault)
		}
	}
	assert.Contains(t, s.Up().Output, "retrying for up to 30s")
	assert.Equal(t, "first", description(t, name))
	s.Destroy()
	_, _, err := server(t).API.Namespaces().Info(name, nil)
	assert.ErrorContains(t, err, "not found")
}

func TestRetriesAndRequestsAreBounded(t *testing.T) {
	t.Parallel()
	s, proxy, _ := behindProxy(t)
	s.Configure("retryTimeout", "500ms")
	proxy.Inject("", harness.Always, passingFaults[1])
	assert.Contains(t, s.Fail("up").Output, "No cluster leader (retried for 500ms, the retryTimeout setting)")

	proxy.Reset()
	proxy.Inject("", harness.Always, harness.Hang)
	s.Configure("requestTimeout", "300ms")
	assert.Contains(t, s.Fail("up").Output, "no answer within 300ms")

	s.Configure("requestTimeout", "1h")
	s.Program(`resources: {team: {type: "nomad:Namespace", options: {customTimeouts: {create: 1s}}}}`)
	assert.Contains(t, s.Fail("up").Output, "timed out")
}

func TestAClusterThatIsStillStartingIsWaitedFor(t *testing.T) {
	t.Parallel()
	first := harness.Start(t, sandbox.AgentConfig{Role: sandbox.Server, Servers: 2})
	s := first.Stack(t, `outputs: {all: {fn::invoke: {function: "nomad:getNamespaces", arguments: {}, return: namespaces}}}`)
	s.Configure("retryTimeout", "3m")
	up := s.Start("up")
	up.AwaitOutput("No cluster leader")
	harness.Start(t, sandbox.AgentConfig{Role: sandbox.Server, Servers: 2, Join: []*sandbox.Agent{first.Agent}})
	result := up.Wait()
	require.NoError(t, result.Err, result.Output)
	assert.Contains(t, s.Outputs(), "all")
}

func TestOnlyARealNotFoundDropsAResource(t *testing.T) {
	t.Parallel()
	s, proxy, name := behindProxy(t)
	s.Up()
	for _, fault := range []harness.Fault{
		harness.Reply(http.StatusNotFound, "404 page not found"),
		harness.Reply(http.StatusForbidden, "Permission denied"),
		harness.Reply(http.StatusInternalServerError, "backend 404 not found"),
		harness.Reply(http.StatusOK, "<html>Sign in</html>"),
	} {
		proxy.Reset()
		proxy.Inject("", harness.Always, fault)
		s.Fail("refresh")
		s.Fail("destroy")
		require.Len(t, s.State(), 1)
	}

	proxy.Reset()
	_, err := server(t).API.Namespaces().Delete(name, nil)
	require.NoError(t, err)
	assert.Equal(t, []string{"create"}, s.Up("--refresh").Steps["team"])
	assert.Equal(t, "first", description(t, name))
}

func TestARedirectIsAnErrorAndIsNotFollowed(t *testing.T) {
	t.Parallel()
	s, proxy, name := behindProxy(t)
	s.Up()
	var visits atomic.Int32
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { visits.Add(1) }))
	t.Cleanup(elsewhere.Close)
	s.Program(oneNamespace, name, "second")
	for _, status := range []int{http.StatusMovedPermanently, http.StatusTemporaryRedirect} {
		proxy.Inject("^PUT", 1, func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
			http.Redirect(w, r, elsewhere.URL+r.URL.Path, status)
		})
		assert.Contains(t, s.Fail("up").Output, "redirected PUT /v1/namespace to "+elsewhere.URL)
	}
	assert.Zero(t, visits.Load())
	assert.Equal(t, "first", s.Resource("team").Outputs["description"])
}

func TestCtrlCEndsAHangingRequestAndRecordsTheObject(t *testing.T) {
	t.Parallel()
	s, proxy, name := behindProxy(t)
	s.Configure("requestTimeout", "1h")
	proxy.Inject("^PUT /v1/namespace", 1, func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		proxy.Inject("^GET", harness.Always, harness.Hang)
		nomad.ServeHTTP(w, r)
	})
	up := s.Start("up")
	harness.Eventually(t, "the namespace is read back", func() bool { return len(proxy.Requests("^GET /v1/namespace/")) == 2 })
	up.Interrupt()
	assert.Contains(t, up.Wait().Output, "interrupted")
	assert.Equal(t, name, s.Resource("team").ID)
}
