package volume_test

import (
	"testing"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
	"github.com/puluminomad/pulumi-nomad/tests/volume/csiplugin"
)

func (f fixture) subject(name, kind, fixed, liveFixed string, created, updated harness.Form) harness.Subject {
	form := func(changing harness.Form) harness.Form {
		return harness.Form{
			Properties: f.fill("{namespace: NS, " + fixed + ", " + changing.Properties + "}"),
			Live:       f.fill("{" + liveFixed + ", " + changing.Live + "}"),
		}
	}
	return harness.Subject{
		Name: name, Type: kind, Created: form(created), Updated: form(updated), ImportID: "{id}@{namespace}",
		Path: f.fill(livePath(harness.Resource{Type: kind, ID: "{id}", Outputs: map[string]any{"namespace": "NS"}})),
	}
}

func TestCSILifecycle(t *testing.T) {
	f := setUp(t)
	const (
		rack     = "{topologies: [{segments: {rack: r1}}]}"
		liveRack = "[{Segments: {rack: r1}}]"
	)
	created := harness.Form{
		Properties: "capabilities: [" + writer + "], secrets: {key: hunter-one}, mountOptions: {fsType: ext4, mountFlags: [noatime]}",
		Live:       "RequestedCapabilities: [" + liveWriter + "], MountOptions: {FSType: ext4}",
	}
	updated := harness.Form{
		Properties: "capabilities: [" + reader + "], secrets: {key: hunter-two}, mountOptions: {fsType: xfs, mountFlags: [ro, sync]}",
		Live:       "RequestedCapabilities: [" + liveReader + "], MountOptions: {FSType: xfs, MountFlags: ['[REDACTED]']}",
	}
	with := func(form harness.Form, properties, live string) harness.Form {
		return harness.Form{Properties: form.Properties + ", " + properties, Live: form.Live + ", " + live}
	}
	small := with(created, "capacityMin: 1GiB, capacityMax: 1500MB", "RequestedCapacityMin: 1073741824, RequestedCapacityMax: 1500000000")
	grown := with(updated, "capacityMin: '2147483649', capacityMax: 3.0 GiB", "Capacity: 2147483649, RequestedCapacityMax: 3221225472")
	storage := map[string]string{
		"made": csiplugin.ExternalID(f.fill("NS-made")), "external": csiplugin.ExternalID(f.fill("NS-external")),
		"registered": f.storage("NS-registered"), "legacy": f.storage("NS-legacy"),
	}
	harness.Lifecycle{
		Shared:  true,
		Cluster: f.Cluster,
		Subjects: []harness.Subject{
			f.subject("made", "CsiVolume",
				"volumeId: made, name: NS-made, pluginId: folders, parameters: {tier: fast}, snapshotId: snap-1, "+
					"topologyRequest: {required: "+rack+", preferred: "+rack+"}",
				"Name: NS-made, Parameters: {tier: fast}, SnapshotID: snap-1, RequestedTopologies: {Required: "+liveRack+", Preferred: "+liveRack+"}",
				small, grown),
			f.subject("external", "ExternalVolume", "volumeId: external, name: NS-external, pluginId: folders, cloneId: origin",
				"CloneID: origin", small, grown),
			f.subject("registered", "CsiVolumeRegistration",
				"volumeId: registered, pluginId: folders, externalId: NS-registered, parameters: {tier: slow}, topologyRequest: {required: "+rack+"}",
				"ExternalID: NS-registered, Parameters: {tier: slow}, Topologies: "+liveRack,
				with(small, "context: {a: b}", "Context: {a: b}"),
				with(updated, "context: {c: d}, capacityMin: 1GiB, capacityMax: 2GiB", "Context: {a: null, c: d}, RequestedCapacityMax: 2147483648")),
			f.subject("legacy", "Volume", "volumeId: legacy, pluginId: folders, externalId: NS-legacy", "ExternalID: NS-legacy",
				harness.Form{Properties: "accessMode: single-node-writer, attachmentMode: file-system", Live: "RequestedCapabilities: [" + liveWriter + "]"},
				updated),
		},
		Created: func(stack *harness.Stack) {
			harness.RequireHolds(t, stack.Resource("made").Outputs, f.fill(`{
				capacity: 1073741824, capacityMin: 1GiB, capacityMinBytes: 1073741824, capacityMaxBytes: 1500000000,
				externalId: ext-NS-made, context: {folder: ext-NS-made}, topologies: [{segments: {rack: r1}}],
				mountOptions: {mountFlags: [noatime]}, schedulable: true, pluginProvider: folders.test, pluginProviderVersion: 1.2.3,
				controllerRequired: true, controllersHealthy: 1, controllersExpected: 1, nodesHealthy: 1, nodesExpected: 1}`))
			var request csi.CreateVolumeRequest
			require.NoError(t, f.store.Last(storage["made"], &request))
			assert.Equal(t, map[string]string{"key": "hunter-one"}, request.GetSecrets())
			assert.Equal(t, []string{"noatime"}, request.GetVolumeCapabilities()[0].GetMount().GetMountFlags())
		},
		Updated: func(stack *harness.Stack) {
			assert.NotContains(t, stack.StateText(), "hunter-")
			for name, id := range storage {
				var request csi.ValidateVolumeCapabilitiesRequest
				require.NoError(t, f.store.Last(id, &request), name)
				assert.Equal(t, map[string]string{"key": "hunter-two"}, request.GetSecrets(), name)
			}
		},
	}.Run(t)
	assert.NoDirExists(t, f.store.Folder(storage["made"]))
	assert.NoDirExists(t, f.store.Folder(storage["external"]))
	assert.DirExists(t, f.store.Folder(storage["registered"]))
	assert.DirExists(t, f.store.Folder(storage["legacy"]))
}

