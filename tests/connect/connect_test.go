package connect_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

type settings = map[string]any

var server = harness.Shared(sandbox.AgentConfig{Role: sandbox.Server})

// viaProviders returns a program that makes one namespace through each of the providers.
func viaProviders(t *testing.T, providers map[string]settings) string {
	program := "resources:\n"
	for name, properties := range providers {
		encoded, err := json.Marshal(properties)
		require.NoError(t, err)
		program += fmt.Sprintf(`  via-%[1]s: {type: "pulumi:providers:nomad", properties: %[2]s}
  %[1]s: {type: "nomad:Namespace", options: {provider: "${via-%[1]s}"}}
`, name, encoded)
	}
	return program
}

func with(base, changes settings) settings {
	merged := maps.Clone(base)
	maps.Copy(merged, changes)
	maps.DeleteFunc(merged, func(_ string, value any) bool { return value == nil })
	return merged
}

func requireNamespaces(t *testing.T, c *harness.Cluster, s *harness.Stack, count int) {
	require.Len(t, s.State(), count)
	for _, resource := range s.State() {
		_, _, err := c.API.Namespaces().Info(resource.ID, nil)
		require.NoError(t, err, resource.Name())
	}
}

func TestMutualTLS(t *testing.T) {
	t.Parallel()
	files, strangers := newCertificates(t), newCertificates(t)
	c := harness.Start(t, sandbox.AgentConfig{Role: sandbox.Server, TLS: files})
	good := settings{
		"caFile": files.CA, "certFile": files.ClientCert, "keyFile": files.ClientKey, "tlsServerName": "server.global.nomad",
	}

	t.Run("from settings", func(t *testing.T) {
		t.Parallel()
		key := readFile(t, files.ClientKey)
		s := c.Stack(t, viaProviders(t, map[string]settings{
			"files": good,
			"pem": with(good, settings{
				"caFile": nil, "certFile": nil, "keyFile": nil,
				"caPem": readFile(t, files.CA), "certPem": readFile(t, files.ClientCert), "keyPem": key,
			}),
			"unverified": with(good, settings{"caFile": nil, "tlsServerName": nil, "skipVerify": true}),
		}))
		s.Setenv("NOMAD_CACERT", strangers.CA)
		s.Setenv("NOMAD_CLIENT_CERT", strangers.ClientCert)
		s.Setenv("NOMAD_CLIENT_KEY", strangers.ClientKey)
		s.Up()
		requireNamespaces(t, c, s, 3)
		assert.NotContains(t, s.StateText(), strings.Split(key, "\n")[1])
	})

	t.Run("from the environment", func(t *testing.T) {
		t.Parallel()
		s := c.Stack(t, `resources: {team: {type: "nomad:Namespace"}}`)
		s.Setenv("NOMAD_CAPATH", filepath.Dir(files.CA))
		s.Setenv("NOMAD_CLIENT_CERT", files.ClientCert)
		s.Setenv("NOMAD_CLIENT_KEY", files.ClientKey)
		s.Setenv("NOMAD_TLS_SERVER_NAME", "server.global.nomad")
		s.Up()
		requireNamespaces(t, c, s, 1)
		assert.NotContains(t, s.StateText(), c.Token)

		s.Setenv("NOMAD_CAPATH", "")
		s.Setenv("NOMAD_SKIP_VERIFY", "true")
		s.Destroy()
		assert.Empty(t, s.State())
	})

	for name, mistake := range map[string]struct {
		changes       settings
		cause, remedy string
	}{
		"another authority": {settings{"caFile": strangers.CA}, "not signed by a trusted authority", "caFile"},
		"no server name":    {settings{"tlsServerName": nil}, "is for server.global.nomad, localhost, not for 127.0.0.1", "tlsServerName"},
		"no certificate":    {settings{"certFile": nil, "keyFile": nil}, "refused the client", "certFile and keyFile"},
		"a stranger's certificate": {
			settings{"certFile": strangers.ClientCert, "keyFile": strangers.ClientKey}, "refused the client", "signed by the cluster's CA",
		},
		"another key":    {settings{"keyFile": strangers.ClientKey}, "does not match", "its own key"},
		"a missing file": {settings{"certFile": files.ClientCert + ".gone"}, "no such file", "certFile"},
		"plain HTTP":     {settings{"address": strings.Replace(c.Address, "https", "http", 1)}, "expects TLS", "https://"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := c.Stack(t, `resources: {team: {type: "nomad:Namespace"}}`)
			for setting, value := range with(good, mistake.changes) {
				s.Configure(setting, value)
			}
			requireOneError(t, s.Fail("up"), mistake.cause, mistake.remedy)
		})
	}
}

func requireOneError(t *testing.T, result harness.Result, cause, remedy string) {
	// The output would not do: without a terminal, the CLI echoes each message in its progress lines.
	errors := slices.DeleteFunc(result.Messages, func(message string) bool {
		return strings.HasPrefix(message, "retrying") || strings.HasSuffix(message, "update failed")
	})
	require.Len(t, errors, 1, result.Output)
	require.Contains(t, errors[0], cause)
	require.Contains(t, errors[0], remedy)
}

