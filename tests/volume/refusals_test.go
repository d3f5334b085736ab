package volume_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
	"github.com/puluminomad/pulumi-nomad/tests/volume/csiplugin"
)

func TestShrinkingIsRefused(t *testing.T) {
	f := setUp(t)
	sized := func(sizes string) string {
		return f.declare("volume", "ExternalVolume", "volumeId: v, pluginId: folders, "+sizes)
	}
	stack := f.stack(sized("capacityMin: 2GiB"))
	stack.Up()
	stack.Program(program(sized("capacityMin: 1GiB, capacityMax: 1GiB")))
	assert.Contains(t, stack.Fail("preview").Output, "cannot shrink: capacityMax (1GiB) is less than its present size (2 GiB)")
}

func TestBadProgramsFailInPreview(t *testing.T) {
	f := setUp(t)
	for message, resource := range map[string]string{
		"needs capacityMax too":           f.declare("v", "DynamicHostVolume", "pluginId: mkdir, capacityMin: 2GiB"),
		"a CSI volume needs capabilities": "  v: {type: 'nomad:Volume', properties: {volumeId: v, pluginId: folders, externalId: e}}\n",
	} {
		assert.Contains(t, f.stack(resource).Fail("preview").Output, message)
	}
}

func TestCreateLeavesOthersAloneAndLeaksNothing(t *testing.T) {
	f := setUp(t)
	theirs := f.fill("Name: NS-theirs, Namespace: NS, RequestedCapabilities: [" + liveWriter + "]")
	f.Put(t, f.csiPath("v/create"), "Volumes: [{ID: v, PluginID: folders, "+theirs+"}]")
	f.Put(t, f.fill("/v1/volume/host/create?namespace=NS"), "Volume: {PluginID: mkdir, "+theirs+"}")
	stack := f.stack(
		f.declare("csi", "CsiVolume", "volumeId: v, name: NS-ours, pluginId: folders"),
		f.declare("host", "DynamicHostVolume", "name: NS-theirs, pluginId: mkdir, capacityMax: 2GiB"),
		f.declare("lost", "CsiVolume", "volumeId: v, name: NS-lost, pluginId: folders, namespace: nowhere"),
	)
	output := stack.Fail("up", "--continue-on-error").Output
	assert.Contains(t, output, "CSI volume of that name already exists, differs in name")
	assert.Contains(t, output, "host volume of that name already exists, differs in capacity")
	assert.Contains(t, output, `the namespace "nowhere" does not exist`)
	assert.Empty(t, stack.State())
	assert.NoDirExists(t, f.store.Folder(csiplugin.ExternalID(f.fill("NS-lost"))))
}

func TestAnUpdateKeepsWhatIsNotDeclared(t *testing.T) {
	f := setUp(t)
	storage := f.storage("NS-storage")
	volume := func(more string) string {
		return program(f.declare("v", "CsiVolumeRegistration", "volumeId: v, name: v, pluginId: folders, externalId: "+storage+more))
	}
	editOutside := func(mountOptions string) {
		f.Put(t, f.csiPath("v"), f.fill("Volumes: [{ID: v, Namespace: NS, PluginID: folders, RequestedCapabilities: ["+liveWriter+"], "+
			"Context: {theirs: x}, RequestedCapacityMax: 5000000, MountOptions: "+mountOptions+"}]"))
	}
	stack := f.Stack(t, volume(""))
	stack.Up()
	editOutside("{FSType: zfs}")
	stack.Program(volume(", capabilities: [" + reader + "]"))
	stack.Up()
	f.RequireLive(t, f.csiPath("v"),
		"{RequestedCapabilities: ["+liveReader+"], Context: {theirs: x}, RequestedCapacityMax: 5000000, MountOptions: {FSType: zfs}}")

	editOutside("{FSType: zfs, MountFlags: [hidden]}")
	stack.Program(volume(", mountOptions: {fsType: xfs}"))
	assert.Contains(t, stack.Fail("preview").Output, "mount flags that Nomad does not show")
	stack.Program(volume(", mountOptions: {fsType: xfs, mountFlags: []}"))
	stack.Up()
	f.RequireLive(t, f.csiPath("v"), "MountOptions: {FSType: xfs}")
	assert.Empty(t, f.Get(t, f.csiPath("v"))["MountOptions"].(map[string]any)["MountFlags"])
}

func TestABadImportIDGivesTheForm(t *testing.T) {
	f := setUp(t)
	output := f.Stack(t, "").Fail("import", "nomad:index/csiVolume:CsiVolume", "v", "default/data").Output
	assert.Contains(t, output, "<id>@<namespace>")
}

func TestHostVolumesNameTheVersionThatTheyNeed(t *testing.T) {
	t.Parallel()
	old := harness.OldNomad(t)
	f := fixture{Cluster: old, t: t, namespace: "default"}
	const message = "a dynamic host volume needs Nomad 1.10.0 or newer"
	stack := f.stack(f.declare("v", "DynamicHostVolume", "pluginId: mkdir"))
	assert.Contains(t, stack.Fail("preview").Output, message+", and this cluster runs 1.9.7")
	// This token cannot see the version.
	stack.Setenv("NOMAD_TOKEN", old.TokenFor(t, `namespace "default" { policy = "write" }`))
	assert.Contains(t, stack.Fail("up").Output, message)
}
