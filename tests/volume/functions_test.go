package volume_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestFunctions(t *testing.T) {
	f := setUp(t)
	volumes := f.stack(
		f.declare("c", "CsiVolume", "volumeId: c, name: NS-c, pluginId: spare"),
		f.declare("a", "CsiVolume", "volumeId: a, name: NS-a, pluginId: folders"),
		f.declare("b", "CsiVolume", "volumeId: b, name: NS-b, pluginId: folders"),
		f.declare("made", "DynamicHostVolume", "name: NS-made, pluginId: mkdir, capacityMin: 1GiB, capacityMax: 1500MB, "+
			`parameters: {mode: '0700'}, constraints: [{attribute: "$${node.datacenter}", value: dc1}]`),
		f.declare("path", "DynamicHostVolumeRegistration", "name: NS-path, nodeId: NODE, capacity: 1kB, hostPath: "+t.TempDir()),
	)
	volumes.Up()
	made, path := volumes.Resource("made"), volumes.Resource("path")

	stack := f.Stack(t, f.fill(harness.Calls(map[string]string{
		"csi":        "getVolumes {namespace: NS}",
		"again":      "getVolumes {namespace: NS}",
		"spare":      "getVolumes {namespace: NS, pluginId: spare}",
		"everywhere": "getVolumes {namespace: '*'}",
		"host":       "getVolumes {namespace: NS, type: host, nodeId: NODE}",
		"mkdir":      "getVolumes {namespace: NS, type: host, pluginId: mkdir}",
		"one":        "getDynamicHostVolume {namespace: NS, id: " + made.ID + "}",
		"plugin":     "getPlugin {pluginId: folders}",
		"plugins":    "getPlugins {}",
	})))
	proxy := f.Proxy(t)
	proxy.Inject("^GET", harness.Always, harness.ShortPages)
	stack.Setenv("NOMAD_ADDR", proxy.Address)
	stack.Up()
	outputs := stack.StoredOutputs()
	ids := []string{made.ID, path.ID}
	slices.Sort(ids)
	const health = "controller_required: 'true', controllers_healthy: '1', controllers_expected: '1', nodes_healthy: '1', nodes_expected: '1'"
	harness.RequireHolds(t, outputs, f.fill(fmt.Sprintf(`
csi:
  volumes:
    - {id: a, namespace: NS, name: NS-a, external_id: ext-NS-a, plugin_id: folders, plugin_provider: folders.test,
       schedulable: 'true', access_mode: '', attachement_mode: '', %[1]s}
    - {id: b}
    - {id: c}
spare: {volumes: [{id: c}]}
host: {volumes: [{id: %s}, {id: %s}]}
mkdir: {volumes: [{name: NS-made, namespace: NS, node_id: NODE, node_pool: default, state: ready, capacity_bytes: '0'}]}
one: {id: %s, hostPath: %s, name: NS-made, pluginId: mkdir, nodeId: NODE, nodePool: default, state: ready,
      capacityMin: 1 GiB, capacityMax: 1500 MB, capacityMinBytes: 1073741824, parameters: {mode: '0700'},
      capabilities: [%s], constraints: [{attribute: "${node.datacenter}", operator: "=", value: dc1}]}
plugin: {id: folders, pluginProvider: folders.test, pluginProviderVersion: 1.2.3, controllerRequired: true, controllersHealthy: 1,
         controllersExpected: 1, nodesHealthy: 1, nodesExpected: 1, nodes: [{name: NODE, healthy: true, healthyDescription: healthy}]}
plugins: {plugins: [{id: folders, provider: folders.test, %[1]s}, {id: spare}]}
`, health, ids[0], ids[1], made.ID, made.Outputs["hostPath"], writer)))
	result := func(name string) map[string]any { return outputs[name].(map[string]any) }
	assert.Subset(t, result("everywhere")["volumes"], result("csi")["volumes"])
	assert.Equal(t, result("csi")["id"], result("again")["id"])
	assert.NotEqual(t, result("csi")["id"], result("spare")["id"])
}
