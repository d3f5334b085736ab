package pack_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestNoSecretIsInThePluginsMostVerboseLog(t *testing.T) {
	t.Parallel()
	c := harness.Nomad(t)
	s := c.Stack(t, `
variables:
  password: {fn::secret: marker-of-a-secret}
  text: {fn::invoke: {function: "nomad:getPack", arguments: {path: shop, vars: {password: "${password}"}}, return: jobs}}
  read: {fn::invoke: {function: "nomad:getVariable", arguments: {path: "${settings.path}", namespace: %[1]s}, return: items}}
resources:
  settings: {type: nomad:Variable, properties: {path: settings, namespace: %[1]s, items: {password: "${password}"}}}
  token: {type: nomad:AclToken, properties: {type: client, policies: [none]}}
  shop: {type: nomad:Pack, properties: {path: shop, namespace: %[1]s, vars: {password: "${password}"}}}
  named: {type: nomad:Pack, properties: {path: named, namespace: %[1]s, deploymentName: {fn::secret: marker-of-a-name}}}
outputs: {token: "${token.secretId}", text: "${text}", read: "${read}"}`, c.Namespace(t))
	writePack(s, "shop", `variable "password" {}`, map[string]string{"web": service("web", "", `A = [[ var "password" . | b64enc | quote ]]`)})
	writePack(s, "named", "", map[string]string{"worker": service("worker", "", "")})

	// Each process logs to a file of its own there. That of YAML's language host does have the secrets.
	logDir := t.TempDir()
	s.Setenv("TMPDIR", logDir)
	written := s.Up("-v=11", "--logflow", "--debug").Output + s.StateText()
	logs, err := filepath.Glob(filepath.Join(logDir, harness.CurrentPlugin+".*"))
	require.NoError(t, err)
	require.NotEmpty(t, logs)
	for _, name := range logs {
		log, err := os.ReadFile(name)
		require.NoError(t, err)
		written += string(log)
	}
	for _, secret := range []string{"marker-of-a", "bWFya2VyLW9mLWEtc2VjcmV0", s.Outputs()["token"].(string), c.Token} {
		require.NotContains(t, written, secret)
	}
}
