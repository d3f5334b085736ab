package job_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// tagged returns the versions of a job by the name of their tag.
func (p *project) tagged(id string) map[string][]int {
	versions, _, _, err := p.cluster.API.Jobs().Versions(id, false, p.reading())
	require.NoError(p.t, err)
	tags := map[string][]int{}
	for _, version := range versions {
		if tag := version.VersionTag; tag != nil {
			tags[tag.Name] = append(tags[tag.Name], int(*version.Version))
		}
	}
	return tags
}

func TestATagGoesToAVersionThatWorksAndLeavesWithTheResource(t *testing.T) {
	p := start(t)
	release := func(id, tag, script string) {
		job := spec{id: id, script: script, job: "update {\nmin_healthy_time = \"1s\"\nauto_revert = true\n}", group: lines(once, noReschedule)}
		p.job(id, job, waited, object{"failFast": true, "versionTag": object{"name": tag}})
	}
	release("numbered", "r1", "")
	release("moving", "last-good", "")
	p.Up()

	release("numbered", "r2", "exit 1")
	release("moving", "last-good", "exit 1")
	p.upAll()
	for id, tag := range map[string]string{"numbered": "r1", "moving": "last-good"} {
		harness.Eventually(t, "Nomad has reverted "+id, func() bool { return p.version(id) == 2 && *p.live(id).Stable })
		require.Equal(t, map[string][]int{tag: {2, 0}}, p.tagged(id), "the revert copies the tag, and the failed version has none")
	}

	release("numbered", "r1", "")
	release("moving", "last-good", "")
	p.Up()
	assert.Equal(t, map[string][]int{"r1": {2}}, p.tagged("numbered"), "the revert is the program's job, and needs no other version")
	assert.Equal(t, map[string][]int{"last-good": {2}}, p.tagged("moving"))

	release("numbered", "r3", "exec sleep 3601")
	p.Up()
	require.Len(t, p.tagged("numbered"), 2)
	_, err := p.cluster.API.Jobs().TagVersion("moving", 1, "by-hand", "", p.writing())
	require.NoError(t, err)
	p.job("slash", spec{id: "team/web"}, object{"versionTag": object{"name": "v1"}})
	requireAll(t, p.Fail("preview").Output, "Nomad cannot tag the versions of a job whose ID has a slash")

	requireAll(t, p.Destroy().Output, `it keeps the version tags ["by-hand"]`)
	assert.Empty(t, p.tagged("numbered"))
	assert.Equal(t, map[string][]int{"by-hand": {1}}, p.tagged("moving"))
}
