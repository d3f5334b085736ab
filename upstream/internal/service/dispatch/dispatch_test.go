package dispatch

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/await"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/journal"
)

func TestAnIDOfAnyReleaseIsKeptAsItIs(t *testing.T) {
	for _, id := range []string{"", "TICKET", "17-TICKET", "TICKET.page.OWN"} {
		assert.Equal(t, id, parseID(id).String())
	}
	assert.Empty(t, runID{page: "page", own: "OWN"}.String(), "a launch that Nomad refused leaves no resource")
	assert.Equal(t, "TICKET", runID{ticket: "TICKET", own: "OWN"}.String(), "no journal is kept")
	assert.True(t, parseID("A.page.OWN").names("B.page.OWN"))
	assert.False(t, parseID("A.page.OWN").names("A.page.OTHER"))
}

func TestHowFarAnUpdateHasToSeeARun(t *testing.T) {
	for name, it := range map[string]struct {
		dispatch
		reached bool
	}{
		"not launched":            {dispatch{Detach: true}, false},
		"detached":                {dispatch{Detach: true, Child: "c", Status: runDispatched}, true},
		"awaited":                 {dispatch{Child: "c", Status: runDispatched}, false},
		"complete":                {dispatch{Child: "c", Status: runComplete}, true},
		"failed":                  {dispatch{Child: "c", Status: runFailed}, false},
		"only scheduled":          {dispatch{Child: "c", Status: runScheduled}, true},
		"started, as asked":       {dispatch{Child: "c", Status: runStarted, WaitFor: await.Start}, true},
		"started, and asked more": {dispatch{Child: "c", Status: runStarted}, false},
	} {
		assert.Equal(t, it.reached, it.dispatch.reached(), name)
	}
}

type secretAt struct {
	host.Secrets
	paths []string
}

func (s secretAt) Secret(path ...string) bool {
	return slices.Contains(s.paths, strings.Join(path, "."))
}

func TestAPagesKeyTakesNothingFromASecret(t *testing.T) {
	secrets := secretAt{paths: []string{"payload", "meta.key", "triggers.key"}}
	key := func(secret, public string) string {
		values := map[string]string{"key": secret, "version": public}
		return journal.Key(dispatch{Payload: secret, Meta: values, Triggers: values}.publicInputs(secrets))
	}
	assert.Equal(t, key("a", "1"), key("b", "1"))
	assert.NotEqual(t, key("a", "1"), key("a", "2"))
}

func TestARunBehindAnOpenRenameIsStillTheFirstResources(t *testing.T) {
	entries := []journal.Entry{{ID: "T.page.FIRST"}, {ID: "T.page.rTWIN", Renames: "T.page.FIRST"}}
	assert.Equal(t, []journal.Entry{entries[1], entries[0]}, formerNames(entries, entries[1]))
	assert.Equal(t, entries[:1], formerNames(entries, entries[0]))
}

func TestTheOldResourcesDeleteSettlesARename(t *testing.T) {
	const oldest, old, renamed = "T.page.OLDEST", "T.page.rOLD", "T.page.rNEW"
	entries := func(formerly string) []journal.Entry {
		return []journal.Entry{
			{ID: old, Renames: formerly, Job: "run", Status: runComplete},
			{ID: renamed, Renames: old, Job: "run", Status: runComplete, By: host.Identity{Name: "new"}},
		}
	}
	rest, err := afterDelete(entries(""), parseID(old), false)
	require.NoError(t, err)
	assert.Equal(t, []journal.Entry{{ID: renamed, Job: "run", Status: runComplete, By: host.Identity{Name: "new"}}}, rest)

	rest, err = afterDelete(entries(oldest), parseID(old), false)
	require.NoError(t, err)
	assert.Equal(t, oldest, rest[0].Renames, "the old resource's own rename was still open")

	rest, err = afterDelete(entries(""), parseID(old), true)
	require.ErrorContains(t, err, `"new" was taken for a new name`)
	assert.Equal(t, []journal.Entry{{ID: renamed, Status: runDue, By: host.Identity{Name: "new"}}}, rest, "a replacement is no rename")
	_, err = afterDelete(rest, parseID(old), true)
	assert.NoError(t, err, "the delete succeeds when it is repeated")
}
