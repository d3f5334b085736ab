package cluster

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/project"
	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// documentedRules returns the policy that docs/acl.md gives in the first row that names a token.
func documentedRules(t *testing.T, token string) string {
	t.Helper()
	page := string(must(os.ReadFile(filepath.Join(must(project.Root()), "docs", "acl.md"))))
	row := regexp.MustCompile("(?m)^\\|[^|\n]*`" + token + "`[^|\n]*\\|([^|\n]*)\\|([^|\n]*)\\|$").FindStringSubmatch(page)
	require.NotNil(t, row, "docs/acl.md has no row for %s", token)
	capabilities, rules := strings.ReplaceAll(row[1], "`", `"`), strings.Trim(row[2], "` ")
	switch {
	case strings.HasPrefix(rules, "variables"):
		return `namespace "default" { ` + rules + ` }`
	case strings.Contains(capabilities, `"`):
		return `namespace "default" { capabilities = [` + capabilities + "] }\n" + rules
	}
	return rules
}

func TestEveryTokenIsDocumented(t *testing.T) {
	var published struct{ Resources, Functions map[string]any }
	path := filepath.Join(must(project.Root()), "provider", "cmd", "pulumi-resource-nomad", "schema.json")
	require.NoError(t, json.Unmarshal(must(os.ReadFile(path)), &published))
	maps.Copy(published.Resources, published.Functions)
	for token := range published.Resources {
		if strings.HasPrefix(token, "nomad:") {
			documentedRules(t, token[strings.LastIndex(token, ":")+1:])
		}
	}
}

func TestDocumentedCapabilitiesAreEnough(t *testing.T) {
	t.Parallel()
	// The agent is the test's own, as the destroy drains its node.
	c := harness.Start(t, sandbox.AgentConfig{})
	nodes, _, err := c.API.Nodes().List(nil)
	require.NoError(t, err)
	node := nodes[0].ID
	const task = `group \"g\" {\n task \"t\" {\n driver = \"raw_exec\"\n config {\n command = \"/bin/true\"\n}\n}\n}`
	c.Put(t, "/v1/jobs", `Job: {ID: template, Type: batch, ParameterizedJob: {},
  TaskGroups: [{Name: g, Tasks: [{Name: t, Driver: raw_exec, Config: {command: /bin/true}}]}]}`)
	const mode = `capabilities: [{accessMode: single-node-writer, attachmentMode: file-system}]`
	resources := map[string]string{
		"Job":                           `detach: false, purgeOnDestroy: true, jobspec: "job \"j\" {\n type = \"batch\"\n` + task + `\n}"`,
		"JobDispatch":                   `jobId: template, detach: false`,
		"Variable":                      `path: v, items: {a: b}`,
		"DynamicHostVolume":             `name: made, pluginId: mkdir, ` + mode,
		"DynamicHostVolumeRegistration": fmt.Sprintf(`name: given, nodeId: %s, hostPath: %q, %s`, node, t.TempDir(), mode),
		"NodePool":                      `name: p`,
		"NodeMeta":                      `nodeId: ` + node + `, meta: {a: b}`,
		"NodeDrain":                     `nodeId: ` + node,
		"SchedulerConfig":               `schedulerAlgorithm: spread`,
	}
	functions := map[string]struct{ arguments, want string }{
		"getJob":            {`jobId: "${Job.id}"`, `type: batch`},
		"getJobs":           {`prefix: "${Job.id}"`, `jobs: [{id: j}]`},
		"getVariable":       {`path: "${Variable.path}"`, `path: v`},
		"getVariables":      {`prefix: "${Variable.path}"`, `variables: [{path: v}]`},
		"getNodePools":      {`prefix: "${NodePool.id}"`, `nodePools: [{name: p}]`},
		"getNodeIntroToken": {`nodePool: "${NodePool.id}"`, `nodePool: p`},
	}
	program, outputs := "resources:\n", "outputs:\n"
	provider := func(token string) string {
		program += fmt.Sprintf("  for%s: {type: 'pulumi:providers:nomad', properties: {secretId: %s}}\n",
			token, c.TokenFor(t, documentedRules(t, token)))
		return `options: {provider: "${for` + token + `}"}`
	}
	for token, properties := range resources {
		options := provider(token)
		program += fmt.Sprintf("  %[1]s: {type: 'nomad:%[1]s', properties: {%s}, %s}\n", token, properties, options)
	}
	for token, call := range functions {
		outputs += fmt.Sprintf("  %[1]s: {'fn::invoke': {function: 'nomad:%[1]s', arguments: {%s}, %s}}\n",
			token, call.arguments, provider(token))
	}
	s := c.Stack(t, program+outputs)
	s.Up()
	results := s.Outputs()
	for token, call := range functions {
		harness.RequireHolds(t, results[token], call.want, token)
	}
	s.Destroy("--refresh")
}
