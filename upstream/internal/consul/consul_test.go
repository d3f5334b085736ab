package consul

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These servers are fakes with a token and TLS. A real Consul, which has neither, is in tests/services.

func query() Query { return Query{AllocationID: "0e0fc71a", Services: []string{"shop"}} }

// agent knows more of its own check than the catalog does.
func agent(w http.ResponseWriter, r *http.Request) {
	own := Check{CheckID: "1", ServiceID: "_nomad-task-0e0fc71a-shop", Status: "critical"}
	switch {
	case r.Header.Get("X-Consul-Token") != "hush":
		http.Error(w, "ACL not found", http.StatusForbidden)
	case r.URL.Path == "/v1/agent/checks":
		own.Output = "404 Not Found"
		_ = json.NewEncoder(w).Encode(map[string]Check{"1": own})
	case r.URL.Path == "/v1/health/checks/shop":
		_ = json.NewEncoder(w).Encode([]Check{own, {CheckID: "2", ServiceID: "_nomad-task-another-shop", Status: "critical"}})
	default:
		http.NotFound(w, r)
	}
}

func requireCheck(t *testing.T, settings Settings) {
	t.Helper()
	checks, err := settings.Checks(t.Context(), query())
	require.NoError(t, err)
	require.Len(t, checks, 1)
	require.Equal(t, "404 Not Found", checks[0].Output)
}

func write(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return path
}

func TestTheFormsOfAnAddressAndAToken(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(agent))
	t.Cleanup(server.Close)
	requireCheck(t, Settings{Address: server.URL + "/", Token: "hush"})
	requireCheck(t, Settings{Address: server.Listener.Addr().String(), Token: "stale", TokenFile: write(t, []byte("hush\r\n"))})

	socket := filepath.Join(t.TempDir(), "s")
	listener, err := net.Listen("unix", socket)
	require.NoError(t, err)
	go func() { _ = server.Config.Serve(listener) }()
	t.Cleanup(func() { _ = listener.Close() })
	requireCheck(t, Settings{Address: "unix://" + socket, Token: "hush"})
}

func TestMutualTLS(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(agent))
	server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	certificate := write(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	settings := Settings{Address: server.Listener.Addr().String(), HTTPS: true, Token: "hush", TLS: api.TLSConfig{
		CACert: certificate, ClientCert: certificate, ClientKey: write(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})),
	}}
	requireCheck(t, settings)

	settings.TLS.TLSServerName = "server.dc1.consul"
	_, err = settings.Checks(t.Context(), query())
	assert.ErrorContains(t, err, "its certificate is not trusted")
}

func TestAFailureIsNamedWithoutASecret(t *testing.T) {
	serve := func(handler http.HandlerFunc) string {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		return server.URL
	}
	var followed atomic.Bool
	elsewhere := serve(func(http.ResponseWriter, *http.Request) { followed.Store(true) })
	working, absent := serve(agent), filepath.Join(t.TempDir(), "hush")
	for want, settings := range map[string]Settings{
		"it refuses the token":            {Address: working, Token: "hush-wrong"},
		"it does not answer":              {Address: "unix://" + absent},
		"its address is not valid":        {Address: "ftp://me:hush@"},
		"certificates cannot be loaded":   {Address: working, TLS: api.TLSConfig{CACert: absent}},
		"CONSUL_HTTP_TOKEN_FILE cannot":   {Address: working, TokenFile: absent},
		"it answers with status 307":      {Address: serve(http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect).ServeHTTP)},
		"its answer is not Consul's JSON": {Address: serve(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<p>hush") })},
	} {
		_, err := settings.Checks(t.Context(), query())
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hush")
	}
	assert.False(t, followed.Load())
}

func TestANameThatTheNodeFillsInIsFoundAmongAllChecks(t *testing.T) {
	assert.Equal(t, []string{"/v1/health/checks/a%2Fb", "/v1/health/checks/shop"}, catalogPaths([]string{"shop", "a/b", "shop"}))
	assert.Equal(t, []string{"/v1/health/state/any"}, catalogPaths([]string{"shop", "${node.class}-shop"}))
}
