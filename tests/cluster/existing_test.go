package cluster

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

const namedObjects = `
resources:
  policyX: {type: "nomad:AclPolicy", properties: {name: NAME, rulesHcl: "node {\n policy = \"read\"\n}"}}
  roleX:
    type: nomad:AclRole
    properties: {name: NAME, policies: [{name: "${policyX.name}"}]}
  poolX: {type: "nomad:NodePool", properties: {name: NAME, description: ours}}
  builtInX: {type: "nomad:NodePool", properties: {name: default}}
  variableX: {type: "nomad:Variable", properties: {path: NAME/plain, items: {a: hush-ours}}}
  writeOnlyX: {type: "nomad:Variable", properties: {path: NAME/wo, itemsWo: '{"a": "hush-ours"}', itemsWoVersion: 1}}
  methodX:
    type: nomad:AclAuthMethod
    properties: {name: NAME, type: JWT, tokenLocality: local, maxTokenTtl: 60m, config: {jwtValidationPubKeys: [KEY]}}
`

var namedPaths = []string{
	"/v1/acl/policy/NAME", "/v1/acl/role/name/NAME", "/v1/node/pool/NAME", "/v1/node/pool/default",
	"/v1/var/NAME/plain", "/v1/var/NAME/wo", "/v1/acl/auth-method/NAME",
}

func TestEqualObjectsAreAdoptedAndSurviveReplacement(t *testing.T) {
	t.Parallel()
	c := nomad(t)
	_, fill := texts(c)
	c.Put(t, fill("/v1/acl/policy/NAME"), fill(`{Name: NAME, Rules: "node {\r\n policy = \"read\"\r\n}"}`))
	role := c.Put(t, "/v1/acl/role", fill(`{Name: NAME, Policies: [{Name: NAME}]}`))["ID"]
	requireAlive := func() {
		t.Helper()
		for _, path := range namedPaths {
			require.True(t, c.Has(t, fill(path)), path)
		}
		require.Equal(t, role, c.Get(t, fill("/v1/acl/role/name/NAME"))["ID"])
	}
	s := c.Stack(t, fill(namedObjects))
	s.Up()
	requireAlive()

	// Renamed without aliases, so each is created over its own object and then deleted.
	s.Program(fill(strings.NewReplacer("X:", "Y:", "X.", "Y.").Replace(namedObjects)))
	require.Equal(t, []string{"create"}, s.Up().Steps["writeOnlyY"])
	requireAlive()

	var replace []string
	for _, resource := range s.State() {
		replace = append(replace, "--replace", resource.URN)
	}
	require.Contains(t, s.Up(replace...).Steps["roleY"], "replace")
	requireAlive()
	s.Steady("--refresh")
}

const oidcMethod = `{Name: NAME, Type: OIDC, TokenLocality: local, MaxTokenTTL: %s, Config: {
 OIDCDiscoveryURL: "URL_", OIDCClientID: %s, OIDCClientSecret: %s, AllowedRedirectURIs: ["URL_"]}}`

const oidcResource = `
  method:
    type: nomad:AclAuthMethod
    properties: {name: NAME, type: OIDC, tokenLocality: local, maxTokenTtl: %s, config: {
      oidcDiscoveryUrl: "URL_", allowedRedirectUris: ["URL_"], %s}}
`

func TestDifferentObjectsAreNotOverwritten(t *testing.T) {
	t.Parallel()
	c := nomad(t)
	_, fill := texts(c)
	c.Put(t, fill("/v1/acl/policy/NAME"), fill(`{Name: NAME, Rules: 'agent { policy = "read" }'}`))
	c.Put(t, "/v1/acl/role", fill(`{Name: NAME, Description: theirs, Policies: [{Name: NAME}]}`))
	c.Put(t, "/v1/node/pools", fill(`{Name: NAME, Description: theirs}`))
	c.Put(t, "/v1/acl/auth-method", fill(fmt.Sprintf(oidcMethod, "1h", "id", "hush-theirs")))
	for _, path := range []string{"plain", "wo", "raced"} {
		c.Put(t, fill("/v1/var/NAME/"+path), `Items: {a: hush-theirs}`)
	}
	// One variable seems to be made by somebody else just after it was looked for.
	proxy := c.Proxy(t)
	proxy.Inject("GET /v1/var/.*/raced", 1, harness.Reply(http.StatusNotFound, "variable not found"))
	s := c.Stack(t, fill(`
resources:
  policy: {type: "nomad:AclPolicy", properties: {name: NAME, rulesHcl: 'node { policy = "read" }'}}
  role: {type: "nomad:AclRole", properties: {name: NAME, policies: [{name: NAME}]}}
  pool: {type: "nomad:NodePool", properties: {name: NAME}}
  plain: {type: "nomad:Variable", properties: {path: NAME/plain, items: {a: hush-ours}}}
  raced: {type: "nomad:Variable", properties: {path: NAME/raced, items: {a: hush-ours}}}
  writeOnly: {type: "nomad:Variable", properties: {path: NAME/wo, itemsWo: '{"a": "hush-ours"}', itemsWoVersion: 1}}`+
		fmt.Sprintf(oidcResource, "1h", "oidcClientId: id, oidcClientSecret: hush-ours")))
	s.Setenv("NOMAD_ADDR", proxy.Address)
	result := s.Fail("up", "--continue-on-error")
	const waysOut = ".*import.*alias.*adoptExisting"
	requireErrors(t, result, map[string]string{
		"policy": "rules_?[hH]cl" + waysOut, "role": "description" + waysOut, "pool": "description" + waysOut,
		"plain": "items" + waysOut, "raced": "items" + waysOut, "writeOnly": "items_?[wW]o" + waysOut,
		"method": "oidcClientSecret" + waysOut,
	})
	require.NotContains(t, result.Output, "hush")
	require.Empty(t, s.State())
	require.Equal(t, []string{fill("PUT /v1/var/NAME/raced")}, proxy.Requests("^(PUT|DELETE)"))
	c.RequireLive(t, fill("/v1/var/NAME/raced"), `Items: {a: hush-theirs}`)

	s.Configure("adoptExisting", true)
	s.Up()
	c.RequireLive(t, fill("/v1/var/NAME/wo"), `Items: {a: hush-ours}`)
	c.RequireLive(t, fill("/v1/acl/role/name/NAME"), `Description: ""`)
	requireMethodIs(t, c, fill, "1h", "id", "hush-ours")
}

