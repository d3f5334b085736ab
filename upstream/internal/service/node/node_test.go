package node

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/direct"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/fake"
)

const nodeID = "11111111-2222-3333-4444-555555555555"

func worker(status string) []fake.Reply {
	return fake.OK(fmt.Sprintf(`{"ID": %q, "Name": "worker", "Status": %q}`, nodeID, status))
}

func TestWhichNodeASelectorMeans(t *testing.T) {
	nomad := fake.NewNomad(t, client.Settings{}, fake.Replies{
		"GET /v1/node/" + nodeID: worker("ready"),
		"GET /v1/nodes": fake.OK(`[{"ID": "old", "Name": "rebuilt", "Status": "down"}, {"ID": "new", "Name": "rebuilt", "Status": "initializing"},
			{"ID": "a", "Name": "twin", "Status": "ready"}, {"ID": "b", "Name": "twin", "Status": "disconnected"},
			{"ID": "c", "Name": "gone", "Status": "down"}]`),
	})
	for given, want := range map[selector]string{{NodeID: nodeID}: nodeID, {nodeID, "worker"}: nodeID, {NodeName: "rebuilt"}: "new"} {
		id, err := given.find(t.Context(), nomad.Client)
		require.NoError(t, err, given)
		assert.Equal(t, want, id)
	}
	for given, want := range map[selector]string{
		{nodeID, "other"}: `is named "worker", not "other"`, {NodeName: "twin"}: "(a, b): set nodeId", {}: "both empty",
	} {
		_, err := given.find(t.Context(), nomad.Client)
		assert.ErrorContains(t, err, want)
		assert.False(t, client.IsNotFound(err), "waiting would not help: %s", err)
	}
	_, err := selector{NodeName: "gone"}.find(t.Context(), nomad.Client)
	assert.True(t, client.IsNotFound(err))
}

func TestBadInputFailsThePlan(t *testing.T) {
	c := fake.NewNomad(t, client.Settings{}, nil).Client
	meta, drain := metaResource().Resource, drainResource().Resource
	assert.NoError(t, direct.Refusal(t, meta, c, "node_name: n, meta: {rack.disk-type: ''}"))
	assert.ErrorContains(t, direct.Refusal(t, meta, c, "node_name: n, meta: {'a b': c}"), `the key "a b" of meta is not valid`)
	assert.ErrorContains(t, direct.Refusal(t, meta, c, "node_name: n, meta: {a..b: c}"), "is not valid")
	assert.ErrorContains(t, direct.Refusal(t, meta, c, "node_name: n, meta: {}"), "at least one key")
	assert.ErrorContains(t, direct.Refusal(t, meta, c, "meta: {a: b}"), "set nodeId or nodeName")
	assert.ErrorContains(t, direct.Refusal(t, drain, c, ""), "set nodeId or nodeName")
	assert.ErrorContains(t, direct.Refusal(t, drain, c, "node_id: '11111111'"), "not the whole ID")
	assert.ErrorContains(t, direct.Refusal(t, drain, c, "node_name: n, move_timeout: soon"), "duration")
}

func TestAnImportTakesOnlyDynamicKeys(t *testing.T) {
	nomad := fake.NewNomad(t, client.Settings{}, fake.Replies{
		"GET /v1/node/" + nodeID: worker("ready"),
		"GET " + metaEndpoint:    fake.OK(`{"Static": {"fixed": "1"}, "Dynamic": {"a": "1", "b": "", "removed": null}}`),
	})
	for keys, want := range map[string]map[string]string{"": {"a": "1", "b": ""}, "/b": {"b": ""}} {
		var known metaModel
		_, err := importMeta(t.Context(), nomad.Client, nodeID+keys, &known)
		require.NoError(t, err)
		assert.Equal(t, want, known.Meta)
	}
	for _, key := range []string{"fixed", "removed"} {
		_, err := importMeta(t.Context(), nomad.Client, nodeID+"/a,"+key, new(metaModel))
		assert.ErrorContains(t, err, fmt.Sprintf("no dynamic key %q", key))
	}
}
