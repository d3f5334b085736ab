package pack_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestNoSecretIsInTheMostVerboseLog(t *testing.T) {
	t.Parallel()
	c := harness.Nomad(t)
	s := c.Stack(t, `
config:
  password: {type: string, secret: true}
  deployment: {type: string, secret: true}
variables:
  text: {fn::invoke: {function: "nomad:getPack", arguments: {path: shop, vars: {password: "${password}"}}, return: jobs}}
  read: {fn::invoke: {function: "nomad:getVariable", arguments: {path: "${settings.path}", namespace: %[1]s}, return: items}}
resources:
  settings: {type: nomad:Variable, properties: {path: settings, namespace: %[1]s, items: {password: "${password}"}}}
  token: {type: nomad:AclToken, properties: {type: client, policies: [none]}}
  shop: {type: nomad:Pack, properties: {path: shop, namespace: %[1]s, vars: {password: "${password}"}}}
  named: {type: nomad:Pack, properties: {path: named, namespace: %[1]s, deploymentName: "${deployment}"}}
outputs: {token: "${token.secretId}", text: "${text}", read: "${read}"}`, c.Namespace(t))
	s.Run("config", "set-all", "--secret", "password=marker-of-a-secret", "--secret", "deployment=marker-of-a-name")
	writePack(s, "shop", `variable "password" {}`, map[string]string{"web": service("web", "", `A = [[ var "password" . | b64enc | quote ]]`)})
	writePack(s, "named", "", map[string]string{"worker": service("worker", "", "")})

	log := s.Up("-v=11", "--logflow", "--logtostderr", "--debug").Output
	require.Contains(t, log, "Marshaling property", "the engine's own log is there")
	for _, secret := range []string{"marker-of-a", "bWFya2VyLW9mLWEtc2VjcmV0", s.Outputs()["token"].(string), c.Token} {
		require.NotContains(t, log, secret)
		require.NotContains(t, s.StateText(), secret)
	}
}
