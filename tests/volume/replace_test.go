package volume_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestReplacingOrRenamingAResourceKeepsTheData(t *testing.T) {
	f := setUp(t)
	path, storage := t.TempDir(), f.storage("NS-storage")
	declare := func(suffix, made, registered string) []string {
		return []string{
			f.declare("automatic"+suffix, "CsiVolume", "volumeId: automatic, pluginId: folders, secrets: {key: value}"),
			f.declare("made"+suffix, made, "volumeId: made, name: NS-made, pluginId: folders, capacityMin: 2MiB"),
			f.declare("registered"+suffix, registered, "volumeId: registered, pluginId: folders, externalId: "+storage),
			f.declare("host"+suffix, "DynamicHostVolume", "name: NS-host, pluginId: mkdir"),
			f.declare("path"+suffix, "DynamicHostVolumeRegistration", "name: NS-path, nodeId: NODE, hostPath: "+path),
		}
	}
	stack := f.stack(declare("", "ExternalVolume", "Volume")...)
	stack.Up()
	files := f.writeData(stack)
	// Nomad refuses every write to a host volume in use.
	f.RunJob(t, f.namespace, userJob(f.fill("NS-host")), 1)
	requireSameVolumes := func(suffix string) {
		t.Helper()
		require.Len(t, stack.State(), len(files))
		for name, file := range files {
			require.Equal(t, file, f.dataFile(stack.Resource(name+suffix)))
			require.FileExists(t, file)
		}
	}

	var flags []string
	for _, r := range stack.State() {
		flags = append(flags, "--replace", r.URN)
	}
	require.Len(t, stack.Up(flags...).Steps, len(files))
	requireSameVolumes("")

	stack.Program(program(declare("Renamed", "CsiVolume", "CsiVolumeRegistration")...))
	stack.Up()
	requireSameVolumes("Renamed")
	stack.Steady("--refresh")
}

func TestPreviewTellsWhatReplaces(t *testing.T) {
	f := setUp(t)
	other := f.Namespace(t)
	const csi, host = "pluginId: folders, name: NS-", "pluginId: mkdir, name: NS-"
	inPlace := []string{"update"}
	deleteFirst := []string{"delete-replaced", "replace", "create-replacement"}
	createFirst := []string{"create-replacement", "replace", "delete-replaced"}
	kept := "pluginId: folders, volumeId: kept, deregisterOnDestroy: false, externalId: "
	path := "nodeId: NODE, hostPath: " + t.TempDir() + ", name: NS-"
	cases := map[string]struct {
		kind, before, after string
		steps               []string
		keepsData           bool
	}{
		"spelling":     {"CsiVolume", csi + "a, volumeId: a, capacityMin: 1GiB", csi + "a, volumeId: a, capacityMin: 1.0 GiB", nil, true},
		"noParameters": {"CsiVolume", csi + "b, volumeId: b, parameters: {a: b}", csi + "b, volumeId: b", nil, true},
		"noSizes":      {"CsiVolume", csi + "c, volumeId: c, capacityMin: 2MiB", csi + "c, volumeId: c", inPlace, true},
		"parameters":   {"CsiVolume", csi + "d, volumeId: d, parameters: {a: b}", csi + "d, volumeId: d, parameters: {a: c}", deleteFirst, false},
		"name":         {"CsiVolume", csi + "e, volumeId: e", csi + "e2, volumeId: e", deleteFirst, false},
		"plugin":       {"CsiVolume", csi + "f, volumeId: f", "pluginId: spare, name: NS-f, volumeId: f", deleteFirst, false},
		"id":           {"CsiVolume", csi + "g, volumeId: g", csi + "g, volumeId: g2", createFirst, true},
		"namespace":    {"CsiVolume", csi + "h, volumeId: h", csi + "h, volumeId: h, namespace: " + other, createFirst, true},
		"topology": {
			"ExternalVolume", csi + "i, volumeId: i",
			csi + "i, volumeId: i, topologyRequest: {required: {topologies: [{segments: {rack: r1}}]}}", deleteFirst, false,
		},
		"neverDeregistered": {"CsiVolumeRegistration", kept + f.storage("NS-one"), kept + f.storage("NS-two"), deleteFirst, true},
		"hostSpelling":      {"DynamicHostVolume", host + "a, capacityMax: 1GiB", host + "a, capacityMax: 1024 MiB, nodeId: NODE", nil, true},
		"hostName":          {"DynamicHostVolume", host + "b", host + "b2", createFirst, false},
		"hostNamespace":     {"DynamicHostVolume", host + "c", host + "c, namespace: " + other, deleteFirst, false},
		"hostConstraint": {
			"DynamicHostVolume", host + "d", host + `d, constraints: [{attribute: "$${node.datacenter}", value: dc1}]`, deleteFirst, false,
		},
		"pathName": {"DynamicHostVolumeRegistration", path + "e", path + "e2", createFirst, true},
	}
	var before, after []string
	want := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(cases)) {
		c := cases[name]
		before, after = append(before, f.declare(name, c.kind, c.before)), append(after, f.declare(name, c.kind, c.after))
		if c.steps != nil {
			want[name] = c.steps
		}
	}
	stack := f.stack(before...)
	stack.Up()
	files := f.writeData(stack)

	stack.Program(program(after...))
	preview := stack.Preview()
	require.Equal(t, want, preview.Steps, preview.Output)
	assert.Contains(t, preview.Output, "Nomad cannot change a volume's parameters, so this replaces the volume and deletes")
	require.Equal(t, want, stack.Up().Steps)
	for name, c := range cases {
		if c.keepsData {
			assert.FileExists(t, files[name], name)
		} else {
			assert.NoFileExists(t, files[name], name)
		}
	}
	stack.Steady("--refresh")

	last := stack.State()
	stack.Destroy()
	for _, r := range last {
		assert.Equal(t, r.Name() == "neverDeregistered", f.Has(t, livePath(r)), r.Name())
	}
	assert.NoFileExists(t, files["id"])
}

