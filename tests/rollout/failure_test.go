package rollout

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// checked returns a service whose health check asks endpoint.
func checked(id string, endpoint *httptest.Server) job {
	return job{
		id: id, kind: "service", script: serve, top: update("healthy_deadline = \"12s\"\nprogress_deadline = \"13s\""),
		group: final + fmt.Sprintf(`network {
  port "http" { static = %d }
}
service {
  name     = "shop"
  provider = "nomad"
  port     = "http"
  check {
    name     = "ready"
    type     = "http"
    path     = "/"
    interval = "1s"
    timeout  = "1s"
  }
}`, endpoint.Listener.Addr().(*net.TCPAddr).Port),
	}
}

func TestWhatTasksAndChecksPrintIsShownWithoutSecretsAndNeverStored(t *testing.T) {
	t.Parallel()
	c := harness.Nomad(t)
	ns := c.Namespace(t)
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "the cache is cold, says hush-0", http.StatusServiceUnavailable)
	}))
	t.Cleanup(endpoint.Close)
	unready := checked("unready", endpoint)
	// The quotes keep what the tasks print from standing in the program, and so in the state.
	talker := job{id: "talker", kind: "batch", script: "echo no such ta''ble; exit 1", group: final}
	leaky := job{id: "leaky", kind: "batch", script: "echo cannot log'' in: $ALL >&2; exit 1", group: final}
	var reads string
	for i, path := range []string{"nomad/jobs", "nomad/jobs/leaky", "nomad/jobs/leaky/app", "nomad/jobs/leaky/app/main"} {
		// They are not the stack's, so only Nomad can tell the provider of them.
		c.Put(t, "/v1/var/"+path+"?namespace="+ns, fmt.Sprintf("Items: {key: hush-%d}", i))
		reads += fmt.Sprintf(`{{ with nomadVar %q }}{{ .key }}{{ end }},`, path)
	}
	leaky.task = fmt.Sprintf("template {\ndata = %q\ndestination = \"secrets/env\"\nenv = true\n}", "ALL="+reads)

	proxy := c.Proxy(t)
	s := c.Stack(t, program(unready.in(ns), talker.in(ns), leaky.in(ns)))
	s.Setenv("NOMAD_ADDR", proxy.Address)
	s.Setenv("NOMAD_TOKEN", c.TokenFor(t, fmt.Sprintf(`namespace %q {
  capabilities = ["submit-job", "read-job", "read-logs"]
  variables {
    path "nomad/jobs*" { capabilities = ["read"] }
  }
}`, ns)))
	up := s.Fail("up", "--continue-on-error")
	shown := strings.Join(up.Messages, "\n")

	const failing = `group "app" service "shop" check "ready" is failing with HTTP status 503`
	assert.Contains(t, shown, "app: 0/1 healthy; "+failing+": the cache is cold, says [secret]")
	assert.Contains(t, shown, failing+"; its last output:\n  the cache is cold")
	assert.Contains(t, errorOf(t, s, "unready"), failing)
	assert.Contains(t, shown, "stdout of group \"app\" task \"main\":\n  no such table")
	assert.Contains(t, shown, "stderr of group \"app\" task \"main\":\n  cannot log in: [secret],[secret],[secret],[secret],")
	assert.Regexp(t, proxy.Address+`/ui/allocations/[0-9a-f-]{36}\b`, errorOf(t, s, "talker"))
	assert.NotContains(t, up.Output, "hush")
	assert.NotRegexp(t, "hush|cache is cold|no such table|cannot log in", s.StateText())

	proxy.Reset()
	s.Configure("hideTaskOutput", true)
	up = s.Fail("up", "--continue-on-error")
	assert.NotRegexp(t, "cache is cold|no such table|cannot log in", up.Output)
	assert.Contains(t, errorOf(t, s, "talker"), "exited with code 1")
	assert.Empty(t, proxy.Requests("/logs/"))
}

// No Nomad at hand has max_run_duration, multiregion jobs or a Consul, and its nodes have our clock. So the
// replies are rewritten to what such clusters say.
func TestVerdictsOnRewrittenReplies(t *testing.T) {
	t.Parallel()
	c := harness.Nomad(t)
	ns := c.Namespace(t)
	proxy := c.Proxy(t)
	proxy.Inject("GET /v1/job/overrun/allocations", harness.Always, rewriteEach(func(allocation map[string]any) {
		if allocation["ClientStatus"] == "complete" {
			allocation["ClientDescription"] = "allocation exceeded max_run_duration"
		}
	}))
	var unblocked atomic.Bool
	proxy.Inject("GET /v1/job/regional/deployments", harness.Always, rewriteEach(func(deployment map[string]any) {
		if deployment["Status"] == "successful" && !unblocked.Load() {
			deployment["Status"], deployment["IsMultiregion"] = "blocked", true
		}
	}))
	for id, offset := range map[string]time.Duration{"behind": -5 * time.Minute, "ahead": 5 * time.Minute} {
		proxy.Inject("GET /v1/job/"+id+"/allocations", harness.Always, rewriteEach(func(allocation map[string]any) {
			tasks, _ := allocation["TaskStates"].(map[string]any)
			for _, task := range tasks {
				started, _ := time.Parse(time.RFC3339Nano, fmt.Sprint(task.(map[string]any)["StartedAt"]))
				task.(map[string]any)["StartedAt"] = started.Add(offset)
			}
		}))
	}
	proxy.Inject("GET /v1/job/consul$", harness.Always, harness.Rewrite(func(job map[string]any) {
		job["TaskGroups"].([]any)[0].(map[string]any)["Services"].([]any)[0].(map[string]any)["Provider"] = "consul"
	}))
	endpoint := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(endpoint.Close)
	const undeployed = "update {\nmax_parallel = 0\nmin_healthy_time = %q\n}"
	s := c.Stack(t, program(
		checked("consul", endpoint).in(ns),
		job{id: "overrun", kind: "batch", script: "true"}.in(ns),
		job{id: "regional", kind: "service", script: serve, top: update("")}.in(ns),
		job{id: "behind", kind: "system", script: "sleep 3; exit 1", group: once, top: fmt.Sprintf(undeployed, "2m")}.in(ns),
		job{id: "ahead", kind: "system", script: serve, top: fmt.Sprintf(undeployed, "1s")}.in(ns),
	))
	s.Setenv("NOMAD_ADDR", proxy.Address)
	up := s.Start("up", "--continue-on-error")
	up.AwaitOutput("this region is done, and waiting for the other regions")
	unblocked.Store(true)
	require.Error(t, up.Wait().Err)

	assert.Contains(t, errorOf(t, s, "overrun"), "ran for longer than max_run_duration")
	assert.Contains(t, errorOf(t, s, "consul"), `service "shop" check "ready" may be failing: see the service in Consul's UI`)
	assert.Contains(t, errorOf(t, s, "behind"), "exited with code 1")
	assert.Empty(t, s.Resource("regional").InitErrors)
	assert.Empty(t, s.Resource("ahead").InitErrors)
}
