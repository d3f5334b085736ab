package adopt_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
	"github.com/puluminomad/pulumi-nomad/tests/volume/csiplugin"
)

const (
	itemSecret   = "secret-of-an-item"
	clientSecret = "secret-of-a-client"
	volumeSecret = "secret-of-a-volume"
	// oddID starts with a digit, and holds what a path, an import ID and Pulumi YAML give a meaning.
	oddID = "9/é@${x}"
)

// sampleResources are the names of what is adopted from the sample cluster.
var sampleResources = []string{
	"global-scheduler", "gpu-pool", "shop-namespace", "read-policy", "shop-web-policy", "ops-role", "sso-auth", "sso-ops-rule",
	"app-db-variable", "shop-nomad-jobs-web-variable", "folders-job", "shop-db-volume", "shop-cache-volume", "logs-volume",
	"nomad-9-e-x-job", "mesh-job", "report-job", "stale-job", "shop-web-job",
}

var (
	sampleAgent = harness.Shared(sandbox.AgentConfig{})
	sampleOnce  sync.Once
	sampleReady bool
)

// sample returns a cluster that has some of everything. No test may change it.
func sample(t testing.TB) *harness.Cluster {
	c := sampleAgent(t)
	sampleOnce.Do(func() {
		addAccess(t, c)
		addVolumes(t, c)
		addJobs(t, c)
		sampleReady = true
	})
	require.True(t, sampleReady, "another test has failed to fill the cluster")
	return c
}

func addAccess(t testing.TB, c *harness.Cluster) {
	for _, write := range [][2]string{
		{"operator/scheduler/configuration", `{SchedulerAlgorithm: spread, PreemptionConfig: {SystemSchedulerEnabled: true, BatchSchedulerEnabled: true}}`},
		{"node/pools", `{Name: gpu, Meta: {"<<": merge, "fn::join": call}}`},
		{"namespace", `{Name: shop, Description: "e\u0301 ${x}", Capabilities: {DisabledTaskDrivers: [qemu]}}`},
		{"acl/policy/read", `{Name: read, Rules: "\tnode {\n  policy = \"read\"\n}\n"}`},
		{"acl/policy/shop-web", `{Name: shop-web, Rules: 'agent { policy = "read" }', JobACL: {Namespace: shop, JobID: web}}`},
		{"acl/role", `{Name: ops, Policies: [{Name: read}]}`},
		{"acl/auth-method", `{Name: sso, Type: OIDC, TokenLocality: local, MaxTokenTTL: 1h, Default: true, Config: {OIDCClientID: nomad,
			OIDCDiscoveryURL: "https://127.0.0.1:1", OIDCClientSecret: ` + clientSecret + `, AllowedRedirectURIs: ["http://127.0.0.1:1"]}}`},
		{"acl/binding-rule", `{AuthMethod: sso, BindType: role, BindName: ops, Selector: '"ops" in list.groups'}`},
		{"var/app/db", `{Items: {password: ` + itemSecret + `}}`},
		{"var/nomad/jobs/web?namespace=shop", `{Items: {password: ` + itemSecret + `}}`},
		{"var/pulumi-nomad/holders/other", `{Items: {holder: other}}`},
		{"var/leader?lock-acquire", `{Items: {holder: me}, Lock: {TTL: 1h, LockDelay: 10s}}`},
	} {
		c.Put(t, "/v1/"+write[0], write[1])
	}
}

