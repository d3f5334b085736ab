package node_test

import (
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

var configured = harness.Shared(sandbox.AgentConfig{Name: "configured", ExtraHCL: `
client {
  node_class = "large"
  meta {
    fixed = "configured"
  }
  host_volume "scratch" {
    path      = "/tmp"
    read_only = true
  }
  reserved {
    cpu            = 100
    memory         = 20
    disk           = 30
    reserved_ports = "22"
  }
}`})

func TestNodeMeta(t *testing.T) {
	t.Parallel()
	cluster := configured(t)
	id := cluster.NodeID(t)
	editOutside := func(key string, value *string) {
		_, err := cluster.API.Nodes().Meta().Apply(&api.NodeMetaApplyRequest{NodeID: id, Meta: map[string]*string{key: value}}, nil)
		require.NoError(t, err)
	}
	requireMeta := func(meta string) {
		t.Helper()
		cluster.RequireLive(t, "/v1/client/metadata?node_id="+id, "Meta: {theirs: x, "+meta+"}")
	}
	labels := func(name, meta string) string {
		return declare(name, "NodeMeta", "nodeName: configured, meta: {"+meta+"}")
	}
	editOutside("theirs", new("x"))

	stack := cluster.Stack(t, "resources:\n"+labels("one", "a: '1', b.c: '', moves: '1', fixed: overridden")+
		declare("two", "NodeMeta", "nodeId: "+id+", meta: {d: '1'}"))
	stack.Up()
	// The servers know by now, so a dependent job could be placed.
	cluster.RequireLive(t, "/v1/node/"+id, "Meta: {a: '1', b.c: '', d: '1', fixed: overridden}")
	stack.Steady("--refresh")

	two := labels("two", "d: '1', moves: '2'")
	stack.Program("resources:\n" + labels("one", "a: '2', e: '1'") + two)
	require.Equal(t, map[string][]string{"one": {"update"}, "two": {"update"}}, stack.Up().Steps)
	requireMeta("a: '2', b.c: null, d: '1', e: '1', moves: '2', fixed: configured")

	require.Contains(t, stack.Up("--replace", stack.Resource("one").URN).Steps["one"], "replace")
	requireMeta("a: '2', e: '1', d: '1'")

	stack.Program("resources:\n" + labels("renamed", "e: '1', f: '1'") + two)
	stack.Up()
	requireMeta("a: null, e: '1', f: '1', d: '1'")

	stack.Program("resources:\n" + labels("renamed", "f: '2', g: '1'") + "    options: {replaceOnChanges: [meta, 'meta.*']}\n" + two)
	require.Contains(t, stack.Up().Steps["renamed"], "replace")
	requireMeta("e: null, f: '2', g: '1', d: '1'")

	importer := cluster.Stack(t, "")
	importer.Import(harness.Import{Type: "nomad:index/nodeMeta:NodeMeta", Name: "imported", ID: "configured/f,g"})
	importer.Steady()
	importer.Destroy()
	requireMeta("f: null, g: null, d: '1'")

	editOutside("d", new("drifted"))
	require.Equal(t, map[string][]string{"renamed": {"create"}, "two": {"update"}}, stack.Up("--refresh").Steps)
	requireMeta("f: '2', g: '1', d: '1'")

	stack.Destroy()
	requireMeta("d: null, f: null, g: null, moves: null, fixed: configured")

	stack.Program("resources:\n" + labels("greedy", "theirs: ours"))
	assert.Contains(t, stack.Fail("up").Output, "already exists, differs in the value of theirs")
	requireMeta("fixed: configured")
}
