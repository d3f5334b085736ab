package cluster

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestWritesThroughASecondaryRegion(t *testing.T) {
	t.Parallel()
	first := harness.Start(t, sandbox.AgentConfig{Role: sandbox.Server})
	second := harness.Start(t, sandbox.AgentConfig{
		Role: sandbox.Server, Region: "eu", Join: []*sandbox.Agent{first.Agent},
		ExtraHCL: fmt.Sprintf("acl { replication_token = %q }\nserver { authoritative_region = \"global\" }", first.Token),
	})
	harness.Eventually(t, "the token has reached the second region", func() bool {
		_, _, err := second.API.ACLTokens().List(nil)
		return err == nil
	})
	_, fill := texts(second)
	program := fill(`
resources:
  policy: {type: "nomad:AclPolicy", properties: {description: %[1]s, rulesHcl: 'node { policy = "read" }'}}
  role: {type: "nomad:AclRole", properties: {description: %[1]s, policies: [{name: "${policy.name}"}]}}
  token: {type: "nomad:AclToken", properties: {name: %[1]s, type: client, global: true, roles: [{id: "${role.id}"}]}}
  namespace: {type: "nomad:Namespace", properties: {description: %[1]s}}
  pool: {type: "nomad:NodePool", properties: {description: %[1]s}}
  scheduler: {type: "nomad:SchedulerConfig", properties: {schedulerAlgorithm: %[1]s}}
  method:
    type: nomad:AclAuthMethod
    properties: {type: JWT, tokenLocality: global, maxTokenTtl: 1h, config: {jwtValidationPubKeys: [KEY]}}
  rule: {type: "nomad:AclBindingRule", properties: {description: %[1]s, authMethod: "${method.name}", bindType: management}}
`)
	s := second.Stack(t, "")
	for _, value := range []string{"binpack", "spread"} {
		s.Program(program, value)
		s.Up()
		s.Steady()
	}
	require.Equal(t, "nomad-scheduler-configuration-eu", s.Resource("scheduler").ID)
	first.RequireLive(t, "/v1/operator/scheduler/configuration", `SchedulerConfig: {SchedulerAlgorithm: binpack}`)
	first.RequireLive(t, s.Resource("token").Expand("/v1/acl/token/{id}"), `Name: spread`)
}
