//go:build release

package release

import (
	"crypto/sha1"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/command"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
	"github.com/puluminomad/pulumi-nomad/tests/program"
)

const user, password = "releaser", "correct-horse"

// servers are pypiserver, Verdaccio and a file server for the plugin, none of which knows of any other host.
type servers struct {
	pypi, npm, plugins string
	// The folders hold what each server has been given.
	pypiDir, npmDir, pluginDir string
	npmToken                   string
	pluginDownloads            atomic.Int32
}

func startServers(t *testing.T) *servers {
	s := &servers{pypiDir: t.TempDir(), npmDir: t.TempDir(), pluginDir: t.TempDir()}
	settings := t.TempDir()

	digest := sha1.Sum([]byte(password))
	accounts := filepath.Join(settings, "htpasswd")
	hashed := ":{SHA}" + base64.StdEncoding.EncodeToString(digest[:]) + "\n"
	writeFile(t, accounts, user+hashed+"__token__"+hashed)
	s.pypi = serve(t, program.Built(t, "venv")+"/bin/pypi-server", "run", "--interface", "127.0.0.1", "--port", "PORT",
		"--disable-fallback", "--passwords", accounts, s.pypiDir)

	config := filepath.Join(settings, "verdaccio.yaml")
	writeFile(t, config, fmt.Sprintf(`
storage: %s
auth: {htpasswd: {file: %s}}
web: {enable: false}
packages: {"**": {access: $all, publish: $authenticated}}
log: {type: stdout, level: error}
`, s.npmDir, accounts))
	s.npm = serve(t, program.Built(t, "node_modules")+"/.bin/verdaccio", "--config", config, "--listen", "127.0.0.1:PORT")
	s.npmToken = logIn(t, s.npm)

	plugins := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.pluginDownloads.Add(1)
		http.FileServer(http.Dir(s.pluginDir)).ServeHTTP(w, r)
	}))
	t.Cleanup(plugins.Close)
	s.plugins = plugins.URL
	return s
}

func (s *servers) settings(t *testing.T) []string {
	return []string{
		"PLUGIN_DOWNLOAD_URL=" + s.plugins,
		"PYPI_UPLOAD_URL=" + s.pypi, "TWINE_USERNAME=" + user, "TWINE_PASSWORD=" + password,
		"NPM_REGISTRY_URL=" + s.npm, "NODE_AUTH_TOKEN=" + s.npmToken, "npm_config_cache=" + t.TempDir(),
	}
}

// packages lists the files that the two registries hold.
func (s *servers) packages(t *testing.T) []string {
	return strings.Fields(bash(t, command.Runner{},
		fmt.Sprintf(`find %s %s -type f \( -name '*.whl' -o -name '*gz' \) -exec basename {} \;`, s.pypiDir, s.npmDir)))
}

// serve runs a server until the test ends, with a free port for PORT, and returns its URL.
func serve(t *testing.T, name string, args ...string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	for i := range args {
		args[i] = strings.Replace(args[i], "PORT", fmt.Sprint(listener.Addr().(*net.TCPAddr).Port), 1)
	}
	server := command.In(t.TempDir()).Command(t.Context(), name, args...)
	require.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	harness.Eventually(t, name+" listens", func() bool {
		connection, err := net.Dial("tcp", listener.Addr().String())
		return err == nil && connection.Close() == nil
	})
	return "http://" + listener.Addr().String() + "/"
}

// logIn does what `npm login` does, which needs a terminal.
func logIn(t *testing.T, registry string) string {
	request, err := http.NewRequest(http.MethodPut, registry+"-/user/org.couchdb.user:"+user,
		strings.NewReader(fmt.Sprintf(`{"name": %q, "password": %q}`, user, password)))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/json")
	request.SetBasicAuth(user, password)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	var reply struct{ Token string }
	require.NoError(t, json.NewDecoder(response.Body).Decode(&reply))
	require.NotEmpty(t, reply.Token, response.Status)
	return reply.Token
}
