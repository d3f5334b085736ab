package pack_test

import (
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/provider/pack/gitsource"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

const gitToken = "token-for-git"

// registry is a git repository that git itself serves on loopback, to those who have gitToken.
type registry struct {
	*httptest.Server
	t   *testing.T
	dir string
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
	for name, text := range packFiles("packs/shop", "", map[string]string{"web": template}) {
		name = filepath.Join(r.dir, name)
		require.NoError(r.t, os.MkdirAll(filepath.Dir(name), 0o700))
		require.NoError(r.t, os.WriteFile(name, []byte(text), 0o600))
	}
	r.git("add", ".")
	r.git("commit", "--message", "Release")
	return r.git("rev-parse", "HEAD")
}

func (r *registry) source(folder string) string {
	return "git::" + strings.Replace(r.URL, "://", "://user:"+gitToken+"@", 1) + "/team//" + folder
}

func fetch(t *testing.T, cache, source, ref string) (gitsource.Checkout, error) {
	address, err := gitsource.Parse(source, ref)
	if err != nil {
		return gitsource.Checkout{}, err
	}
	return gitsource.Fetch(t.Context(), cache, address)
}

func TestEveryKindOfRefIsFetchedAndCached(t *testing.T) {
	t.Parallel()
	r := newRegistry(t)
	first := r.release("first")
	r.git("tag", "--annotate", "--message", "v1", "v1")
	second := r.release("second")
	r.git("tag", "light")
	r.git("branch", "release/2")
	third := r.release("third")
	texts := map[string]string{first: "first", second: "second", third: "third"}

	cases := []struct {
		ref, commit string
		moves       bool
	}{
		{"", third, true}, {"latest", third, true}, {"release/2", second, true},
		{"v1", first, false}, {"light", second, false}, {first, first, false}, {third, third, false}, {second[:8], second, false},
	}
	caches := map[string]string{}
	for _, c := range cases {
		caches[c.ref] = t.TempDir()
		checkout, err := fetch(t, caches[c.ref], r.source("packs/shop"), c.ref)
		require.NoError(t, err, c.ref)
		require.Equal(t, c.commit, checkout.Commit, c.ref)
		require.Equal(t, c.moves, strings.Contains(checkout.Warning, "moves"), c.ref)
		require.Equal(t, "shop", filepath.Base(checkout.Dir))
		text, err := os.ReadFile(filepath.Join(checkout.Dir, "templates/web.nomad.tpl"))
		require.NoError(t, err)
		require.Equal(t, texts[c.commit], string(text), c.ref)
	}

	fourth := r.release("fourth")
	var together sync.WaitGroup
	for range 3 {
		together.Go(func() {
			checkout, err := fetch(t, caches[""], r.source("packs/shop"), "")
			assert.NoError(t, err)
			assert.Equal(t, fourth, checkout.Commit)
		})
	}
	together.Wait()

	r.Close()
	for _, c := range cases {
		checkout, err := fetch(t, caches[c.ref], r.source("packs/shop"), c.ref)
		if c.moves {
			require.ErrorContains(t, err, "connection refused. A `ref` that is a full commit hash", c.ref)
			continue
		}
		require.NoError(t, err, c.ref)
		require.Equal(t, c.commit, checkout.Commit)
		require.Equal(t, c.ref != c.commit, strings.Contains(checkout.Warning, "as it was last seen"), c.ref)
	}
}

func TestWhatCannotBeFetchedIsNamed(t *testing.T) {
	t.Parallel()
	r := newRegistry(t)
	require.NoError(t, os.Symlink(t.TempDir(), filepath.Join(r.dir, "link")))
	r.release("first")
	shop := r.source("packs/shop")
	for _, c := range []struct{ source, ref, want string }{
		{shop, "v9", `has no tag or branch "v9"`},
		{shop, strings.Repeat("a", 40), "has no commit"},
		{r.source("shop"), "", `there is no folder "shop"`},
		{r.source("link"), "", `there is no folder "link"`},
		{strings.Replace(shop, "/team", "/other", 1), "", "there is no such repository"},
		{strings.Replace(shop, gitToken, gitToken+"-expired", 1), "", "needs a login"},
	} {
		_, err := fetch(t, t.TempDir(), c.source, c.ref)
		require.ErrorContains(t, err, c.want)
		require.NotContains(t, err.Error(), gitToken)
	}
}

func TestAPackFromGit(t *testing.T) {
	t.Parallel()
	c, r := harness.Nomad(t), newRegistry(t)
	namespace := c.Namespace(t)
	commit := r.release(service("web", "", ""))
	s := c.Stack(t, "")
	home := t.TempDir()
	s.Setenv("HOME", home)
	s.Setenv("XDG_CACHE_HOME", home)
	declare := func(ref string) {
		s.Program(`
resources: {shop: {type: nomad:Pack, properties: {source: %q, ref: %q, namespace: %s}}}
outputs: {commit: "${shop.commit}"}`, r.source("packs/shop"), ref, namespace)
	}

	declare("trunk")
	moving := s.Up().Output
	require.Regexp(t, `The ref "trunk" of \S+ moves.*`+commit, moving)
	require.NotContains(t, moving+s.StateText(), gitToken)
	require.Equal(t, commit, s.Outputs()["commit"])
	require.Equal(t, map[string]string{
		"pack.name": "shop", "pack.job": "web", "pack.deployment_name": "shop@trunk", "pack.registry": "team", "pack.version": "trunk",
	}, liveJob(t, namespace, "web").Meta)

	r.Close()
	declare(commit)
	require.NotContains(t, s.Up().Output, "warning")
	require.Equal(t, commit, liveJob(t, namespace, "web").Meta["pack.version"])
}