func addVolumes(t testing.TB, c *harness.Cluster) {
	self, err := os.Executable()
	require.NoError(t, err)
	store := csiplugin.Store(filepath.Join(c.Dir, "store"))
	require.NoError(t, os.MkdirAll(store.Folder("disk-1"), 0o700))
	c.RunJob(t, "default", fmt.Sprintf(`job "folders" {
  group "plugin" {
    task "plugin" {
      driver = "raw_exec"
      config {
        command = %q
        args    = ["csi-plugin", %q]
      }
      csi_plugin {
        id             = "folders"
        type           = "monolith"
        health_timeout = "3m"
      }
    }
  }
}`, self, store), 1)
	const capability = `RequestedCapabilities: [{AccessMode: single-node-writer, AttachmentMode: file-system}]`
	c.Put(t, "/v1/volume/host/create?namespace=shop", `{Volume: {Name: cache, Namespace: shop, PluginID: mkdir, `+capability+`}}`)
	c.Put(t, "/v1/volume/host/register", fmt.Sprintf(`{Volume: {Name: logs, NodeID: %s, HostPath: %s, %s}}`, c.NodeID(t), store, capability))
	harness.Eventually(t, "the plugin is healthy and the volumes are ready", func() bool {
		plugins, _, _ := c.API.CSIPlugins().List(nil)
		volumes, _, _ := c.API.HostVolumes().List(nil, &api.QueryOptions{Namespace: "*"})
		return len(plugins) == 1 && plugins[0].ControllersHealthy*plugins[0].NodesHealthy == 1 &&
			len(volumes) == 2 && volumes[0].State == api.HostVolumeStateReady && volumes[1].State == api.HostVolumeStateReady
	})
	c.Put(t, "/v1/volume/csi/db?namespace=shop", `{Volumes: [{ID: db, Name: database, Namespace: shop, PluginID: folders, ExternalID: disk-1,
		Secrets: {key: `+volumeSecret+`}, MountOptions: {FSType: ext4}, `+capability+`}]}`)
}

// small is a job that no node takes. top is HCL for the job's own level.
func small(id, top string) string {
	return fmt.Sprintf("job %q {\n  datacenters = [\"nowhere\"]\n  %s\n  group \"g\" {\n    task \"t\" {\n      driver = \"docker\"\n    }\n  }\n}\n", id, top)
}

func runWithCLI(t testing.TB, c *harness.Cluster, namespace string, file harness.JobFile) {
	_, stderr, err := file.Run(t, append(c.Env(), "NOMAD_NAMESPACE="+namespace), "-detach")
	require.NoError(t, err, stderr)
}

// runWithoutSource registers a job as the API does, after edit.
func runWithoutSource(t testing.TB, c *harness.Cluster, hcl string, edit func(*api.Job)) {
	job, err := c.API.Jobs().ParseHCL(hcl, true)
	require.NoError(t, err)
	edit(job)
	_, _, err = c.API.Jobs().Register(job, nil)
	require.NoError(t, err)
}

func testdata(t testing.TB, name string) string {
	text, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return string(text)
}

func addScaledJobs(t testing.TB, c *harness.Cluster) {
	runWithCLI(t, c, "shop", harness.JobFile{
		Text: testdata(t, "web.nomad.hcl"), Vars: map[string]string{"image": "web:${TAG}", "ports": `["http", "admin"]`},
	})
	scale(t, c, "shop", "web", "app", 4)
	runWithoutSource(t, c, testdata(t, "mesh.nomad.hcl"), func(*api.Job) {})
}

func scale(t testing.TB, c *harness.Cluster, namespace, job, group string, count int) {
	_, _, err := c.API.Jobs().Scale(job, group, &count, "", false, nil, &api.WriteOptions{Namespace: namespace})
	require.NoError(t, err)
}

func addJobs(t testing.TB, c *harness.Cluster) {
	addScaledJobs(t, c)
	for id, top := range map[string]string{
		"report": "type = \"batch\"\r\n  periodic {\r\n    crons = [\"0 0 1 1 *\"]\r\n  }", "stale": "", "old": "",
	} {
		runWithCLI(t, c, "default", harness.JobFile{Text: small(id, top)})
	}
	runWithoutSource(t, c, small("stale", "priority = 70"), func(*api.Job) {})
	runWithoutSource(t, c, small("odd", ""), func(job *api.Job) {
		// The text is the last thing in its resource, where YAML would add the empty line that follows.
		job.ID, job.TaskGroups[0].Tasks[0].Templates = new(oddID), []*api.Template{{DestPath: new("a"), EmbeddedTmpl: new("a\nb\n\n")}}
	})
	_, _, err := c.API.Jobs().PeriodicForce("report", nil)
	require.NoError(t, err)
	_, _, err = c.API.Jobs().Deregister("old", false, nil)
	require.NoError(t, err)
}