func closedAddress() string {
	gone := httptest.NewServer(http.NotFoundHandler())
	gone.Close()
	return gone.URL
}

func TestMistakesGiveOneClearError(t *testing.T) {
	t.Parallel()
	c := server(t)
	const wrongToken = "11111111-2222-3333-4444-555555555555"
	website := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(website.Close)
	for name, mistake := range map[string]struct{ variable, value, cause, remedy string }{
		"nobody listens": {"NOMAD_ADDR", closedAddress(), "connection refused", "NOMAD_ADDR"},
		"no scheme":      {"NOMAD_ADDR", strings.TrimPrefix(c.Address, "http://"), "address is not valid", "http://host:port"},
		"TLS to plain":   {"NOMAD_ADDR", strings.Replace(c.Address, "http", "https", 1), "does not speak TLS", "http://"},
		"another server": {"NOMAD_ADDR", website.URL, "404 Not Found", "check that the address is Nomad's"},
		"a wrong token":  {"NOMAD_TOKEN", wrongToken, "denied permission", "NOMAD_TOKEN"},
		"no such region": {"NOMAD_REGION", "mars", `no path to the region "mars"`, "NOMAD_REGION"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := c.Stack(t, `resources: {team: {type: "nomad:Namespace"}}`)
			s.Configure("retryTimeout", "300ms")
			s.Setenv(mistake.variable, mistake.value)
			result := s.Fail("up")
			requireOneError(t, result, mistake.cause, mistake.remedy)
			assert.NotContains(t, result.Output, wrongToken)
			assert.Empty(t, s.State())
		})
	}
}

func TestConfiguringDialsNothing(t *testing.T) {
	t.Parallel()
	proxy := server(t).Proxy(t)
	s := harness.NewStack(t)
	// A token has no name that a preview would look up.
	s.Program(`resources:
  via: {type: "pulumi:providers:nomad", properties: {address: %q, authJwt: {authMethod: ci, loginToken: a.b.c}}}
  team: {type: "nomad:AclToken", properties: {type: management}, options: {provider: "${via}"}}`, proxy.Address)
	assert.Equal(t, []string{"create"}, s.Preview().Steps["team"])
	assert.Empty(t, proxy.Requests(""))
}

func TestHeadersAuthAndSocket(t *testing.T) {
	t.Parallel()
	c := server(t)
	gate := c.Proxy(t)
	gate.Inject("", harness.Always, func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		user, password, _ := r.BasicAuth()
		if user != "deploy" || password != "open:sesame" || strings.Join(r.Header.Values("X-Team"), "|") != `a "b"; c|second-value` {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		r.Header.Del("Authorization")
		nomad.ServeHTTP(w, r)
	})
	// A test's own folder can be too long for a socket's path.
	dir, err := os.MkdirTemp("", "socket")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	listener, err := net.Listen("unix", filepath.Join(dir, "api.sock"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() { _ = http.Serve(listener, gate) }()

	base := settings{
		"address": gate.Address, "secretId": c.Token, "ignoreEnvVars": settings{"NOMAD_REGION": true},
		"headers": []settings{{"name": "X-Team", "value": `a "b"; c`}, {"name": "x-team", "value": "second-value"}},
	}
	s := harness.NewStack(t)
	s.Setenv("NOMAD_REGION", "mars")
	s.Setenv("NOMAD_HTTP_AUTH", "deploy:open:sesame")
	s.Program(viaProviders(t, map[string]settings{
		"environment": base,
		"socket":      with(base, settings{"address": "unix://" + listener.Addr().String(), "httpAuth": "deploy:open:sesame"}),
	}) + `outputs:
  regions: {fn::invoke: {function: "nomad:getRegions", arguments: {}, options: {provider: "${via-socket}"}, return: regions}}
`)
	s.Up()
	requireNamespaces(t, c, s, 2)
	assert.Equal(t, []any{"global"}, s.Outputs()["regions"])
	for _, secret := range []string{c.Token, "sesame", "second-value"} {
		assert.NotContains(t, s.StateText(), secret)
	}

	s.Setenv("NOMAD_HTTP_AUTH", "deploy:wrong")
	requireOneError(t, s.Fail("refresh"), "401 Unauthorized", "httpAuth")
	assert.Len(t, s.State(), 2)
}

func TestDefaultProviderKeepsSecretSettingsOutOfPlainState(t *testing.T) {
	t.Parallel()
	c := server(t)
	s := harness.NewStack(t)
	s.Program(`resources: {team: {type: "nomad:Namespace"}}`)
	s.Configure("address", c.Address)
	s.Configure("secretId", c.Token)
	s.Configure("headers", []settings{{"name": "X-Key", "value": "header-secret"}})
	s.Up()
	requireNamespaces(t, c, s, 1)
	var file struct {
		Checkpoint struct{ Latest json.RawMessage }
	}
	require.NoError(t, json.Unmarshal([]byte(s.StateText()), &file))
	assert.NotContains(t, string(file.Checkpoint.Latest), c.Token)
	assert.NotContains(t, string(file.Checkpoint.Latest), "header-secret")
}
