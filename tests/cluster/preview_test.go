package cluster

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// TestPreviewWithUnknownValues moves each input to a value that only the update will know.
func TestPreviewWithUnknownValues(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, sandbox.AgentConfig{Role: sandbox.Server})
	_, fill := texts(c)
	c.Put(t, "/v1/namespace", `Name: other`)
	cases := map[string]struct{ resource, before, after, step string }{
		"items":     {`Variable", properties: {path: a, items: {k: %s}`, "one", "two", "update"},
		"writeOnly": {`Variable", properties: {path: b, itemsWo: %s, itemsWoVersion: %d`, `'{"a": "1"}'`, `'{"a": "2"}'`, "update"},
		"namespace": {`Variable", properties: {path: c, items: {k: v}, namespace: %s`, "default", "other", "replace"},
		"path":      {`Variable", properties: {items: {k: v}, path: %s`, "d", "e", "replace"},
		"ttl":       {`AclToken", properties: {type: management, expirationTtl: %s`, "0s", "1h", "replace"},
		"policies":  {`AclToken", properties: {type: client, policies: [%s]`, "p", "q", "update"},
		"grant":     {`AclPolicy", properties: {rulesHcl: 'node { policy = "read" }', jobAcl: {jobId: j, namespace: %s}`, "default", "other", "update"},
		"identity":  {`NodePool", properties: {nodeIdentityTtl: %s`, "1h", "2h", "update"},
		"bindName":  {`AclBindingRule", properties: {authMethod: "${method.name}", bindType: role, bindName: %s`, "a", "b", "update"},
		"bindType":  {`AclBindingRule", properties: {authMethod: "${method.name}", bindName: a, bindType: %s`, "role", "policy", "update"},
		"method": {`AclAuthMethod", properties: {name: m, type: JWT, tokenLocality: local, maxTokenTtl: 1h,
    config: {jwtValidationPubKeys: [KEY], clockSkewLeeway: %s}`, "0s", "1m", "update"},
	}
	before, after, values := "resources:\n", "resources:\n", ""
	for name, it := range cases {
		line := fill("  " + name + `: {type: "nomad:` + it.resource + "}}\n")
		version := func(n int, value string) string {
			return strings.NewReplacer("%s", value, "%d", strconv.Itoa(n)).Replace(line)
		}
		before += version(1, it.before)
		after += version(2, `"${late.items.`+name+`}"`)
		values += name + ": " + it.after + ", "
	}
	const scheduler = "  scheduler: {type: 'nomad:SchedulerConfig', properties: {preemptionConfig: {system_scheduler_enabled: %s}}}\n"
	before += fmt.Sprintf(scheduler, "true")
	after += fmt.Sprintf(scheduler, `"${gate.expired}"`)
	// A new token's ID is unknown in a preview, and so is all that is read through it.
	after += `  gate: {type: "nomad:AclToken", properties: {type: management}}
  values: {type: "nomad:Variable", properties: {path: "${gate.id}", items: {` + values + `}}}
variables:
  late: {"fn::invoke": {function: "nomad:getVariable", arguments: {path: "${values.path}"}}}
`
	s := c.Stack(t, before)
	s.Up()
	s.Program(after)
	previewed, applied := s.Preview(), s.Up()
	for name, it := range cases {
		assert.Contains(t, previewed.Steps[name], it.step, "%s in the preview:\n%s", name, previewed.Output)
		assert.Contains(t, applied.Steps[name], it.step, "%s in the update:\n%s", name, applied.Output)
	}
	require.Equal(t, []string{"update"}, previewed.Steps["scheduler"])
	require.Equal(t, []string{"update"}, applied.Steps["scheduler"])
	c.RequireLive(t, "/v1/var/b", `Items: {a: "2"}`)
	require.True(t, c.Has(t, "/v1/var/c?namespace=other"))
	require.False(t, c.Has(t, "/v1/var/c"))
}
