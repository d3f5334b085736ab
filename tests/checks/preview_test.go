package checks_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

const runsTrue = `driver = "raw_exec"
config { command = "/bin/true" }`

func reads(path string) string {
	return fmt.Sprintf("%s\ntemplate {\ndestination = \"local/out\"\ndata = %q\n}", runsTrue, `{{ with nomadVar "`+path+`" }}{{ .key }}{{ end }}`)
}

func properties(resource object) object { return resource["properties"].(object) }

func TestAMistakeIsAWarningUntilTheJobAsksForAnErrorThroughTheCLI(t *testing.T) {
	t.Parallel()
	cluster := harness.Nomad(t)
	namespace, proxy, s := cluster.Namespace(t), cluster.Proxy(t), cluster.Stack(t, "")
	s.Setenv("NOMAD_ADDR", proxy.Address)
	file := jobResource(namespace, batchJob("file", "", "driver = \"raw_exec\"\nconfig { comand = \"/bin/true\" }"))
	typed := object{"type": "nomad:Job", "properties": object{"namespace": namespace, "spec": object{
		"id": "typed", "type": "batch", "datacenters": []string{"nowhere"}, "groups": []object{{"name": "g", "tasks": []object{{
			"name": "t", "driver": "docker",
			"config": object{"image": "127.0.0.1:9/Public", "args": []any{object{"fn::secret": "pass$${hunter2}word"}}},
		}}}},
	}}}
	s.WriteFile("pack/metadata.hcl", "app {\n  url = \"\"\n}\npack {\n  name = \"pack\"\n  version = \"1\"\n}")
	s.WriteFile("pack/variables.hcl", "")
	s.WriteFile("pack/templates/packed.nomad.tpl", batchJob("packed", "", `driver = "raw_exec"`+"\nconfig {}"))
	pack := object{"type": "nomad:Pack", "properties": object{"namespace": namespace, "path": "./pack"}}
	resources := map[string]object{"file": file, "typed": typed, "pack": pack}
	declare(t, s, resources)

	warned := previewOf(t, s.Run("preview", "--json"))
	const printed = `group "g" task "t" config.comand: the raw_exec driver has no such key. Did you mean "command"? [config-key]`
	require.Len(t, warned.warnings["file"], 1)
	assert.Contains(t, warned.warnings["file"][0], printed)
	assert.Equal(t, []finding{{"config-key", "g", "t", "config.comand", `the raw_exec driver has no such key. Did you mean "command"?`}},
		warned.findings["file"])
	assert.Equal(t, "image-name interpolation", warned.rules()["typed"])
	assert.Contains(t, warned.findings["typed"][0].Message, "127.0.0.1:9/Public")
	assert.NotContains(t, warned.output, "hunter2")
	assert.Contains(t, warned.output, "[config-missing]")

	// The gate needs no plan, which this token cannot have.
	delete(resources, "typed")
	delete(resources, "pack")
	declare(t, s, resources)
	s.Configure("failPreviewOn", []string{"mistakes"})
	assert.Contains(t, s.Fail("preview").Output, printed)
	s.Setenv("NOMAD_TOKEN", cluster.TokenFor(t, `namespace "*" { policy = "read" }`))
	properties(file)["skipChecks"] = []string{"config-keys"}
	declare(t, s, resources)
	assert.Contains(t, s.Fail("preview").Output, `skipChecks has "config-keys", which is no rule; the rules are config-key, `)
	properties(file)["skipChecks"] = []string{"config-key"}
	declare(t, s, resources)
	assert.NotContains(t, s.Preview().Output, "config.comand")

	// A job that is deployed is not judged again until it changes.
	s.Setenv("NOMAD_TOKEN", cluster.Token)
	delete(properties(file), "skipChecks")
	declare(t, s, resources)
	s.Up()
	proxy.Reset()
	assert.NotContains(t, s.Steady().Output, "config.comand")
	assert.Empty(t, proxy.Requests("."))
}

