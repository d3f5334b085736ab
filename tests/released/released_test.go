// Package released_test has the plugins of earlier releases store live stacks, and opens those.
package released_test

import (
	"os"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// jobIndexes returns the index of the last change of each job that is not stopped.
func jobIndexes(t *testing.T, c *harness.Cluster) map[string]uint64 {
	jobs, _, err := c.API.Jobs().List(&api.QueryOptions{Namespace: "*", Filter: `Stop == false and ParentID == ""`})
	require.NoError(t, err)
	indexes := map[string]uint64{}
	for _, job := range jobs {
		indexes[job.ID] = job.JobModifyIndex
	}
	return indexes
}

// format is a released format of the state.
type format struct {
	plugin string
	// ownOutput is an output by which a test can tell that the plugin stored a job.
	ownOutput string
	// mustSeeSuccess is set where a run that Nomad has collected counts only if a refresh saw it succeed.
	mustSeeSuccess bool
}

func forEachFormat(t *testing.T, test func(*testing.T, format)) {
	for _, f := range []format{{"plugin-format-1", "__settled", false}, {"plugin-format-2", "__private", true}} {
		t.Run(f.plugin, func(t *testing.T) {
			t.Parallel()
			test(t, f)
		})
	}
}

func TestAReleasedStackShowsNoDiffRollsNoJobAndDestroys(t *testing.T) {
	t.Parallel()
	forEachFormat(t, opensWhole)
}

func opensWhole(t *testing.T, f format) {
	template, err := os.ReadFile("testdata/estate.yaml")
	require.NoError(t, err)
	program := func(release, note string) string {
		return strings.NewReplacer("RELEASE", release, "NOTE", note).Replace(string(template))
	}
	c := harness.Start(t, sandbox.AgentConfig{})
	s := c.Stack(t, program("1", "first"))
	s.WriteFile("note.txt", "hello")
	s.UsePlugin(f.plugin)
	s.Up()
	s.Program(program("2", "first"))
	s.Up()
	require.Contains(t, s.Resource("web").Outputs, f.ownOutput, "the old plugin stored this")

	_, _, err = c.API.Jobs().Scale("scaled", "app", new(3), "", false, nil, nil)
	require.NoError(t, err)
	harness.Eventually(t, "the detached job ends", func() bool { return c.Get(t, "/v1/job/detached")["Status"] == "dead" })
	if f.mustSeeSuccess {
		s.Refresh()
	}
	for _, collected := range []string{"awaited", "detached"} {
		_, _, err = c.API.Jobs().Deregister(collected, true, nil)
		require.NoError(t, err)
	}
	before := jobIndexes(t, c)
	require.Len(t, before, 5)

	s.UsePlugin(harness.CurrentPlugin)
	s.Steady()
	s.Refresh("--expect-no-changes")
	s.Steady()
	s.Program(program("2", "second"))
	require.Len(t, s.Up().Steps, 4, "the jobs with a new comment are stored again")
	s.Steady("--refresh")
	require.Equal(t, before, jobIndexes(t, c))
	require.NotContains(t, s.StateText(), "hunter2")

	gone := []string{
		"/v1/namespace/team", "/v1/node/pool/pool", "/v1/acl/policy/policy", "/v1/var/follower",
		s.Resource("token").Expand("/v1/acl/token/{id}"), s.Resource("volume").Expand("/v1/volume/host/{id}"),
	}
	s.Destroy()
	require.Empty(t, jobIndexes(t, c))
	for _, path := range gone {
		require.False(t, c.Has(t, path), path)
	}
}

func TestObjectsMoveOutOfAReleasedStack(t *testing.T) {
	t.Parallel()
	forEachFormat(t, letsObjectsMove)
}

func letsObjectsMove(t *testing.T, f format) {
	const program = `resources:
  variable: {type: "nomad:Variable", properties: {namespace: %[1]s, path: moving, items: {key: value}}}
  policy: {type: "nomad:AclPolicy", properties: {name: %[1]s, rulesHcl: 'node { policy = "read" }'}}
  job:
    type: nomad:Job
    properties:
      namespace: %[1]s
      spec: {id: moving, datacenters: [none], groups: [{name: app, tasks: [{name: main, driver: raw_exec}]}]}`
	c := harness.Nomad(t)
	name := c.Namespace(t)
	first, second := c.Stack(t, program, name), c.Stack(t, program, name)
	requireLive := func(want bool) {
		t.Helper()
		require.Equal(t, want, c.Has(t, "/v1/var/moving?namespace="+name))
		require.Equal(t, want, c.Has(t, "/v1/acl/policy/"+name))
		require.Equal(t, !want, c.Get(t, "/v1/job/moving?namespace="+name)["Stop"])
	}
	first.UsePlugin(f.plugin)
	first.Up()
	second.Up()

	first.UsePlugin(harness.CurrentPlugin)
	first.Destroy()
	requireLive(true)
	second.Destroy()
	requireLive(false)
}
