package cluster

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestFreezingTheSchedulerAndResettingTheDefaultNamespace(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, sandbox.AgentConfig{Role: sandbox.Server})
	const settings = "/v1/operator/scheduler/configuration"
	const program = `
resources:
  scheduler: {type: "nomad:SchedulerConfig", properties: {%s}}
  default:
    type: nomad:Namespace
    properties: {name: default, description: ours, meta: {a: b}, capabilities: {disabledTaskDrivers: [docker]}}
`
	c.Put(t, settings, `PauseEvalBroker: true`)
	s := c.Stack(t, program, "rejectJobRegistration: true, pauseEvalBroker: false")
	s.Up()
	c.RequireLive(t, settings, `SchedulerConfig: {RejectJobRegistration: true, PauseEvalBroker: false}`)

	deployer := c.Stack(t, `resources: {job: {type: "nomad:Job", properties: {
  spec: {id: j, groups: [{name: g, tasks: [{name: t, driver: raw_exec, config: {command: /bin/true}}]}]}}}}`)
	deployer.Setenv("NOMAD_TOKEN", c.TokenFor(t, `namespace "*" { policy = "write" }`))
	refusal := deployer.Fail("up")
	refusal.RequireError(t, "job", "are disabled by the scheduler configuration")
	require.NotContains(t, refusal.Output, "token")

	s.Program(program, "pauseEvalBroker: true")
	s.Up()
	c.RequireLive(t, settings, `SchedulerConfig: {RejectJobRegistration: true, PauseEvalBroker: true}`)

	s.Destroy()
	c.RequireLive(t, "/v1/namespace/default", `{Description: Default shared namespace, Meta: null, Capabilities: null}`)
}

func TestWriteOnlySecretsOfAnAuthMethod(t *testing.T) {
	t.Parallel()
	c := nomad(t)
	name, fill := texts(c)
	program := fill(`
resources:
  method:
    type: nomad:AclAuthMethod
    properties: {name: NAME, type: OIDC, tokenLocality: local, maxTokenTtl: 1h,
      config: {oidcDiscoveryUrl: "URL_", oidcClientId: id, allowedRedirectUris: ["URL_"], %s}}
`)
	secrets := fill(`oidcClientSecretWo: %s, oidcClientSecretWoVersion: %d,
        oidcClientAssertion: {keySource: private_key, privateKey: {pemKeyWo: PRIVATEKEY, pemKeyWoVersion: 1, keyId: k, keyIdHeader: kid}}`)
	path := "/v1/acl/auth-method/" + name
	s := c.Stack(t, program, fmt.Sprintf(secrets, "hush-one", 1))
	requireHidden := func(result harness.Result) {
		t.Helper()
		for _, secret := range []string{"hush-", strings.Split(privateKey(), `\n`)[2]} {
			require.NotContains(t, s.StateText()+result.Output, secret)
		}
	}
	requireHidden(s.Up("--diff"))
	c.RequireLive(t, path, `Config: {OIDCClientSecret: redacted, OIDCClientAssertion: {PrivateKey: {PemKey: redacted}}}`)
	// Nomad's hash of the method covers its secrets.
	first := c.Get(t, path)["Hash"]

	s.Program(program, fmt.Sprintf(secrets, "hush-two", 1))
	unchanged := s.Up("--refresh", "--diff")
	require.Empty(t, unchanged.Steps, unchanged.Output)
	requireHidden(unchanged)

	s.Program(program, fmt.Sprintf(secrets, "hush-two", 2))
	requireHidden(s.Up("--diff"))
	require.NotEqual(t, first, c.Get(t, path)["Hash"])

	s.Program(program, "oidcScopes: [email]")
	s.Up()
	c.RequireLive(t, path, `Config: {OIDCClientSecret: "", OIDCClientAssertion: null}`)
}

func TestListingOverNamespacesOfWhichOneStartsTheOther(t *testing.T) {
	t.Parallel()
	c := nomad(t)
	name, fill := texts(c)
	const each = 260 // Together more than a page.
	for _, namespace := range []string{name, name + "-dev"} {
		c.Put(t, "/v1/namespace", "Name: "+namespace)
		for i := range each {
			variable := &api.Variable{Namespace: namespace, Path: fmt.Sprint(name, "/", i), Items: map[string]string{"k": "v"}}
			_, _, err := c.API.Variables().Create(variable, &api.WriteOptions{Namespace: namespace})
			require.NoError(t, err)
		}
	}
	s := c.Stack(t, fill(`outputs:
  all: {"fn::invoke": {function: "nomad:getVariables", arguments: {namespace: "*", prefix: NAME}, return: variables}}`))
	s.Up()
	require.Len(t, s.Outputs()["all"], 2*each)
}
