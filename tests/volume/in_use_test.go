package volume_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// One job claims a volume by its name, and another with per_alloc, of which Nomad itself takes no notice.
func TestHostVolumesInUse(t *testing.T) {
	f := setUp(t)
	volumes := func(more string) string {
		return program(
			f.declare("plain", "DynamicHostVolume", "name: plain-NS, pluginId: mkdir"+more),
			f.declare("first", "DynamicHostVolume", "name: 'NS[0]', pluginId: mkdir"),
			f.declare("spare", "DynamicHostVolume", "name: 'NS[1]', pluginId: mkdir"),
			f.declare("other", "DynamicHostVolume", "name: 'other-NS[0]', pluginId: mkdir"))
	}
	stack := f.Stack(t, volumes(""))
	stack.Up()
	files := f.writeData(stack)
	f.RunJob(t, f.namespace, userJob("plain-"+f.namespace), 1)
	perAlloc := strings.NewReplacer(`job "user"`, `job "each"`, `"host"`, "\"host\"\nper_alloc = true")
	f.RunJob(t, f.namespace, perAlloc.Replace(userJob(f.namespace)), 1)

	stack.Program(volumes(", capacityMax: 1GiB"))
	assert.Contains(t, stack.Preview().Output, "this fails unless the job user stops first")

	stack.Setenv("NOMAD_TOKEN", f.TokenFor(t, f.fill(`namespace "NS" { capabilities = ["host-volume-read", "host-volume-delete"] }`)))
	assert.Regexp(t, "the volume stays, as it is not known whether a job claims it with per_alloc: .*read-job",
		stack.Fail("destroy", "--target", stack.Resource("first").URN).Output)

	stack.Setenv("NOMAD_TOKEN", f.TokenFor(t, f.fill(`namespace "NS" { capabilities = ["host-volume-read", "host-volume-delete", "read-job"] }`)))
	refused := stack.Fail("destroy", "--continue-on-error").Output
	assert.Contains(t, refused, "the volume is in use by the job user: stop it first")
	assert.Contains(t, refused, "the volume is in use by the job each: stop it first")
	require.FileExists(t, files["plain"])
	require.FileExists(t, files["first"])
	assert.NoFileExists(t, files["spare"])
	assert.NoFileExists(t, files["other"])

	destroy := stack.Start("destroy")
	for _, job := range []string{"user", "each"} {
		destroy.AwaitOutput("waiting for the job " + job + " to release the volume")
	}
	for _, job := range []string{"user", "each"} {
		_, _, err := f.API.Jobs().Deregister(job, false, &api.WriteOptions{Namespace: f.namespace})
		require.NoError(t, err)
	}
	result := destroy.Wait()
	require.NoError(t, result.Err, result.Output)
	assert.NoFileExists(t, files["plain"])
	assert.NoFileExists(t, files["first"])
}

func TestAnAllocationThatEndedBeforeASnapshotWasRestored(t *testing.T) {
	t.Parallel()
	// An agent with -dev takes no snapshots.
	server := harness.Start(t, sandbox.AgentConfig{Role: sandbox.Server})
	f := fixture{Cluster: server.AddClient(t, sandbox.AgentConfig{}), t: t, namespace: "default"}
	const impatient = "    options: {customTimeouts: {delete: 10s}}\n"
	stack := server.Stack(t, program(
		f.fill("  drain:\n    type: nomad:NodeDrain\n    properties: {nodeId: NODE, deadline: 1s}\n"), impatient,
		f.declare("volume", "DynamicHostVolume", "name: data, pluginId: mkdir"), impatient,
		jobResource("job", userJob("data"), "dependsOn: ['${volume}', '${drain}'], customTimeouts: {delete: 1m}")))
	stack.Up()
	running := func() []*api.AllocationListStub { return server.Running(t, "default", "user") }
	harness.Eventually(t, "the job runs", func() bool { return len(running()) == 1 })
	nomad := func(args ...string) {
		printed, err := server.CLI(t, args...)
		require.NoError(t, err, printed)
	}

	snapshot := filepath.Join(t.TempDir(), "snapshot")
	nomad("operator", "snapshot", "save", snapshot)
	nomad("job", "stop", "-detach", "user")
	harness.Eventually(t, "the allocation has ended", func() bool { return len(running()) == 0 })
	nomad("operator", "snapshot", "restore", snapshot)
	stale := running()
	require.Len(t, stale, 1)

	output := stack.Fail("destroy", "--continue-on-error").Output
	assert.Contains(t, output, "warning: The allocation "+stale[0].ID+" has ended on the node")
	for _, wait := range []string{"to release the volume", "to drain"} {
		assert.Regexp(t, wait+".*the allocation "+stale[0].ID+` of the job "user" .*nomad job stop -purge`, output)
	}
	require.Len(t, stack.State(), 2)

	nomad("job", "stop", "-purge", "-detach", "user")
	stack.Destroy()
}
