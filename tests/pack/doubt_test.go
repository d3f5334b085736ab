package pack_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
	"github.com/puluminomad/pulumi-nomad/tests/program"
)

// writeQueuePack writes a pack whose worker stops if its variable is lost.
func writeQueuePack(s *harness.Stack) {
	writePack(s, "shop", `
variable "queue" { default = "" }
nomad_variable "settings" {
  path  = "settings"
  items = { mode = "fast" }
}`, map[string]string{"worker": `[[ if var "queue" . ]]` + service("worker", "", "") + `[[ end ]]`})
}

// YAML gives the outputs of a resource that was not created as empty.
func TestAnEmptyInputFromAResourceThatWasNotCreatedStopsNothing(t *testing.T) {
	t.Parallel()
	c := harness.Nomad(t)
	namespace := c.Namespace(t)
	s := c.Stack(t, "")
	s.UseCLI() // Its engine reports a skipped resource in another way than the one in process.
	writeQueuePack(s)
	declare := func(queue string) {
		s.Program(`
resources:
  failing: {type: nomad:Variable, properties: {path: failing, namespace: %[1]s-missing, items: {a: b}}}
  queue: {type: nomad:Variable, properties: {path: queue, namespace: %[1]s, items: {a: b}}, options: {dependsOn: ["${failing}"]}}
  other: {type: nomad:Variable, properties: {path: other, namespace: %[1]s, items: {a: b}}}
  shop: {type: nomad:Pack, properties: {path: shop, namespace: %[1]s, vars: {queue: %[2]q}}}`, namespace, queue)
	}

	declare("${queue.id}")
	require.Equal(t, []string{"create"}, s.Up("--target", "**::other").Steps["other"], "a new Pack that is left out has nothing to lose")

	declare("${other.id}")
	s.Up("--exclude", "**::failing", "--exclude", "**::queue")
	declare("${queue.id}")
	require.Contains(t, s.Fail("up", "--continue-on-error").Output, "a resource that this Pack depends on has failed")
	require.Contains(t, s.Fail("up", "--target", "**::"+worker).Output, "takes an input from queue, which was not created")
	excluded := s.Fail("up", "--exclude", "**::failing", "--exclude", "**::queue").Output
	require.Contains(t, excluded, "takes an input from queue, which was not created")
	require.NotContains(t, excluded, "integrity")
	require.False(t, *liveJob(t, namespace, "worker").Stop)
	s.Resource("shop/settings")

	// These commands create nothing either, which is no reason for doubt.
	declare("${other.id}")
	s.Refresh("--run-program")
	s.Destroy("--run-program")
	require.True(t, *liveJob(t, namespace, "worker").Stop)
}

// Python gives them as unknown.
func TestAnUnknownPathStopsNothing(t *testing.T) {
	t.Parallel()
	c := harness.Nomad(t)
	namespace := c.Namespace(t)
	s := program.Open(t, c, "testdata/failed-release-python", "NAMESPACE="+namespace)
	writeQueuePack(s.Stack)
	s.Up()
	s.Setenv("RELEASE", "fails")
	require.Contains(t, s.Fail("up", "--continue-on-error").Output, "Its jobs and variables stay as they are")
	require.False(t, *liveJob(t, namespace, "worker").Stop)
	s.Resource("shop/settings")
}
