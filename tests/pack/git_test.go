package pack_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/provider/pack/gitsource"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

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

	r.git("tag", "--force", "light")
	moved, err := fetch(t, caches["light"], r.source("packs/shop"), "light")
	require.NoError(t, err)
	require.Contains(t, moved.Warning, "has moved from commit "+second+" to "+fourth)
	cases[4].commit = fourth

	r.git("config", "uploadpack.allowAnySHA1InWant", "true")
	byHash, err := fetch(t, t.TempDir(), r.source("packs/shop"), third)
	require.NoError(t, err)
	require.Equal(t, third, byHash.Commit)
	_, err = fetch(t, t.TempDir(), r.source("packs/shop"), strings.Repeat("a", 40))
	require.ErrorContains(t, err, "has no commit")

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
		{r.source("link"), "", "the symbolic link link, to"},
		{strings.Replace(shop, "/team", "/other", 1), "", "there is no such repository"},
		{strings.Replace(shop, gitToken, gitToken+"-expired", 1), "", "needs a login"},
	} {
		_, err := fetch(t, t.TempDir(), c.source, c.ref)
		require.ErrorContains(t, err, c.want)
		require.NotContains(t, err.Error(), gitToken)
	}
}

// It is not parallel, as it counts what the whole process allocates.
func TestALargeFileNeverEntersMemory(t *testing.T) {
	r := newRegistry(t)
	r.git("config", "core.compression", "1")
	// Git stores most of these as deltas.
	for i := range 5 {
		r.write(map[string]string{fmt.Sprint("packs/shop/", i): strings.Repeat("line\n", 500) + strings.Repeat("more", i)})
	}
	r.write(map[string]string{"images/disk": "", "images/small": ""})
	require.NoError(t, os.Truncate(filepath.Join(r.dir, "images/disk"), 129<<20))
	r.release("first")

	for _, allowFilter := range []string{"false", "true"} {
		r.git("config", "uploadpack.allowFilter", allowFilter)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		cache := &gitsource.Cache{Dir: t.TempDir()}
		checkout, err := fetchWith(t, cache, r.source("packs/shop"), "")
		require.NoError(t, err)
		_, err = fetchWith(t, cache, r.source("images"), "")
		require.ErrorContains(t, err, "images/disk: it is larger than 128 MiB")
		runtime.ReadMemStats(&after)
		require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(32<<20))
		for i := range 5 {
			text, err := os.ReadFile(filepath.Join(checkout.Dir, fmt.Sprint(i)))
			require.NoError(t, err)
			require.Equal(t, strings.Repeat("line\n", 500)+strings.Repeat("more", i), string(text))
		}
	}
}

func TestTwentyPacksOfOneRepositoryFetchItOnce(t *testing.T) {
	t.Parallel()
	r := newRegistry(t)
	calls := map[string]string{}
	for i := range 20 {
		folder := fmt.Sprint("packs/p", i/2)
		r.write(packFiles(folder, "", map[string]string{"web": folder}))
		calls[fmt.Sprint("call", i)] = fmt.Sprintf("getPack {source: %q}", r.source(folder))
	}
	r.commit()
	s := harness.NewStack(t)
	useNewCache(t, s)
	s.Program(harness.Calls(calls))
	s.Up()
	require.Len(t, s.Outputs(), 20)
	require.EqualValues(t, 1, r.downloads.Load())
	require.EqualValues(t, 2, r.listings.Load(), "one resolves the ref, and one starts the download")
}

func useNewCache(t *testing.T, s *harness.Stack) (dir string) {
	dir = t.TempDir()
	s.Setenv("HOME", dir)
	s.Setenv("XDG_CACHE_HOME", dir)
	return dir
}

// emptyFiles damages all files of a cache whose names match a pattern.
func emptyFiles(t *testing.T, cache, pattern string) {
	emptied := 0
	require.NoError(t, filepath.WalkDir(cache, func(name string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if matches, err := filepath.Match(pattern, entry.Name()); !matches {
			return err
		}
		emptied++
		return os.Truncate(name, 0)
	}))
	require.NotZero(t, emptied)
}

func TestAPackFromGit(t *testing.T) {
	t.Parallel()
	c, r := harness.Nomad(t), newRegistry(t)
	namespace := c.Namespace(t)
	r.write(packFiles("packs/shop", "", nil))
	r.write(map[string]string{"common/web.nomad.tpl": service("web", "", "")})
	require.NoError(t, os.Symlink("../../common", filepath.Join(r.dir, "packs/shop/templates")))
	first := r.commit()
	r.git("tag", "v1")
	s := c.Stack(t, "")
	useNewCache(t, s)
	declare := func(ref string) {
		s.Program(`
resources: {shop: {type: nomad:Pack, properties: {source: %q, ref: %q, namespace: %s}}}
outputs: {commit: "${shop.commit}"}`, r.source("packs/shop"), ref, namespace)
	}

	declare("trunk")
	moving := s.Up().Output
	require.Regexp(t, `The ref "trunk" of \S+ moves.*`+first, moving)
	require.NotContains(t, moving+s.StateText(), gitToken)
	require.Equal(t, first, s.Outputs()["commit"])
	require.Equal(t, map[string]string{
		"pack.name": "shop", "pack.job": "web", "pack.deployment_name": "shop@trunk", "pack.registry": "team", "pack.version": "trunk",
	}, liveJob(t, namespace, "web").Meta)

	declare("v1")
	require.NotContains(t, s.Up().Output, "warning")
	r.write(map[string]string{"notes": ""})
	second := r.commit()
	r.git("tag", "--force", "v1")
	cache := useNewCache(t, s)
	require.Contains(t, s.Preview().Output, "has moved from commit "+first+" to "+second, "the state knows what the cache does not")

	declare(second)
	emptyFiles(t, cache, "*")
	require.Equal(t, map[string][]string{web: {"update"}}, s.Up().Steps)
	require.Equal(t, second, liveJob(t, namespace, "web").Meta["pack.version"])

	r.Close()
	emptyFiles(t, cache, "web.nomad.tpl")
	require.NotContains(t, s.Steady().Output, "warning")
	emptyFiles(t, cache, "*")
	require.Contains(t, s.Fail("up").Output, "cannot fetch")
	require.False(t, *liveJob(t, namespace, "web").Stop)
}
