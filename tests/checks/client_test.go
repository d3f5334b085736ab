//go:build services

package checks_test

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// form is a job of testdata/mistakes.yaml.
type form struct{ Driver, Config, Task, Group, Template, Env string }

func (f form) file(t *testing.T, id string) string {
	config, task := f.Config, f.Task
	if f.Driver == "" {
		config += "\nnetwork_mode = \"host\"\ncommand = \"/bin/sh\""
		if !strings.Contains(config, "IMAGE") {
			config += "\nimage = \"IMAGE\""
		}
	}
	for isEnv, data := range map[bool]string{false: f.Template, true: f.Env} {
		if data != "" {
			task += fmt.Sprintf("\ntemplate {\ndestination = \"local/out\"\nenv = %t\ndata = %q\n}", isEnv, data)
		}
	}
	task = fmt.Sprintf("driver = %q\nconfig {\n%s\n}\n%s", cmp.Or(f.Driver, "docker"), cmp.Or(config, `command = "/bin/true"`), task)
	group := cmp.Or(f.Group, "network {\nport \"http\" {}\nport \"my-db\" {}\n}")
	return strings.NewReplacer("IMAGE", sandbox.Image, "FOLDER", t.TempDir(), "/ID", "/"+id).Replace(batchJob(id, group, task))
}

// outcome waits until a job's task has ended, or waits for a template. It returns what the client has said.
func outcome(t *testing.T, cluster *harness.Cluster, namespace, id string, mayHang bool) (status, events string) {
	t.Helper()
	harness.Eventually(t, "the job "+id+" ends", func() bool {
		allocations, _, err := cluster.API.Jobs().Allocations(id, false, &api.QueryOptions{Namespace: namespace})
		require.NoError(t, err)
		if len(allocations) == 0 || allocations[0].TaskStates["t"] == nil {
			return false
		}
		status, events = allocations[0].ClientStatus, ""
		for _, event := range allocations[0].TaskStates["t"].Events {
			events += event.DisplayMessage + "\n"
		}
		hangs := mayHang && strings.Contains(events, "Missing: ")
		return status == api.AllocClientStatusComplete || status == api.AllocClientStatusFailed || hangs
	})
	return status, events
}

func TestEachMistakeFailsOnAClientAndItsRightFormRuns(t *testing.T) {
	var cases map[string]struct {
		Rule, Fails  string
		Wrong, Right form
	}
	text, err := os.ReadFile("testdata/mistakes.yaml")
	require.NoError(t, err)
	require.NoError(t, yaml.Unmarshal(text, &cases))

	cluster := harness.Production(t).Cluster
	namespace := cluster.Namespace(t)
	_, _, err = cluster.API.Variables().Create(&api.Variable{Path: "team/db", Items: api.VariableItems{"key": "a"}},
		&api.WriteOptions{Namespace: namespace})
	require.NoError(t, err)
	_, err = cluster.API.ACLPolicies().Upsert(&api.ACLPolicy{
		Name: namespace, JobACL: &api.JobACL{Namespace: namespace, JobID: "forbidden-variable-right"},
		Rules: `namespace "*" { variables { path "team/*" { capabilities = ["read"] } } }`,
	}, nil)
	require.NoError(t, err)

	// The mistake of no-consul needs a cluster with no Consul, and is among the tests that need no services.
	withConsul := form{Driver: "raw_exec", Group: `service { name = "web" }`}
	resources, rules := map[string]object{"consul": jobResource(namespace, withConsul.file(t, "consul"))}, map[string]string{}
	for name, c := range cases {
		resources[name] = jobResource(namespace, c.Wrong.file(t, name))
		resources[name+"-right"] = jobResource(namespace, c.Right.file(t, name+"-right"))
		rules[name] = c.Rule
	}
	s := cluster.Stack(t, "")
	declare(t, s, resources)
	shown := previewOf(t, s.Run("preview", "--json"))
	assert.Equal(t, rules, shown.rules())
	assert.Len(t, shown.warnings, len(cases), "only the mistakes have warnings: %v", shown.warnings)

	s.Up()
	for name, c := range cases {
		t.Log(name, shown.warnings[name])
		status, events := outcome(t, cluster, namespace, name, true)
		assert.NotEqual(t, api.AllocClientStatusComplete, status, name)
		assert.Contains(t, events, c.Fails, name)
		assert.NotContains(t, events, "Task started", name)
		status, events = outcome(t, cluster, namespace, name+"-right", false)
		assert.Equal(t, api.AllocClientStatusComplete, status, "%s: %s", name, events)
	}
	status, events := outcome(t, cluster, namespace, "consul", false)
	assert.Equal(t, api.AllocClientStatusComplete, status, events)
}

func TestANodeThatAllowsHostAccessGetsNoWarning(t *testing.T) {
	services, err := sandbox.StartServices(t.Context())
	require.NoError(t, err)
	t.Cleanup(services.Stop)
	cluster := harness.Start(t, sandbox.AgentConfig{Services: services, ExtraHCL: fmt.Sprintf(`plugin "docker" {
  config {
    endpoint         = %q
    allow_privileged = true
    volumes { enabled = true }
  }
}`, services.Docker.Host)})
	namespace, s := cluster.Namespace(t), cluster.Stack(t, "")
	mounts := jobResource(namespace, form{Config: `volumes = ["FOLDER:/data"]`}.file(t, "mounts"))
	declare(t, s, map[string]object{"mounts": mounts})
	s.Up()
	status, events := outcome(t, cluster, namespace, "mounts", false)
	require.Equal(t, api.AllocClientStatusComplete, status, events)

	// A privileged container is only previewed.
	both := form{Config: "privileged = true\nvolumes = [\"FOLDER:/data\"]"}
	declare(t, s, map[string]object{"mounts": mounts, "both": jobResource(namespace, both.file(t, "both"))})
	shown := previewOf(t, s.Run("preview", "--json"))
	assert.Equal(t, map[string][]finding{"both": {}}, shown.findings)
	assert.Empty(t, shown.warnings)
}
