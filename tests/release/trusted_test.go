//go:build release

package release

import (
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/command"
)

// pypiserver and Verdaccio have no trusted publishing. So the issuer of identities and the two
// endpoints that trade them for tokens are fakes, which the real npm and twine call.

const trustedWorkflow = "release-workflow"

func answer(w http.ResponseWriter, value map[string]any) { _ = json.NewEncoder(w).Encode(value) }

// issueIdentity gives a JWT for the audience asked for. In place of a signature it names the workflow, by
// the bearer token of the request.
func issueIdentity(w http.ResponseWriter, r *http.Request) {
	claims, _ := json.Marshal(map[string]string{"aud": r.URL.Query().Get("audience")})
	encode := base64.RawURLEncoding.EncodeToString
	workflow := strings.Fields(r.Header.Get("Authorization"))[1]
	answer(w, map[string]any{"value": encode([]byte("{}")) + "." + encode(claims) + "." + workflow})
}

// trusting puts the trade of an identity for token, at the path trade, in front of a registry.
func trusting(t *testing.T, registry, trade, token string) *http.ServeMux {
	target, err := url.Parse(registry)
	require.NoError(t, err)
	mux := http.NewServeMux()
	mux.Handle("/", httputil.NewSingleHostReverseProxy(target))
	mux.HandleFunc("POST "+trade, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if !strings.Contains(r.Header.Get("Authorization")+string(body), trustedWorkflow) {
			w.WriteHeader(http.StatusUnprocessableEntity)
			answer(w, map[string]any{"errors": []any{map[string]any{"code": "invalid-publisher", "description": "unknown"}}})
			return
		}
		answer(w, map[string]any{"token": token})
	})
	return mux
}

// inWorkflow returns the publisher as it runs in GitHub Actions, with the oldest npm that will do and no stored token.
func (p *publisher) inWorkflow(t *testing.T) *publisher {
	index := trusting(t, p.pypi, "/_/oidc/mint-token", password)
	index.HandleFunc("/_/oidc/audience", func(w http.ResponseWriter, _ *http.Request) { answer(w, map[string]any{"audience": "index"}) })
	// twine makes the trade over HTTPS only.
	pypi := httptest.NewTLSServer(index)
	npm := httptest.NewServer(trusting(t, p.npm, "/-/npm/v1/oidc/token/exchange/package/", p.npmToken))
	issuer := httptest.NewServer(http.HandlerFunc(issueIdentity))
	for _, server := range []*httptest.Server{pypi, npm, issuer} {
		t.Cleanup(server.Close)
	}
	dir := t.TempDir()
	authority := filepath.Join(dir, "authority.pem")
	writeFile(t, authority, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pypi.Certificate().Raw})))
	bash(t, command.In(dir), "npm install --prefix . --ignore-scripts --no-audit --no-fund npm@11.5.1")

	workflow := *p
	workflow.maker = p.maker.With("TWINE_PASSWORD=", "NODE_AUTH_TOKEN=",
		"PYPI_UPLOAD_URL="+pypi.URL, "NPM_REGISTRY_URL="+npm.URL,
		"SSL_CERT_FILE="+authority, "REQUESTS_CA_BUNDLE="+authority, "TWINE_CERT="+authority,
		"GITHUB_ACTIONS=true", "ACTIONS_ID_TOKEN_REQUEST_URL="+issuer.URL, "ACTIONS_ID_TOKEN_REQUEST_TOKEN="+trustedWorkflow,
		"PATH="+filepath.Join(dir, "node_modules", ".bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	return &workflow
}

func (p *publisher) publishByTrust(t *testing.T) {
	workflow := p.inWorkflow(t)
	before := p.packages(t)
	workflow.refuse(t, "ACTIONS_ID_TOKEN_REQUEST_URL=", "set TWINE_PASSWORD", "set NODE_AUTH_TOKEN", "id-token: write")
	workflow.refuse(t, "ACTIONS_ID_TOKEN_REQUEST_TOKEN=another-workflow",
		"add it there as a trusted publisher", "invalid-publisher", "add it to the package as a trusted publisher")
	require.Equal(t, before, p.packages(t))

	output := bash(t, workflow.maker, "make publish 2>&1")
	require.NotContains(t, output, password)
	require.NotContains(t, output, p.npmToken)
}
