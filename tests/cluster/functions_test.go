package cluster

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"strings"
	"testing"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// invoking returns a program with an output for each call, which is a function and its arguments.
func invoking(calls map[string]string) string {
	program := "outputs:\n"
	for name, call := range calls {
		function, arguments, _ := strings.Cut(call, " ")
		program += fmt.Sprintf("  %s: {'fn::invoke': {function: 'nomad:%s', arguments: %s}}\n", name, function, arguments)
	}
	return program
}

func TestFunctionsThroughTheCLI(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, sandbox.AgentConfig{Role: sandbox.Server})
	_, fill := texts(c)
	c.Put(t, "/v1/namespace", `{Name: team, Description: ours, Meta: {a: b}, Capabilities: {EnabledTaskDrivers: [exec]}}`)
	for _, name := range []string{"p-2", "p-1", "other"} {
		c.Put(t, "/v1/acl/policy/"+name, `{Name: `+name+`, Description: about, Rules: 'node { policy = "read" }'}`)
		c.Put(t, "/v1/node/pools", `{Name: `+name+`, Description: about, Meta: {of: `+name+`}}`)
		c.Put(t, "/v1/acl/auth-method", fill(`{Name: `+name+`, Type: OIDC, TokenLocality: local, MaxTokenTTL: 1h, Config: {
 OIDCDiscoveryURL: "URL_", OIDCClientID: id, OIDCClientSecret: hush, AllowedRedirectURIs: ["URL_"]}}`))
	}
	role := c.Put(t, "/v1/acl/role", `{Name: b, Description: about, Policies: [{Name: p-1}]}`)["ID"].(string)
	c.Put(t, "/v1/acl/role", `{Name: a, Policies: [{Name: p-2}]}`)
	token := c.Put(t, "/v1/acl/token", `{Name: ci, Type: client, Policies: [p-1], Roles: [{ID: `+role+`}], ExpirationTTL: 1h}`)
	accessor := token["AccessorID"].(string)
	c.Put(t, "/v1/var/app/db?namespace=team", `Items: {password: hush-db}`)
	c.Put(t, "/v1/var/app/web", `Items: {a: b}`)
	const moreThanAPage = 501
	for i := range moreThanAPage {
		c.Put(t, fmt.Sprint("/v1/var/many/", i), `Items: {a: b}`)
	}

	calls := map[string]struct{ call, want string }{
		"namespace": {`getNamespace {name: team}`,
			`{id: team, description: ours, meta: {a: b}, capabilities: [{enabledTaskDrivers: [exec]}]}`},
		"namespaces": {`getNamespaces {}`, `namespaces: [default, team]`},
		"policy":     {`getAclPolicy {name: p-1}`, `{id: p-1, description: about, rules: 'node { policy = "read" }'}`},
		"policies":   {`getAclPolicies {prefix: p-}`, `policies: [{name: p-1, description: about}, {name: p-2}]`},
		"role":       {`getAclRole {id: ` + role + `}`, `{id: ` + role + `, name: b, description: about, policies: [{name: p-1}]}`},
		"roles":      {`getAclRoles {}`, `aclRoles: [{name: a, policies: [{name: p-2}]}, {name: b, id: ` + role + `}]`},
		"someRoles":  {`getAclRoles {prefix: "` + role[:7] + `"}`, `aclRoles: [{name: b}]`},
		"token": {`getAclToken {accessorId: ` + accessor + `}`, fmt.Sprintf(`{name: ci, type: client, global: false,
 policies: [p-1], roles: [{id: %s, name: b}], secretId: %s, expirationTtl: 1h0m0s, expirationTime: "%sZ"}`,
			role, token["SecretID"], token["ExpirationTime"].(string)[:19])},
		"tokens": {`getAclTokens {prefix: "` + accessor[:7] + `"}`,
			`aclTokens: [{accessorId: ` + accessor + `, name: ci, policies: [p-1], roles: [{name: b}], secretId: null}]`},
		"method": {`getAclAuthMethod {name: p-1}`,
			`{type: OIDC, maxTokenTtl: 1h0m0s, config: {oidcClientId: id, oidcClientSecret: null}}`},
		"methods":   {`getAclAuthMethods {prefix: p-}`, `authMethods: [{name: p-1, type: OIDC, default: false}, {name: p-2}]`},
		"variable":  {`getVariable {path: app/db, namespace: team}`, `{id: app/db@team, items: {password: hush-db}}`},
		"variables": {`getVariables {prefix: app/, namespace: "*"}`, `variables: [{namespace: default, path: app/web}, {namespace: team}]`},
		"many":      {`getVariables {prefix: many/}`, `prefix: many/`},
		"pool":      {`getNodePool {name: p-1}`, `{description: about, meta: {of: p-1}, nodeIdentityTtl: 24h0m0s, schedulerConfigs: []}`},
		"pools":     {`getNodePools {prefix: p-}`, `nodePools: [{name: p-1, meta: {of: p-1}}, {name: p-2}]`},
		"filtered":  {`getNodePools {filter: 'Name == "other"'}`, `nodePools: [{name: other}]`},
		"config": {`getSchedulerConfig {}`, `{schedulerAlgorithm: binpack, memoryOversubscriptionEnabled: false,
 preemptionConfig: {system_scheduler_enabled: true, batch_scheduler_enabled: false}}`},
		"oldName": {`getSchedulerPolicy {}`, `schedulerAlgorithm: binpack`},
		"jwks":    {`getJwks {}`, `keys: [{keyType: RSA, keyUse: sig, algorithm: RS256, exponent: AQAB}]`},
		"intro":   {`getNodeIntroToken {nodeName: n1, nodePool: p-1, ttl: 7m}`, `nodeName: n1`},
	}
	program := map[string]string{}
	for name, c := range calls {
		program[name] = c.call
	}
	s := c.Stack(t, invoking(program))
	s.Up()
	outputs := s.Outputs()
	for name, c := range calls {
		harness.RequireHolds(t, outputs[name], c.want, name)
	}
	result := func(name, field string) any { return outputs[name].(map[string]any)[field] }
	require.Len(t, result("many", "variables"), moreThanAPage)

	// The published key verifies the introduction token, which shows both to be real.
	block, _ := pem.Decode([]byte(result("jwks", "pemKeys").([]any)[0].(string)))
	intro := result("intro", "jwt").(string)
	var claims map[string]any
	require.NoError(t, must(jwt.ParseSigned(intro, []jose.SignatureAlgorithm{jose.RS256})).
		Claims(must(x509.ParsePKIXPublicKey(block.Bytes)), &claims))
	harness.RequireHolds(t, claims, `{nomad_node_name: n1, nomad_node_pool: p-1}`)
	require.InDelta(t, 7*60, claims["exp"].(float64)-claims["iat"].(float64), 1)

	for _, secret := range []string{"hush", intro, token["SecretID"].(string)} {
		require.NotContains(t, s.StateText(), secret)
	}
	s.Up()
	again := s.Outputs()
	for name := range calls {
		require.Equal(t, result(name, "id"), again[name].(map[string]any)["id"], name)
	}
}

func TestFunctionsNameWhatIsMissing(t *testing.T) {
	t.Parallel()
	s := oldNomad(t).Stack(t, invoking(map[string]string{"it": `getVariable {path: no/such}`}))
	require.Contains(t, s.Try("preview").Output, `cannot read variable "no/such@default": variable not found`)
	s.Program(invoking(map[string]string{"it": `getNodeIntroToken {}`}))
	require.Contains(t, s.Try("preview").Output, "needs Nomad 1.11.0 or newer, and this cluster runs 1.9.7")
}
