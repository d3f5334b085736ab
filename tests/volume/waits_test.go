package volume_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
	"github.com/puluminomad/pulumi-nomad/tests/volume/csiplugin"
)

func jobResource(name, hcl, options string) string {
	return "  " + name + ":\n    type: nomad:Job\n    options: {" + options + "}\n    properties:\n      jobspec: |\n        " +
		strings.ReplaceAll(hcl, "\n", "\n        ") + "\n"
}

// The plugin's job does not wait for its deployment, so the volume has to wait for the plugin.
func TestOneUpdateStartsAPluginAndUsesItOnOldNomad(t *testing.T) {
	t.Parallel()
	old := harness.OldNomad(t)
	f := fixture{old, t, old.Namespace(t), storeOf(old)}
	declare := func(size string) string {
		return program(
			jobResource("plugin", pluginJob(t, old, "late"), ""),
			f.declare("volume", "CsiVolume", "volumeId: v, name: v, pluginId: late, capacityMin: "+size)+"    options: {dependsOn: ['${plugin}']}\n",
		) + `
variables:
  health: {fn::invoke: {function: "nomad:getPlugin", arguments: {pluginId: "${plugin.id}", waitForHealthy: true}}}
outputs:
  healthy: ${health.nodesHealthy}`
	}
	stack := old.Stack(t, declare("2MiB"))
	stack.Up()
	harness.RequireHolds(t, stack.StoredOutputs(), "{healthy: 1}")
	stack.Program(declare("4MiB"))
	require.Equal(t, map[string][]string{"volume": {"update"}}, stack.Up("--refresh").Steps)
	f.RequireLive(t, f.csiPath("v"), "{Capacity: 4194304}")
	stack.Destroy()
	assert.NoDirExists(t, f.store.Folder(csiplugin.ExternalID("v")))
}

// The pool belongs to a second job, since Nomad never deletes a pool that has a node to run one.
func TestOneDestroyRemovesASlowJobWithItsVolumePoolAndNamespace(t *testing.T) {
	f := setUp(t)
	name := harness.Name("team")
	place := func(settings string) string {
		return strings.Replace(userJob(name), `job "user" {`, settings+"\n  namespace = \"${namespace.name}\"", 1)
	}
	stack := f.stack(
		"  namespace: {type: 'nomad:Namespace', properties: {name: "+name+"}}\n",
		"  pool: {type: 'nomad:NodePool', properties: {name: "+name+"}}\n",
		f.declare("volume", "DynamicHostVolume", "name: "+name+", pluginId: mkdir, namespace: '${namespace.name}'"),
		jobResource("slow", place(`job "slow" {`), "dependsOn: ['${volume}']"),
		jobResource("pooled", place("job \"pooled\" {\n  node_pool = \"${pool.name}\""), ""),
	)
	stack.Up()
	harness.Eventually(t, "the job runs", func() bool { return len(f.Running(t, name, "slow")) == 1 })
	volume := stack.Resource("volume")
	stack.Destroy()
	assert.Empty(t, f.Running(t, name, "slow"))
	assert.NoDirExists(t, volume.Expand("{hostPath}"))
	for _, path := range []string{livePath(volume), "/v1/node/pool/" + name, "/v1/namespace/" + name} {
		assert.False(t, f.Has(t, path), path)
	}
}

// A raw_exec task cannot claim a CSI volume, so the claim is injected, as are the lost replies.
func TestDeletingACSIVolumeWaitsForItsClaims(t *testing.T) {
	f := setUp(t)
	proxy := f.Proxy(t)
	proxy.Inject("^(PUT|DELETE) /v1/volume/csi/v/", 1, harness.LoseReply)
	stack := f.stack(f.declare("volume", "CsiVolume", "volumeId: v, pluginId: folders"))
	stack.Setenv("NOMAD_ADDR", proxy.Address)
	stack.Up()
	require.Len(t, proxy.Requests("^PUT"), 2)
	file := f.writeData(stack)["volume"]

	proxy.Inject("^GET /v1/volume/csi/v$", harness.Always, harness.Rewrite(func(volume map[string]any) {
		volume["WriteAllocs"] = map[string]any{"an-allocation": nil}
	}))
	destroy := stack.Start("destroy")
	destroy.AwaitOutput("waiting for Nomad to detach the volume")
	require.Empty(t, proxy.Requests("^DELETE"))
	proxy.Reset()
	result := destroy.Wait()
	require.NoError(t, result.Err, result.Output)
	assert.NoFileExists(t, file)
}

// The volume's staying pending is injected.
func TestAWaitThatEndsEarlyLeavesTheVolumeInState(t *testing.T) {
	f := setUp(t)
	proxy := f.Proxy(t)
	proxy.Inject("^GET /v1/volume/host/", harness.Always, harness.Rewrite(func(volume map[string]any) { volume["State"] = "pending" }))
	const impatient = "    options: {customTimeouts: {update: 5s}}\n"
	stack := f.stack(f.declare("volume", "DynamicHostVolume", "pluginId: mkdir"))
	stack.Setenv("NOMAD_ADDR", proxy.Address)
	up := stack.Start("up")
	up.AwaitOutput("to report the volume")
	up.Interrupt()
	require.Error(t, up.Wait().Err)
	made := stack.Resource("volume")
	require.True(t, f.Has(t, livePath(made)))
	require.NotEmpty(t, made.InitErrors)

	stack.Program(program(f.declare("volume", "DynamicHostVolume", "pluginId: mkdir, capacityMax: 1GiB"), impatient))
	assert.Contains(t, stack.Fail("up").Output, "timed out (the customTimeouts option allows more time)")

	harness.Eventually(t, "the volume is ready", func() bool { return f.Get(t, livePath(made))["State"] == "ready" })
	proxy.Reset()
	stack.Up()
	assert.Equal(t, made.ID, stack.Resource("volume").ID)
	assert.Equal(t, "ready", stack.Resource("volume").Outputs["state"])
}