// requireMethodIs sees the secret through the hash, which stays only if a write changes nothing.
func requireMethodIs(t *testing.T, c *harness.Cluster, fill func(string) string, ttl, clientID, secret string) {
	t.Helper()
	live := c.Get(t, fill("/v1/acl/auth-method/NAME"))["Hash"]
	require.Equal(t, c.Put(t, "/v1/acl/auth-method", fill(fmt.Sprintf(oidcMethod, ttl, clientID, secret)))["Hash"], live)
}

func TestImportedSecretIsNeverOverwritten(t *testing.T) {
	t.Parallel()
	c := nomad(t)
	name, fill := texts(c)
	c.Put(t, "/v1/acl/auth-method", fill(fmt.Sprintf(oidcMethod, "1h", "id", "hush-real")))
	s := c.Stack(t, "")
	s.Import(harness.Import{Type: "nomad:index/aclAuthMethod:AclAuthMethod", Name: "method", ID: name})
	program := func(config string) { s.Program(fill("resources:" + fmt.Sprintf(oidcResource, "2h", config))) }

	program("oidcClientId: id")
	s.Up()
	requireMethodIs(t, c, fill, "2h", "id", "hush-real")

	program("oidcClientId: other, oidcClientSecret: hush-new")
	s.Up()
	requireMethodIs(t, c, fill, "2h", "other", "hush-new")
}

func TestUndeclaredFieldsSurviveAnUpdate(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, sandbox.AgentConfig{Role: sandbox.Server})
	_, fill := texts(c)
	program := fill(`
resources:
  policy: {type: "nomad:AclPolicy", properties: {name: p, rulesHcl: 'node { policy = "read" } # %[1]s'}}
  role: {type: "nomad:AclRole", properties: {name: r-%[1]s, policies: [{name: "${policy.name}"}]}}
  token: {type: "nomad:AclToken", properties: {name: %[1]s, type: client, policies: [p]}}
  pool: {type: "nomad:NodePool", properties: {name: p, description: %[1]s}}
  namespace: {type: "nomad:Namespace", properties: {name: n, description: %[1]s}}
  scheduler: {type: "nomad:SchedulerConfig", properties: {schedulerAlgorithm: %[1]s}}
  rule: {type: "nomad:AclBindingRule", properties: {authMethod: "${method.name}", bindType: role, bindName: %[1]s}}
  method:
    type: nomad:AclAuthMethod
    properties: {name: m, type: JWT, tokenLocality: local, maxTokenTtl: 1h,
      config: {jwtValidationPubKeys: [KEY], boundAudiences: [%[1]s]}}
`)
	s := c.Stack(t, program, "binpack")
	s.Up()
	const scheduler = "/v1/operator/scheduler/configuration"
	c.Put(t, scheduler, `{SchedulerAlgorithm: binpack, RejectJobRegistration: true, PreemptionConfig: {BatchSchedulerEnabled: true}}`)
	c.Put(t, "/v1/node/pools", `{Name: p, Description: binpack, NodeIdentityTTL: 3h}`)
	c.Put(t, "/v1/acl/policy/p", `{Name: p, Description: theirs, Rules: 'node { policy = "read" }'}`)

	// The proxy plays a newer Nomad, whose objects have a field that this build does not know.
	proxy := c.Proxy(t)
	const objects = " /v1/(acl/|node/pool|namespace|operator)"
	proxy.Inject("GET"+objects, harness.Always, func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		reply := httptest.NewRecorder()
		r.Header.Del("Accept-Encoding")
		nomad.ServeHTTP(reply, r)
		w.WriteHeader(reply.Code)
		_, _ = io.WriteString(w, strings.Replace(reply.Body.String(), `"ModifyIndex":`, `"Newer":9007199254740993,"ModifyIndex":`, 1))
	})
	var writes atomic.Int32
	proxy.Inject("PUT"+objects, harness.Always, func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		body, _ := io.ReadAll(r.Body)
		writes.Add(1)
		assert.Contains(t, string(body), `"Newer":9007199254740993`, r.URL.Path)
		r.Body = io.NopCloser(bytes.NewReader(body))
		nomad.ServeHTTP(w, r)
	})
	s.Setenv("NOMAD_ADDR", proxy.Address)
	s.Program(program, "spread")
	s.Up()
	require.EqualValues(t, len(s.State()), writes.Load())
	c.RequireLive(t, scheduler, `SchedulerConfig: {SchedulerAlgorithm: spread, RejectJobRegistration: true,
  PreemptionConfig: {BatchSchedulerEnabled: true, SystemSchedulerEnabled: false}}`)
	c.RequireLive(t, "/v1/node/pool/p", `{Description: spread, NodeIdentityTTL: 10800000000000}`)
	c.RequireLive(t, "/v1/acl/policy/p", `{Description: theirs, Rules: 'node { policy = "read" } # spread'}`)
	require.Equal(t, map[string][]string{"policy": {"update"}}, s.Preview("--refresh").Steps,
		"only the description is a property that the program could have set")
}