func TestHostLifecycleThroughTheCLI(t *testing.T) {
	f := setUp(t)
	first, second := t.TempDir(), t.TempDir()
	var made string
	harness.Lifecycle{
		Cluster: f.Cluster,
		Subjects: []harness.Subject{
			f.subject("made", "DynamicHostVolume",
				`name: NS-made, pluginId: mkdir, nodePool: default, constraints: [{attribute: "$${attr.kernel.name}", operator: is_set}, {attribute: "$${node.datacenter}", value: dc1}]`,
				`State: ready, NodeID: NODE, Constraints: [{LTarget: "${attr.kernel.name}", Operand: is_set}, {Operand: "=", RTarget: dc1}]`,
				harness.Form{
					Properties: "capabilities: [" + writer + "], capacityMin: 1GiB, capacityMax: 1500MB, parameters: {mode: '0750'}",
					Live:       "RequestedCapacityMinBytes: 1073741824, RequestedCapacityMaxBytes: 1500000000, Parameters: {mode: '0750'}",
				},
				harness.Form{
					Properties: "capabilities: [" + writer + ", " + reader + "], capacityMin: '2147483649', capacityMax: 3GiB",
					Live: "RequestedCapabilities: [" + liveWriter + ", " + liveReader + "], Parameters: null, " +
						"RequestedCapacityMinBytes: 2147483649, RequestedCapacityMaxBytes: 3221225472",
				}),
			f.subject("registered", "DynamicHostVolumeRegistration", "name: NS-registered, nodeId: NODE, capabilities: ["+writer+"]",
				"State: ready, RequestedCapabilities: ["+liveWriter+"]",
				harness.Form{Properties: "capacity: 1.0 GiB, hostPath: " + first, Live: "CapacityBytes: 1073741824, HostPath: " + first},
				harness.Form{
					Properties: "capacity: 1GB, parameters: {a: b}, hostPath: " + second,
					Live:       "CapacityBytes: 1000000000, Parameters: {a: b}, HostPath: " + second,
				}),
		},
		Created: func(stack *harness.Stack) {
			made = stack.Resource("made").Expand("{hostPath}")
			assert.DirExists(t, made)
			harness.RequireHolds(t, stack.Resource("made").Outputs, f.fill("{state: ready, nodeId: NODE, capacityMaxBytes: 1500000000}"))
			harness.RequireHolds(t, stack.Resource("registered").Outputs, "{state: ready, nodePool: default, capacityBytes: 1073741824}")
		},
	}.Run(t)
	assert.NoDirExists(t, made)
	assert.DirExists(t, second)
}
