package pack_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/provider/pack/gitsource"
)

const gitToken = "token-for-git"

// registry is a git repository that git itself serves on loopback, to those who have gitToken.
// In front of git is a fake of Azure DevOps's demand for multi_ack.
type registry struct {
	*httptest.Server
	t   *testing.T
	dir string
	// listings and downloads count the requests.
	listings, downloads atomic.Int32
}

func newRegistry(t *testing.T) *registry {
	git, err := exec.LookPath("git")
	require.NoError(t, err)
	root := t.TempDir()
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"}}
	r := &registry{t: t, dir: filepath.Join(root, "team")}
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if _, password, _ := req.BasicAuth(); password != gitToken {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		body, _ := io.ReadAll(req.Body)
		req.Body, req.ContentLength, req.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
		switch {
		case req.Method == http.MethodGet:
			r.listings.Add(1)
		case !bytes.Contains(body, []byte("multi_ack")):
			http.Error(w, "Clients must support multi-ack", http.StatusBadRequest)
			return
		default:
			r.downloads.Add(1)
		}
		backend.ServeHTTP(w, req)
	}))
	t.Cleanup(r.Close)
	require.NoError(t, os.Mkdir(r.dir, 0o700))
	r.git("init", "--initial-branch=trunk")
	return r
}

func (r *registry) git(args ...string) string {
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir, cmd.Env = r.dir, []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "PATH=" + os.Getenv("PATH")}
	output, err := cmd.CombinedOutput()
	require.NoError(r.t, err, "%s", output)
	return strings.TrimSpace(string(output))
}

// release commits the pack shop with one template, and returns the commit.
func (r *registry) release(template string) string {
	r.write(packFiles("packs/shop", "", map[string]string{"web": template}))
	return r.commit()
}

func (r *registry) write(files map[string]string) {
	for name, text := range files {
		name = filepath.Join(r.dir, name)
		require.NoError(r.t, os.MkdirAll(filepath.Dir(name), 0o700))
		require.NoError(r.t, os.WriteFile(name, []byte(text), 0o600))
	}
}

func (r *registry) commit() string {
	r.git("add", ".")
	r.git("commit", "--message", "Release")
	return r.git("rev-parse", "HEAD")
}

func (r *registry) source(folder string) string {
	return "git::" + strings.Replace(r.URL, "://", "://user:"+gitToken+"@", 1) + "/team//" + folder
}

// fetch is a command of its own.
func fetch(t *testing.T, cacheDir, source, ref string) (gitsource.Checkout, error) {
	return fetchWith(t, &gitsource.Cache{Dir: cacheDir}, source, ref)
}

func fetchWith(t *testing.T, cache *gitsource.Cache, source, ref string) (gitsource.Checkout, error) {
	address, err := gitsource.Parse(source, ref)
	if err != nil {
		return gitsource.Checkout{}, err
	}
	return cache.Fetch(t.Context(), address, "")
}
