package rollout

import (
	"fmt"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestGivingUpCanariesFromTheProgram(t *testing.T) {
	t.Parallel()
	c := harness.Nomad(t)
	ns := c.Namespace(t)
	ids := []string{"kept", "reverted"}
	stage := func(version, canaries string) string {
		resources := job{id: "plain", kind: "service", script: serve, top: update("")}.in(ns, "canaries: "+canaries)
		for _, id := range ids {
			settings := update(fmt.Sprint("canary = 1\nauto_revert = ", id == "reverted"))
			resources += job{id: id, kind: "service", script: serve + " # " + version, top: settings}.
				in(ns, "canaries: "+canaries, "versionTag: {name: last-good}")
		}
		return program(resources)
	}
	taggedVersions := func(id string) (tagged []uint64) {
		versions, _, _, err := c.API.Jobs().Versions(id, false, &api.QueryOptions{Namespace: ns})
		require.NoError(t, err)
		for _, version := range versions {
			if version.VersionTag != nil {
				tagged = append(tagged, *version.Version)
			}
		}
		return tagged
	}
	s := c.Stack(t, stage("one", "return"))
	s.Up()
	serving := map[string]string{}
	for _, id := range ids {
		serving[id] = c.Running(t, ns, id)[0].ID
	}
	s.Program(stage("two", "return"))
	require.Contains(t, s.Up().Output, "The version is not tagged yet")

	s.Program(stage("two", "fail"))
	output := s.UpAfterPreview().Output
	assert.Contains(t, output, `job "kept" has canaries, which the update gives up`)
	assert.Contains(t, output, `The canaries of job "reverted" are given up, and Nomad has reverted the job`)
	for _, id := range ids {
		running := c.Running(t, ns, id)
		require.Len(t, running, 1, id)
		assert.Equal(t, serving[id], running[0].ID, id)
		assert.Equal(t, "failed", s.Resource(id).Outputs["deploymentStatus"], id)
		assert.NotContains(t, taggedVersions(id), uint64(1), id)
	}
	s.Steady("--refresh")

	s.Program(stage("two", "return"))
	s.Up()
	s.Program(stage("two", "promote"))
	s.Up()
	for _, id := range ids {
		deployment := latestDeployment(t, c, ns, id)
		assert.Equal(t, "successful", deployment.Status, id)
		assert.Equal(t, []uint64{deployment.JobVersion}, taggedVersions(id), id)
	}
	s.Program(stage("two", "fail"))
	require.Contains(t, s.Up().Output, `job "kept" has no canaries to give up`)
}