// snapshot returns the objects that a project can hold, by kind and name, as Nomad serves them.
func snapshot(t testing.TB, c *harness.Cluster) map[string]object {
	objects := map[string]object{"scheduler": c.Get(t, "/v1/operator/scheduler/configuration")["SchedulerConfig"].(object)}
	for _, kind := range [][4]string{
		{"namespaces", "namespace", "Name", "Name"}, {"node/pools", "node/pool", "Name", "Name"},
		{"acl/policies", "acl/policy", "Name", "Name"}, {"acl/roles", "acl/role", "ID", "Name"},
		{"acl/auth-methods", "acl/auth-method", "Name", "Name"}, {"acl/binding-rules", "acl/binding-rule", "ID", "AuthMethod"},
		{"vars", "var", "Path", "Path"}, {"jobs", "job", "ID", "ID"},
		{"volumes?type=csi", "volume/csi", "ID", "ID"}, {"volumes?type=host", "volume/host", "ID", "Name"},
	} {
		var entries []object
		_, err := c.API.Raw().Query("/v1/"+kind[0], &entries, &api.QueryOptions{Namespace: "*"})
		require.NoError(t, err)
		for _, entry := range entries {
			isRecord := strings.HasPrefix(fmt.Sprint(entry["Path"]), "pulumi-nomad/")
			if parent, _ := entry["ParentID"].(string); parent != "" || entry["Stop"] == true || entry["Lock"] != nil || isRecord {
				continue
			}
			namespace, _ := entry["Namespace"].(string)
			objects[fmt.Sprint(kind[1], " ", entry[kind[3]], " ", namespace)] =
				c.Get(t, "/v1/"+kind[1]+"/"+url.PathEscape(entry[kind[2]].(string))+"?namespace="+namespace)
		}
	}
	return objects
}

// indexes returns what moves when an object is written. A job's own ModifyIndex also moves with its status.
func indexes(t testing.TB, c *harness.Cluster) map[string][]any {
	all := map[string][]any{}
	for name, live := range snapshot(t, c) {
		if all[name] = []any{live["JobModifyIndex"], live["Version"]}; live["JobModifyIndex"] == nil {
			require.NotNil(t, live["ModifyIndex"], name)
			all[name] = []any{live["ModifyIndex"]}
		}
	}
	return all
}

var (
	pluginState = regexp.MustCompile(`^(Controller|Nodes|Provider|Schedulable)`)
	uuid        = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
)

// contents returns the objects without what two equal ones differ in.
func contents(t testing.TB, c *harness.Cluster) map[string]string {
	all := map[string]string{}
	for name, live := range snapshot(t, c) {
		if live["PluginID"] == "mkdir" {
			delete(live, "HostPath")
		}
		if live["ExternalID"] != nil {
			// These follow the CSI plugin, which may still be starting.
			maps.DeleteFunc(live, func(key string, _ any) bool { return pluginState.MatchString(key) })
		}
		if live["BindType"] != nil {
			// It covers the rule's ID.
			delete(live, "Hash")
		}
		if live["TaskGroups"] == nil {
			delete(live, "ID")
		}
		text, err := json.MarshalIndent(essence(live), "", " ")
		require.NoError(t, err)
		// A source that calls uuidv4 gives another value each time.
		all[name] = uuid.ReplaceAllString(string(text), "UUID")
	}
	return all
}

func essence(value any) any {
	switch value := value.(type) {
	case []any:
		if len(value) == 0 {
			return nil
		}
		for i := range value {
			value[i] = essence(value[i])
		}
	case object:
		if policy, isScaled := value["Scaling"].(object); isScaled {
			delete(policy, "ID")
			delete(value, "Count")
		}
		if value["Target"] != nil && value["Max"] != nil {
			delete(value, "ID")
		}
		for _, key := range []string{
			"CreateIndex", "ModifyIndex", "JobModifyIndex", "CreateTime", "ModifyTime", "SubmitTime", "Version", "Stable", "Status",
			"NomadTokenID", "NodeID",
		} {
			delete(value, key)
		}
		// Nomad does not tell an empty list or map from none.
		for key := range value {
			if value[key] = essence(value[key]); value[key] == nil {
				delete(value, key)
			}
		}
		if len(value) == 0 {
			return nil
		}
	}
	return value
}
