// Package volume_test runs volumes through the engine, against a real Nomad with a real CSI plugin.
package volume_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
	"github.com/puluminomad/pulumi-nomad/tests/volume/csiplugin"
)

// TestMain also serves as the CSI plugin, which saves building one.
func TestMain(m *testing.M) {
	csiplugin.ServeIfAsked()
	harness.Main(m)
}

const (
	writer     = "{accessMode: single-node-writer, attachmentMode: file-system}"
	reader     = "{accessMode: single-node-reader-only, attachmentMode: file-system}"
	liveWriter = "{AccessMode: single-node-writer, AttachmentMode: file-system}"
	liveReader = "{AccessMode: single-node-reader-only, AttachmentMode: file-system}"
)

func storeOf(cluster *harness.Cluster) csiplugin.Store {
	return csiplugin.Store(filepath.Join(cluster.Dir, "store"))
}

func pluginJob(t *testing.T, cluster *harness.Cluster, id string) string {
	job, err := csiplugin.Job(id, storeOf(cluster))
	require.NoError(t, err)
	return job
}

func userJob(volume string) string {
	return fmt.Sprintf(`job "user" {
  group "user" {
    volume "data" {
      type            = "host"
      source          = %q
      access_mode     = "single-node-writer"
      attachment_mode = "file-system"
    }
    %s
  }
}`, volume, harness.SlowTask)
}

// fixture is a namespace of its own on the shared agent, which runs the plugins "folders" and "spare".
type fixture struct {
	*harness.Cluster
	t         *testing.T
	namespace string
	store     csiplugin.Store
}

var startPlugins sync.Once

func setUp(t *testing.T) fixture {
	t.Parallel()
	cluster := harness.Nomad(t)
	startPlugins.Do(func() {
		for _, id := range []string{"folders", "spare"} {
			cluster.RunJob(t, "default", pluginJob(t, cluster, id), 1)
		}
	})
	harness.Eventually(t, "the plugins are healthy", func() bool {
		plugins, _, _ := cluster.API.CSIPlugins().List(nil)
		return len(plugins) == 2 && plugins[0].ControllersHealthy*plugins[0].NodesHealthy*plugins[1].ControllersHealthy*plugins[1].NodesHealthy == 1
	})
	return fixture{cluster, t, cluster.Namespace(t), storeOf(cluster)}
}

// fill replaces NS, which also keeps names apart between tests, and NODE.
func (f fixture) fill(text string) string {
	return strings.NewReplacer("NS", f.namespace, "NODE", f.NodeID(f.t)).Replace(text)
}

// declare returns one resource of a program. Its properties are the members of a YAML flow mapping.
func (f fixture) declare(name, kind, properties string) string {
	if !strings.Contains(properties, "namespace:") {
		properties += ", namespace: NS"
	}
	if !strings.Contains(properties, "capabilities:") {
		properties += ", capabilities: [" + writer + "]"
	}
	return f.fill(fmt.Sprintf("  %s:\n    type: nomad:%s\n    properties: {%s}\n", name, kind, properties))
}

func (f fixture) stack(resources ...string) *harness.Stack {
	return f.Stack(f.t, program(resources...))
}

func program(resources ...string) string { return "resources:\n" + strings.Join(resources, "") }

// storage makes a volume in the plugin's store, as if by hand, and returns its ID there.
func (f fixture) storage(name string) string {
	id := f.fill(name)
	require.NoError(f.t, os.MkdirAll(f.store.Folder(id), 0o700))
	return id
}

func (f fixture) csiPath(id string) string { return f.fill("/v1/volume/csi/" + id + "?namespace=NS") }

func livePath(r harness.Resource) string {
	if strings.Contains(r.Type, "Host") {
		return r.Expand("/v1/volume/host/{id}?namespace={namespace}")
	}
	return r.Expand("/v1/volume/csi/{id}?namespace={namespace}")
}

// dataFile returns the path of a file among a volume's data.
func (f fixture) dataFile(r harness.Resource) string {
	live := f.Get(f.t, livePath(r))
	if path, isHost := live["HostPath"].(string); isHost {
		return filepath.Join(path, "data")
	}
	return filepath.Join(f.store.Folder(live["ExternalID"].(string)), "data")
}

// writeData puts a file into each of the stack's volumes, and returns the paths by resource name.
func (f fixture) writeData(stack *harness.Stack) map[string]string {
	files := map[string]string{}
	for _, r := range stack.State() {
		files[r.Name()] = f.dataFile(r)
		require.NoError(f.t, os.WriteFile(files[r.Name()], []byte("precious"), 0o600))
	}
	return files
}
