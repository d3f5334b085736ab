package cluster

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// One refusal comes from a plan and one from a validation. The unit tests have the others.
func TestBadInputIsRefusedInThePreview(t *testing.T) {
	t.Parallel()
	cases := map[string][2]string{
		"reserved":  {`Variable", properties: {path: a, items: {"%": hush}`, `the key "%" is reserved`},
		"bootstrap": {`AclBootstrap", properties: {bootstrapToken: hush`, "must be a UUID"},
	}
	// The engine stops at the first bad resource, so each needs a run of its own.
	for name, c := range cases {
		s := harness.NewStack(t)
		s.Program(`resources: {it: {type: "nomad:%s}}}`, c[0])
		output := s.Fail("preview").Output
		assert.Regexp(t, c[1], output, name)
		assert.NotContains(t, output, "hush", name)
	}
}

func TestWritesThatNomadWouldMishandleAreRefused(t *testing.T) {
	t.Parallel()
	c := oldNomad(t)
	_, fill := texts(c)
	const oidc = `{type: "nomad:AclAuthMethod", properties: {name: NAME, type: OIDC, tokenLocality: local, maxTokenTtl: 1h,
    config: {oidcDiscoveryUrl: "URL_", oidcClientId: id, `
	c.Put(t, fill("/v1/var/NAME/locked?lock-acquire"), `{Items: {a: hush}, Lock: {TTL: 10m}}`)
	s := c.Stack(t, fill(`
resources:
  homeless: {type: "nomad:Variable", properties: {namespace: NAME, path: v, items: {a: hush}}}
  locked: {type: "nomad:Variable", properties: {path: NAME/locked, items: {a: hush}}}
  builtIn: {type: "nomad:NodePool", properties: {name: all, description: mine}}
  ttl: {type: "nomad:NodePool", properties: {name: NAME, nodeIdentityTtl: 1h}}
  wide: {type: "nomad:AclPolicy", properties: {name: NAME, rulesHcl: 'node { policy = "read" }', jobAcl: {namespace: default}}}
  pkce: `+oidc+`oidcEnablePkce: true}}}
  assertion: `+oidc+`oidcClientAssertion: {keySource: nomad}}}}
  limited: {type: "pulumi:providers:nomad", properties: {secretId: %s}}
  unseen: {type: "nomad:NodePool", properties: {name: NAME-unseen, nodeIdentityTtl: 1h}, options: {provider: "${limited}"}}
`), c.TokenFor(t, `node_pool "*" { policy = "write" }`))
	result := s.Fail("up", "--continue-on-error")
	const running = ` or newer, and this cluster runs 1\.9\.7`
	requireErrors(t, result, map[string]string{
		"homeless": fill(`the namespace "NAME" does not exist`), "locked": "holds its lock", "builtIn": "built in.*remove description",
		"ttl": "nodeIdentityTtl needs Nomad 1.11.0" + running, "wide": "jobId needs Nomad 1.10.2" + running,
		"pkce": "oidcEnablePkce needs Nomad 1.10.0" + running, "assertion": "oidcClientAssertion needs Nomad 1.10.0" + running,
		"unseen": "nodeIdentityTtl needs Nomad 1.11.0",
	})
	require.NotContains(t, result.Output, "hush")
	for _, path := range []string{"/v1/var/v?namespace=NAME", "/v1/node/pool/NAME", "/v1/acl/auth-method/NAME"} {
		require.False(t, c.Has(t, fill(path)), path)
	}
}

func TestBadImportIDsGetTheRightForm(t *testing.T) {
	t.Parallel()
	var objects []harness.Import
	forms := map[string]string{}
	for kind, form := range map[string]string{
		"aclAuthMethod": "the auth method's name", "aclBindingRule": "the rule's ID", "aclPolicy": "the policy's name",
		"aclRole": "the role's ID or its name", "aclToken": "the token's accessor ID", "nodePool": "the node pool's name",
		"aclBootstrap": "the accessor ID of a management token", "variable": "<path>@<namespace>",
		"schedulerConfig": "nomad-scheduler-configuration-<region>", "namespace": "the namespace's name",
		"job": "<id>@<namespace>",
	} {
		token := "nomad:index/" + kind + ":" + strings.ToUpper(kind[:1]) + kind[1:]
		objects = append(objects, harness.Import{Type: token, Name: kind, ID: "no.such@"})
		forms[kind] = "The import ID is " + form
	}
	s := nomad(t).Stack(t, "")
	list := must(json.Marshal(map[string]any{"resources": objects}))
	requireErrors(t, s.Fail("import", "--file", s.WriteFile("import.json", string(list))), forms)
	require.Empty(t, s.State())
}

// Nomad's reply to the conflict has the other variable's items in it.
func TestAVariableMadeMeanwhileIsKeptAndNotShown(t *testing.T) {
	t.Parallel()
	c := nomad(t)
	_, fill := texts(c)
	proxy := c.Proxy(t)
	proxy.Inject("PUT /v1/var/", 1, func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		theirs := r.Clone(r.Context())
		theirs.Body, theirs.ContentLength = io.NopCloser(strings.NewReader(`{"Items": {"hushKey": "hush-theirs"}}`)), -1
		nomad.ServeHTTP(httptest.NewRecorder(), theirs)
		nomad.ServeHTTP(w, r)
	})
	s := c.Stack(t, fill(`resources: {raced: {type: "nomad:Variable", properties: {path: NAME, items: {a: hush-ours}}}}`))
	s.Setenv("NOMAD_ADDR", proxy.Address)

	result := s.Fail("up")
	result.RequireError(t, "raced", "already exists")
	require.NotContains(t, result.Output, "hush")
	require.Empty(t, s.State())
	require.Equal(t, map[string]any{"hushKey": "hush-theirs"}, c.Get(t, fill("/v1/var/NAME"))["Items"])
}