func TestFactsAreReadOnceAndOnlyAsFarAsTheTokenMay(t *testing.T) {
	t.Parallel()
	for version, start := range map[string]func(testing.TB) *harness.Cluster{"current": harness.Nomad, "old": harness.OldNomad} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			cluster := start(t)
			namespace, proxy, s := cluster.Namespace(t), cluster.Proxy(t), cluster.Stack(t, "")
			s.Setenv("NOMAD_ADDR", proxy.Address)
			const item = "an item that is never printed"
			for _, path := range []string{"nomad/jobs", "team/db"} {
				_, _, err := cluster.API.Variables().Create(&api.Variable{Path: path, Items: api.VariableItems{"key": item}},
					&api.WriteOptions{Namespace: namespace})
				require.NoError(t, err)
			}
			mayRead := fmt.Sprintf(`namespace %q { variables { path "team/*" { capabilities = ["read"] } } }`, namespace)
			_, err := cluster.API.ACLPolicies().Upsert(&api.ACLPolicy{
				Name: namespace, Rules: mayRead, JobACL: &api.JobACL{Namespace: namespace, JobID: "granted"},
			}, nil)
			require.NoError(t, err)

			resources := map[string]object{}
			for id, path := range map[string]string{
				"own": "nomad/jobs", "missing": "nomad/jobs/missing", "forbidden": "team/db", "granted": "team/db", "supplied": "team/new",
			} {
				resources[id] = jobResource(namespace, batchJob(id, "", reads(path)))
			}
			for _, id := range []string{"consul", "consul-too"} {
				resources[id] = jobResource(namespace, batchJob(id, `service { name = "web" }`, runsTrue))
			}
			resources["native"] = jobResource(namespace, batchJob("native", "service {\nname = \"web\"\nprovider = \"nomad\"\n}", runsTrue))
			// Each provider is a process of its own.
			resources["admin"] = object{"type": "pulumi:providers:nomad", "properties": object{"address": cluster.Address}}
			resources["variable"] = object{"type": "nomad:Variable", "properties": object{
				"namespace": namespace, "path": "team/new", "items": object{"key": item},
			}}
			resources["policy"] = object{"type": "nomad:AclPolicy", "options": object{"provider": "${admin}"}, "properties": object{
				"name": namespace + "-new", "rulesHcl": mayRead, "jobAcl": object{"namespace": namespace, "jobId": "supplied"},
			}}
			resources["supplied"]["options"] = object{"dependsOn": []string{"${variable}", "${policy}"}}
			// What is coming for one job excuses no other.
			resources["missing"]["options"] = resources["supplied"]["options"]
			resources["forbidden"]["options"] = resources["supplied"]["options"]
			declare(t, s, resources)

			full := previewOf(t, s.Run("preview", "--json"))
			assert.Equal(t, map[string]string{
				"missing": "variable-missing", "forbidden": "variable-access", "consul": "no-consul", "consul-too": "no-consul",
			}, full.rules())
			assert.Contains(t, strings.Join(full.warnings["consul"], "\n"), "${attr.consul.version}", "Nomad finds no node for it")
			assert.Empty(t, full.warnings["native"])
			assert.NotContains(t, full.output, item)
			for pattern, count := range map[string]int{
				"/v1/nodes$": 2, "/v1/node/": 1, "/v1/vars$": 1, "/v1/var/nomad/jobs": 1, "/v1/acl/policies$": 1, "/v1/acl/policy/" + namespace + "$": 1,
			} {
				assert.Len(t, proxy.Requests(pattern), count, pattern)
			}

			// A name that only the update will know could be any.
			resources["token"] = object{"type": "nomad:AclToken", "properties": object{"type": "management"}}
			properties(resources["variable"])["path"] = "${token.accessorId}"
			properties(resources["policy"])["jobAcl"] = object{"namespace": "${token.accessorId}", "jobId": "${token.accessorId}"}
			declare(t, s, resources)
			assert.Equal(t, map[string]string{"consul": "no-consul", "consul-too": "no-consul"}, previewOf(t, s.Run("preview", "--json")).rules())

			for _, name := range []string{"admin", "token", "variable", "policy", "supplied"} {
				delete(resources, name)
			}
			delete(resources["missing"], "options")
			delete(resources["forbidden"], "options")
			declare(t, s, resources)
			s.Setenv("NOMAD_TOKEN", cluster.TokenFor(t, `namespace "*" { policy = "write" }`))
			limited := previewOf(t, s.Run("preview", "--json"))
			assert.Len(t, limited.findings, len(resources))
			assert.Empty(t, limited.rules())
		})
	}
}
