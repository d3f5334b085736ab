package lifecycle_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// newNamedEstate leaves out the kinds whose IDs Nomad chooses, and so never gives out again.
func newNamedEstate(t *testing.T) estate { return newEstate(t).without("role", "volume") }

func (e estate) deleteByHand() {
	for _, k := range e.kinds {
		var err error
		switch path := e.fill(k.path); k.name {
		case "meta":
			_, err = e.cluster.API.Nodes().Meta().Apply(&api.NodeMetaApplyRequest{NodeID: e.fill("NODE"), Meta: map[string]*string{e.name: nil}}, nil)
		case "job":
			_, err = e.cluster.API.Raw().Delete(path+"&purge=true", nil, nil)
		default:
			_, err = e.cluster.API.Raw().Delete(path, nil, nil)
		}
		if err != nil {
			require.ErrorContains(e.t, err, "204")
		}
	}
	require.Empty(e.t, e.live())
}

func TestAnObjectThatSomebodyElseHasMadeAgainIsTheirs(t *testing.T) {
	t.Parallel()
	e := newNamedEstate(t)
	one, _ := e.deploy()
	e.deleteByHand()
	other := e.stack(edition{note: "other"})
	other.Up()
	theirs := e.live()
	assert.Equal(t, len(e.kinds), count(one.Destroy(), stays+": "))
	require.Equal(t, theirs, e.live(), "a delete leaves it")

	// A key of a node's metadata has no create index, so only its delete can tell.
	e.deleteByHand()
	e = e.without("meta")
	one, theirs = e.deploy()
	other.Program(e.program(edition{note: "edited"}))
	assert.Equal(t, len(e.kinds), count(other.Up(), "has written over"))
	e.cluster.RequireLive(t, e.fill("/v1/var/app?namespace=SPACE"), "Items: {note: edited}")
	assert.Equal(t, len(e.kinds), count(one.Destroy(), "also managed by"))
	require.Equal(t, theirs, e.live(), "an update has joined its holders")

	e.deleteByHand()
	one, theirs = e.deploy()
	other.Program(e.program(edition{}))
	refreshed := other.Up("--refresh")
	assert.Equal(t, len(e.kinds), count(refreshed, "This resource's object is gone"))
	assert.Equal(t, len(e.kinds), count(refreshed, adopts))
	other.Destroy()
	require.Equal(t, theirs, e.live(), "a refresh does not take it for the resource's own")
	one.Destroy()
	assert.Empty(t, e.live())
	assert.Empty(t, e.records())
}

func TestAStoppedJobIsTheirsWhoStartIt(t *testing.T) {
	t.Parallel()
	e := newEstate(t)
	e.kinds = kinds[len(kinds)-1:]
	old, running := e.deploy()
	restartElsewhere := func() *harness.Stack {
		_, _, err := e.cluster.API.Jobs().Deregister("app", false, &api.WriteOptions{Namespace: e.space})
		require.NoError(t, err)
		s := e.stack(edition{note: "other"})
		assert.Zero(t, count(s.Up(), adopts))
		return s
	}
	other := restartElsewhere()
	assert.Contains(t, old.Destroy().Output, "also managed by")
	require.Equal(t, running, e.live())
	other.Destroy()
	require.Empty(t, e.live())

	old.Up()
	old.Destroy()
	require.Empty(t, e.live(), "destroy, up and destroy")
	require.Empty(t, e.records())

	old.Up()
	other = restartElsewhere()
	old.Up("--refresh")
	other.Destroy()
	require.Equal(t, running, e.live(), "the first stack has deployed it again")
	old.Destroy()
	assert.Empty(t, e.live())
	assert.Empty(t, e.records())
}

func TestAnImportJoinsARecordThatExists(t *testing.T) {
	t.Parallel()
	e := newNamedEstate(t).without("meta")
	maker, before := e.deploy()
	var objects []harness.Import
	for _, r := range maker.State() {
		id := r.ID
		if r.Name() == "job" {
			id += "@" + e.space
		}
		objects = append(objects, harness.Import{Type: r.Type, Name: r.Name(), ID: id})
	}
	early := e.cluster.Stack(t, "")
	early.Import(objects...)
	require.Empty(t, e.records(), "there was none to join")

	adopter := e.stack(edition{})
	adopter.Up()
	assert.Equal(t, len(e.kinds), count(early.Destroy(), "also managed by"))
	importer := e.cluster.Stack(t, "")
	importer.Import(objects...)
	assert.Equal(t, len(e.kinds), count(importer.Destroy(), "also managed by"))
	adopter.Destroy()
	require.Equal(t, before, e.live(), "neither import's delete was the maker's")

	adopter.Up()
	onlooker := e.cluster.Stack(t, `resources:
  previewed: {type: "nomad:Namespace", properties: {name: %[1]s, description: first}, options: {import: %[1]s}}`, e.name)
	onlooker.UseCLI()
	onlooker.Preview()
	importer = e.cluster.Stack(t, "")
	importer.Import(objects...)
	maker.Destroy()
	adopter.Destroy()
	require.Equal(t, before, e.live(), "the import holds them")
	importer.Destroy()
	assert.Empty(t, e.live(), "a preview holds nothing")
	assert.Empty(t, e.records())
}

