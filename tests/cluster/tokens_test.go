package cluster

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestLostRepliesMakeNoSecondObject(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, sandbox.AgentConfig{Role: sandbox.Server})
	_, fill := texts(c)
	c.Put(t, "/v1/acl/policy/p", `{Name: p, Rules: 'node { policy = "read" }'}`)
	c.Put(t, "/v1/acl/auth-method", fill(`{Name: m, Type: JWT, TokenLocality: local, MaxTokenTTL: 1h, Config: {JWTValidationPubKeys: [KEY]}}`))
	theirs := c.Put(t, "/v1/acl/token", `{Name: same, Type: client, Policies: [p]}`)["AccessorID"]
	program := `
resources:
  role: {type: "nomad:AclRole", properties: {name: r, policies: [{name: p}]}}
  variable: {type: "nomad:Variable", properties: {path: v, items: {a: b}}}
  scheduler: {type: "nomad:SchedulerConfig", properties: {schedulerAlgorithm: spread}}
`
	const copies = 4
	for i := range copies {
		program += fmt.Sprintf(`
  token%[1]d: {type: "nomad:AclToken", properties: {name: same, type: client, policies: [p]}}
  rule%[1]d: {type: "nomad:AclBindingRule", properties: {authMethod: m, bindType: policy, bindName: p}}`, i)
	}
	proxy := c.Proxy(t)
	for _, path := range []string{"acl/role", "var/v", "operator/scheduler/configuration", "acl/token/.+"} {
		proxy.Inject("PUT /v1/"+path+"$", 1, harness.LoseReply)
	}
	for _, path := range []string{"PUT /v1/acl/token$", "PUT /v1/acl/binding-rule$"} {
		proxy.Inject(path, 1, harness.ResetConnection)
		proxy.Inject(path, copies-1, harness.LoseReply)
	}
	// As from a server that lags, some lists do not show yet what the lost writes made.
	proxy.Inject("GET /v1/acl/tokens", 2, harness.Reply(http.StatusOK, "[]"))
	s := c.Stack(t, program)
	s.Setenv("NOMAD_ADDR", proxy.Address)
	s.Up()

	stored := map[string][]any{"AclToken": {theirs}}
	for _, resource := range s.State() {
		kind := resource.Type[strings.LastIndex(resource.Type, ":")+1:]
		stored[kind] = append(stored[kind], resource.ID)
	}
	var tokens, rules []any
	allTokens, _, err := c.API.ACLTokens().List(nil)
	require.NoError(t, err)
	for _, token := range allTokens {
		if token.Type == "client" {
			require.Equal(t, "same", token.Name)
			tokens = append(tokens, token.AccessorID)
		}
	}
	allRules, _, err := c.API.ACLBindingRules().List(nil)
	require.NoError(t, err)
	for _, rule := range allRules {
		require.Empty(t, rule.Description)
		rules = append(rules, rule.ID)
	}
	require.ElementsMatch(t, stored["AclToken"], tokens)
	require.ElementsMatch(t, stored["AclBindingRule"], rules)
	s.Steady("--refresh")
}

func TestExpiredTokenIsReplacedAfterARefresh(t *testing.T) {
	t.Parallel()
	c := nomad(t)
	s := c.Stack(t, `
resources:
  token: {type: "nomad:AclToken", properties: {type: management, expirationTtl: 15s}}
  copy: {type: "nomad:Variable", properties: {path: %s, items: {token: "${token.secretId}"}}}
`, harness.Name("token"))
	s.Up()
	first := s.Resource("token")
	end := must(time.Parse(time.RFC3339, first.Outputs["expirationTime"].(string))).Add(time.Second)
	harness.Eventually(t, "the token has expired", func() bool { return time.Now().After(end) })
	s.Steady()

	result := s.Up("--refresh")
	require.Contains(t, result.Steps["token"], "replace")
	require.Contains(t, result.Output, "the token expired at")
	require.False(t, c.Has(t, "/v1/acl/token/"+first.ID))
	c.RequireLive(t, s.Resource("copy").Expand("/v1/var/{path}"),
		fmt.Sprintf(`Items: {token: %s}`, c.Get(t, "/v1/acl/token/"+s.Resource("token").ID)["SecretID"]))
}

func TestJWTLogin(t *testing.T) {
	t.Parallel()
	c := nomad(t)
	name, fill := texts(c)
	keys := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: &signingKey().PublicKey}}})
	}))
	t.Cleanup(keys.Close)
	c.Stack(t, fill(`
resources:
  method:
    type: nomad:AclAuthMethod
    properties: {name: NAME, type: JWT, tokenLocality: local, maxTokenTtl: 8s,
      config: {jwksUrl: "%s", boundAudiences: [nomad], claimMappings: {team: team}}}
  policy:
    type: nomad:AclPolicy
    properties:
      name: NAME
      rulesHcl: |
        namespace "default" {
          variables {
            path "NAME/*" { capabilities = ["read", "write", "destroy"] }
          }
        }
  rule:
    type: nomad:AclBindingRule
    properties: {authMethod: "${method.name}", selector: 'value.team == "ours"', bindType: policy, bindName: "${policy.name}"}
`), keys.URL).Up()

	s := c.Stack(t, fill(`resources: {variable: {type: "nomad:Variable", properties: {path: NAME/v, items: {a: b}}}}`))
	sign := func(audience, team string, life time.Duration) string {
		signer := must(jose.NewSigner(jose.SigningKey{Algorithm: jose.RS256, Key: signingKey()}, nil))
		return must(jwt.Signed(signer).Claims(map[string]any{
			"aud": audience, "team": team, "exp": time.Now().Add(life).Unix(), "iat": time.Now().Add(-2 * time.Hour).Unix(),
		}).Serialize())
	}
	logIn := func(token string) { s.Configure("authJwt", map[string]string{"authMethod": name, "loginToken": token}) }
	// The management token in the environment must not stand in for a login that fails.
	for _, claims := range [][2]string{{"elsewhere", "ours"}, {"nomad", "theirs"}} {
		token := sign(claims[0], claims[1], time.Hour)
		logIn(token)
		result := s.Fail("up")
		result.RequireError(t, "variable", fmt.Sprintf("cannot log in with the auth method %q: .*check the authJwt", name))
		require.NotContains(t, result.Output, token)
	}
	s.Setenv("NOMAD_TOKEN", "")
	logIn(sign("nomad", "ours", time.Hour))
	// The token expires while the write is on its way, as it would during a long update.
	proxy := c.Proxy(t)
	proxy.Inject("PUT /v1/var/"+name, 1, func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		for held := (&api.QueryOptions{AuthToken: r.Header.Get("X-Nomad-Token")}); ; time.Sleep(200 * time.Millisecond) {
			if _, _, err := c.API.ACLTokens().Self(held); err != nil {
				break
			}
		}
		nomad.ServeHTTP(w, r)
	})
	s.Setenv("NOMAD_ADDR", proxy.Address)
	s.Up()
	require.Greater(t, len(proxy.Requests("/v1/acl/login")), 1)
	c.RequireLive(t, "/v1/var/"+name+"/v", `Items: {a: b}`)

	// An update that has nothing to do logs in nowhere, and stores the JWT that a destroy will find.
	logIn(sign("nomad", "ours", -time.Hour))
	s.Up()
	s.Fail("destroy").RequireError(t, "variable", "is expired.*NOMAD_LOGIN_TOKEN")
	s.Setenv("NOMAD_LOGIN_TOKEN", sign("nomad", "ours", time.Hour))
	s.Destroy()
	require.False(t, c.Has(t, "/v1/var/"+name+"/v"))
}
