package rollout

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func latestDeployment(t *testing.T, c *harness.Cluster, namespace, id string) *api.Deployment {
	t.Helper()
	deployment, _, err := c.API.Jobs().LatestDeployment(id, &api.QueryOptions{Namespace: namespace})
	require.NoError(t, err)
	return deployment
}

func TestCanariesInTwoStagesThroughTheCLI(t *testing.T) {
	t.Parallel()
	c := harness.Nomad(t)
	ns := c.Namespace(t)
	release := func(id, version, canaries string) string {
		settings := "canary = 1\nauto_revert = " + fmt.Sprint(id == "reverted")
		return job{id: id, kind: "service", script: serve + " # " + version, top: update(settings)}.in(ns, "canaries: "+canaries)
	}
	rejected := []string{"failed", "reverted", "unhealthy", "collected"}
	stage := func(version, canaries string, promoted ...string) (resources string) {
		for _, id := range append([]string{"good"}, rejected...) {
			if slices.Contains(promoted, id) {
				resources += release(id, version, "promote")
			} else {
				resources += release(id, version, canaries)
			}
		}
		return program(resources)
	}
	s := c.Stack(t, stage("one", "return"))
	s.Up()
	s.Program(stage("two", "return"))
	s.Up()
	canaries := map[string]*api.Deployment{}
	for _, id := range append([]string{"good"}, rejected...) {
		canaries[id] = latestDeployment(t, c, ns, id)
		require.Equal(t, "running", canaries[id].Status)
		require.Len(t, c.Running(t, ns, id), 2, "the old allocation serves beside the canary")
	}

	s.Program(stage("two", "return", "good"))
	require.Equal(t, map[string][]string{"good": {"update"}}, s.Up().Steps)
	promoted := latestDeployment(t, c, ns, "good")
	assert.Equal(t, canaries["good"].ID, promoted.ID, "the canary that was checked is the one that is promoted")
	assert.Equal(t, "successful", promoted.Status)

	writing := &api.WriteOptions{Namespace: ns}
	for _, id := range rejected {
		var err error
		if d := canaries[id]; id == "unhealthy" {
			_, _, err = c.API.Deployments().SetAllocHealth(d.ID, nil, d.TaskGroups["app"].PlacedCanaries, writing)
		} else {
			_, _, err = c.API.Deployments().Fail(d.ID, writing)
		}
		require.NoError(t, err)
	}
	proxy := c.Proxy(t)
	proxy.Inject("GET /v1/job/collected/deployments", harness.Always, harness.Reply(http.StatusOK, "[]"))
	proxy.Inject("GET /v1/deployment/"+canaries["collected"].ID, harness.Always, harness.Reply(http.StatusNotFound, "deployment not found"))
	s.Setenv("NOMAD_ADDR", proxy.Address)
	s.Program(stage("two", "promote"))
	stale, refreshed := s.Fail("up", "--continue-on-error"), s.Fail("up", "--continue-on-error", "--refresh")
	for _, id := range rejected {
		stale.RequireError(t, id, "an operator has failed the canaries")
		refreshed.RequireError(t, id, "an operator has failed the canaries")
		deployments, _, err := c.API.Jobs().Deployments(id, false, &api.QueryOptions{Namespace: ns})
		require.NoError(t, err)
		for _, d := range deployments {
			assert.False(t, d.TaskGroups["app"].Promoted, id)
		}
	}
}

func TestAutoPromoteDoesNotOverruleAnOperator(t *testing.T) {
	t.Parallel()
	c := harness.Nomad(t)
	ns := c.Namespace(t)
	release := func(minHealthy string) job {
		top := fmt.Sprintf("update {\ncanary = 1\nauto_promote = true\nmin_healthy_time = %q\n}", minHealthy)
		return job{id: "auto", kind: "service", script: serve + " # " + minHealthy, top: top}
	}
	c.RunJob(t, ns, release("1s").hcl(), 1)
	s := c.Stack(t, program(release("4m").in(ns)))
	s.Configure("adoptExisting", true)
	up := s.Start("up")
	up.AwaitOutput("0/1 canaries healthy")
	failed := latestDeployment(t, c, ns, "auto").ID
	_, _, err := c.API.Deployments().Fail(failed, &api.WriteOptions{Namespace: ns})
	require.NoError(t, err)
	require.Error(t, up.Wait().Err)

	s.Refresh()
	require.Contains(t, s.Fail("up").Output, "an operator has failed the canaries")
	require.Equal(t, failed, latestDeployment(t, c, ns, "auto").ID)
}

func TestRotatingASecretRollsTheJobsThatReadIt(t *testing.T) {
	t.Parallel()
	c := harness.Nomad(t)
	ns := c.Namespace(t)
	seen := filepath.Join(t.TempDir(), "seen")
	reader := job{
		id: "reader", kind: "service", script: "printf %s $KEY > " + seen + "; " + serve, top: update(""),
		task: `template {
  data        = "KEY={{ with nomadVar \"nomad/jobs/reader\" }}{{ .key }}{{ end }}"
  destination = "secrets/env"
  env         = true
  change_mode = "noop"
}`,
	}
	with := func(key string) string {
		return program(reader.in(ns, `triggers: {key: "index ${key.modifyIndex}"}`),
			fmt.Sprintf("  key: {type: 'nomad:Variable', properties: {namespace: %s, path: nomad/jobs/reader, items: {key: %s}}}\n", ns, key))
	}
	s := c.Stack(t, with("hush-one"))
	s.Up()
	s.Steady("--refresh")

	s.Program(with("hush-two"))
	both := map[string][]string{"key": {"update"}, "reader": {"update"}}
	require.Equal(t, both, s.Preview().Steps)
	require.Equal(t, both, s.Up().Steps)
	key, err := os.ReadFile(seen)
	require.NoError(t, err)
	require.Equal(t, "hush-two", string(key))
	require.NotContains(t, s.StateText()+fmt.Sprint(c.Get(t, "/v1/job/reader?namespace="+ns)), "hush")
}

func TestASystemJobRollsOnAfterAFailedDeployment(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, sandbox.AgentConfig{})
	c.AddClient(t, sandbox.AgentConfig{Name: "second"})
	ns := c.Namespace(t)
	version := func(name, minHealthy string) job {
		return job{id: "agent", kind: "system", script: serve + " # " + name, top: fmt.Sprintf("update { min_healthy_time = %q }", minHealthy)}
	}
	c.RunJob(t, ns, version("one", "1s").hcl(), 2)
	harness.Eventually(t, "the first version is deployed", func() bool { return latestDeployment(t, c, ns, "agent").Status == "successful" })
	c.RunJob(t, ns, version("two", "4m").hcl(), 2)
	harness.Eventually(t, "the second version is being deployed", func() bool { return latestDeployment(t, c, ns, "agent").JobVersion == 1 })
	_, _, err := c.API.Deployments().Fail(latestDeployment(t, c, ns, "agent").ID, &api.WriteOptions{Namespace: ns})
	require.NoError(t, err)

	s := c.Stack(t, program(version("three", "1s").in(ns)))
	s.Configure("adoptExisting", true)
	s.Up()
	running := c.Running(t, ns, "agent")
	require.Len(t, running, 2)
	for _, allocation := range running {
		require.EqualValues(t, 2, allocation.JobVersion)
	}
}