// TestHostVolumesOnSeveralNodes has its own cluster, as a second node would change where other
// tests' volumes go, and a second host volume plugin. The lost reply is injected.
func TestHostVolumesOnSeveralNodes(t *testing.T) {
	t.Parallel()
	plugins, err := filepath.Abs("testdata/plugins")
	require.NoError(t, err)
	cluster := harness.Start(t, sandbox.AgentConfig{ExtraHCL: fmt.Sprintf("client { host_volume_plugin_dir = %q }", plugins)})
	f := fixture{Cluster: cluster, t: t, namespace: cluster.Namespace(t)}
	cluster.AddClient(t, sandbox.AgentConfig{ExtraHCL: `client { node_pool = "far" }`})
	volume := func(name, more string) string { return f.declare(name, "DynamicHostVolume", "pluginId: mkdir, "+more) }
	pools := func(name string) (found []string) {
		volumes, _, err := f.API.HostVolumes().List(nil, &api.QueryOptions{Namespace: f.namespace})
		require.NoError(t, err)
		for _, v := range volumes {
			if v.Name == name {
				found = append(found, v.NodePool)
			}
		}
		return found
	}
	proxy := f.Proxy(t)
	proxy.Inject("PUT /v1/volume/host/create", harness.Always, harness.LoseReply)
	sized := func(name, size string) string {
		return f.declare(name, "DynamicHostVolume", fmt.Sprintf("pluginId: sized.sh, name: %s, capacityMin: %s, capacityMax: %[2]s", name, size))
	}
	twins := volume("one", "name: twin") + volume("two", "name: twin")
	stack := f.stack(volume("single", "name: single"), volume("moving", "name: moving, nodePool: default"), twins,
		sized("growing", "1GiB"), volume("switching", "name: switching, nodeId: NODE"))
	stack.Setenv("NOMAD_ADDR", proxy.Address)
	stack.Up()
	require.Len(t, pools("single"), 1)
	require.ElementsMatch(t, []string{"default", "far"}, pools("twin"))
	require.NotEqual(t, stack.Resource("one").ID, stack.Resource("two").ID)

	// A second volume of a name goes to the other node, and does not take over the first.
	proxy.Reset()
	stack.Program(program(volume("single", "name: single"), volume("moving", "name: moving, nodePool: far"), twins,
		sized("growing", "2GiB"), sized("switching", "1GiB"),
		volume("second", "name: single")+"    options: {dependsOn: ['${single}']}\n"))
	steps := stack.Up().Steps
	require.Equal(t, "create-replacement", steps["moving"][0])
	require.Equal(t, "delete-replaced", steps["switching"][0])
	require.Equal(t, []string{"update"}, steps["growing"])
	harness.RequireHolds(t, stack.Resource("growing").Outputs, "{capacity: 2 GiB, capacityBytes: 2147483648, exactCapacityBytes: '2147483648'}")
	f.RequireLive(t, livePath(stack.Resource("switching")), "{PluginID: sized.sh, CapacityBytes: 1073741824}")
	require.ElementsMatch(t, []string{"default", "far"}, pools("single"))
	require.Equal(t, []string{"far"}, pools("moving"))

	stack.Program(program(strings.NewReplacer("one:", "uno:", "two:", "due:").Replace(twins)))
	require.Contains(t, stack.Fail("up").Output, "set nodeId to say which node is meant")
	require.Len(t, pools("twin"), 2)

	stack.Program(program(sized("growing", "1GiB")))
	require.Contains(t, stack.Fail("up").Output, "a volume cannot shrink")
	harness.RequireHolds(t, stack.Resource("growing").Outputs, "{capacityMax: 2GiB}")
}
