package server

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
)

func TestProgramTellsARenameFromASecondResource(t *testing.T) {
	var p *program
	hear := func(m method, name, id string) (host.Identity, error) {
		return p.hear(call{method: m, id: id, urn: resource.NewURN("dev", "shop", "", "nomad:index/jobDispatch:JobDispatch", name)})
	}
	start := func() { p = newProgram(); p.quietPeriod = 0 }
	succeeds := func(name string) bool {
		self, err := hear(check, name, "")
		require.NoError(t, err)
		old := self
		old.Name = "old"
		return programCall{p, self, t.Context()}.Succeed(t.Context(), old, "run")
	}

	start()
	_, _ = hear(diff, "old", "run")
	require.True(t, succeeds("new"), "the diff of a refresh declares nothing")
	require.False(t, succeeds("second"), "a resource has one new name")
	_, err := hear(remove, "old", "run")
	require.NoError(t, err)
	_, err = hear(check, "old", "")
	require.ErrorContains(t, err, `Give "new" triggers of its own`)
	_, err = hear(remove, "new", "run")
	require.ErrorContains(t, err, "Replace it once more", "it had been renamed with an alias")

	start()
	_, _ = hear(check, "old", "")
	require.False(t, succeeds("new"))

	start()
	_, _ = hear(check, "aliased", "")
	_, _ = hear(diff, "aliased", "run")
	require.False(t, succeeds("new"))
}