func TestAForcedReplacementOverwritesOnlyItsOwnObject(t *testing.T) {
	t.Parallel()
	ours, theirs := newNamedEstate(t).without("meta"), newNamedEstate(t).without("meta")
	// A space in a URN is what the command lines of macOS and Windows do not keep apart.
	const suffix = ` of "mine"`
	s := ours.stack(edition{suffix: suffix})
	s.Up()
	theirs.stack(edition{note: "precious"}).Up()

	s.Program(theirs.program(edition{suffix: suffix}))
	refused := s.Fail(append([]string{"up", "--continue-on-error"}, replaceAll(s)...)...)
	assert.Equal(t, len(theirs.kinds), count(refused, "was left as it is"))
	theirs.cluster.RequireLive(t, theirs.fill("/v1/var/app?namespace=SPACE"), "Items: {note: precious}")

	s.Program(ours.program(edition{suffix: suffix, note: "edited"}))
	s.Setenv("PULUMI_OPTION_REPLACE", "**nomad:index**")
	assert.Contains(t, s.Up().Steps["job"+suffix], "delete-replaced")
	ours.cluster.RequireLive(t, ours.fill("/v1/var/app?namespace=SPACE"), "Items: {note: edited}")
}

func TestAClusterIsRecognisedAfterItHasRotatedItsKeys(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, sandbox.AgentConfig{Role: sandbox.Server})
	other := provider("other", c.Proxy(t).Address)
	namespace := func(resource, name, description, options string) string {
		return fmt.Sprintf("  %s: {type: \"nomad:Namespace\", properties: {name: %s, description: %s}, options: {%s}}\n", resource, name, description, options)
	}
	const byOther = `provider: "${other}"`
	before := "resources:\n" + namespace("moved", "moved", "first", "") + namespace("old", "shared", "first", "")
	s := c.Stack(t, before)
	s.Up()
	s.Program(before + other + namespace("new", "shared", "first", byOther+", import: shared"))
	s.Up()

	keys, _, err := c.API.Keyring().List(nil)
	require.NoError(t, err)
	_, _, err = c.API.Keyring().Rotate(&api.KeyringRotateOptions{Full: true}, nil)
	require.NoError(t, err)
	for _, key := range keys {
		_, err := c.API.Keyring().Delete(&api.KeyringDeleteOptions{KeyID: key.KeyID, Force: true}, nil)
		require.NoError(t, err)
	}

	s.Program("resources:\n" + other + namespace("moved", "moved", "edited", byOther) + namespace("new", "shared", "first", byOther))
	s.Up()
	c.RequireLive(t, "/v1/namespace/moved", "Description: edited")
	assert.True(t, c.Has(t, "/v1/namespace/shared"))
}

// The proxy fakes a second region, and a fault.
func TestOneFailedListOfRegionsStopsNoRecordInThem(t *testing.T) {
	t.Parallel()
	c, name := server(t), harness.Name("regions")
	c.Put(t, "/v1/namespace", "{Name: "+name+"}")
	proxy := c.Proxy(t)
	var recovered, recordedInWest atomic.Bool
	proxy.Inject("", harness.Always, func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		if r.URL.Path == "/v1/namespace/"+name {
			recovered.Store(true)
		}
		switch isRecord := strings.HasPrefix(r.URL.Path, oneRecord); {
		case r.URL.Path == "/v1/regions" && !recovered.Load():
			w.WriteHeader(http.StatusServiceUnavailable)
		case r.URL.Path == "/v1/regions":
			harness.Reply(http.StatusOK, `["global", "west"]`)(w, r, nomad)
		case r.URL.Query().Get("region") != "west":
			nomad.ServeHTTP(w, r)
		case isRecord && r.Method == http.MethodGet:
			harness.Reply(http.StatusNotFound, "variable not found")(w, r, nomad)
		default:
			recordedInWest.CompareAndSwap(false, isRecord)
			harness.Reply(http.StatusOK, `{"CreateIndex": 1}`)(w, r, nomad)
		}
	})
	s := c.Stack(t, `resources:
  first: {type: "nomad:Namespace", properties: {name: new-%[1]s}}
  second: {type: "nomad:Namespace", properties: {name: %[1]s}, options: {dependsOn: ["${first}"]}}`, name)
	s.Setenv("NOMAD_ADDR", proxy.Address)
	s.Up()
	assert.True(t, recordedInWest.Load())
}
