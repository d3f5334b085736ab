package gitsource

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/stretchr/testify/require"
)

// folder holds a text for a file, "-> target" for a symbolic link, nil for a submodule, and other folders.
type folder map[string]any

type fixture struct {
	objectStore
	t *testing.T
}

func newFixture(t *testing.T) fixture { return fixture{objectStore{dir: t.TempDir()}, t} }

func (f fixture) put(kind plumbing.ObjectType, content []byte) plumbing.Hash {
	hash := plumbing.ComputeHash(kind, content)
	require.NoError(f.t, os.WriteFile(f.path(hash), content, 0o600))
	return hash
}

func (f fixture) encode(encode func(plumbing.EncodedObject) error) plumbing.Hash {
	encoded := &plumbing.MemoryObject{}
	require.NoError(f.t, encode(encoded))
	reader, err := encoded.Reader()
	require.NoError(f.t, err)
	content, err := io.ReadAll(reader)
	require.NoError(f.t, err)
	return f.put(encoded.Type(), content)
}

// tree writes the entries by hand, as go-git refuses some names that a server can send.
func (f fixture) tree(contents folder) plumbing.Hash {
	var encoded []byte
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		mode, hash := filemode.Submodule, plumbing.NewHash("1")
		switch content := contents[name].(type) {
		case folder:
			mode, hash = filemode.Dir, f.tree(content)
		case string:
			text, isLink := strings.CutPrefix(content, "-> ")
			mode, hash = filemode.Regular, f.put(plumbing.BlobObject, []byte(text))
			if isLink {
				mode = filemode.Symlink
			}
		}
		encoded = fmt.Appendf(encoded, "%o %s\x00%s", uint32(mode), name, hash[:])
	}
	return f.put(plumbing.TreeObject, encoded)
}

func (f fixture) commit(root folder) string {
	return f.encode((&object.Commit{TreeHash: f.tree(root)}).Encode).String()
}

func textsIn(t *testing.T, dir string) map[string]string {
	texts := map[string]string{}
	require.NoError(t, filepath.WalkDir(dir, func(name string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		require.True(t, entry.Type().IsRegular(), name)
		text, err := os.ReadFile(name)
		texts[filepath.ToSlash(name[len(dir)+1:])] = string(text)
		return err
	}))
	return texts
}

func TestLinksWithinTheRepositoryBecomeCopies(t *testing.T) {
	f := newFixture(t)
	files, err := listFiles(f.objectStore, f.commit(folder{
		"LICENSE": "free",
		"broken":  "-> /outside/the/pack",
		"common":  folder{"v2": folder{"web": "job", "again": "-> ./web"}, "now": "-> v2/", "notes": "notes"},
		"packs":   folder{"shop": "-> ../real"},
		"real":    folder{"templates": "-> ../common/now", "LICENSE": "-> ../LICENSE", "notes": "-> templates/../notes", "vendor": nil},
	}), "packs/shop")
	require.NoError(t, err)
	dir := filepath.Join(t.TempDir(), "shop")
	require.NoError(t, f.checkOut(files, dir))
	require.Equal(t, map[string]string{"LICENSE": "free", "notes": "notes", "templates/web": "job", "templates/again": "job"}, textsIn(t, dir))
}

func TestWhatCannotBeCheckedOutIsNamed(t *testing.T) {
	half := folder{}
	for i := range maxEntries / 2 {
		half[fmt.Sprint(i)] = nil
	}
	for want, shop := range map[string]folder{
		`link shop/a, to "/srv", leads outside the repository`:    {"a": "-> /srv"},
		`link shop/a, to "../../x", leads outside the repository`: {"a": "-> ../../x"},
		`link shop/b, to "gone", leads to nothing`:                {"a": "-> b", "b": "-> gone"},
		`link shop/a, to "b/c", leads to nothing`:                 {"a": "-> b/c", "b": "file"},
		`link shop/a, to "a", leads in a circle`:                  {"a": "-> a"},
		"link shop/a leads to a folder that holds it":             {"a": "-> .."},
		"link shop/a/b leads to a folder that holds it":           {"a": folder{"b": "-> .."}},
		"link shop/a leads to a path that is too long":            {"a": "-> " + strings.Repeat("./", maxPath)},
		"shop/templates is a submodule":                           {"templates": nil},
		"more than 20000 files and folders":                       {"a": half, "b": "-> a"},
		"larger than 128 MiB": {
			"a": folder{"1": strings.Repeat("x", maxBytes/15), "2": "-> 1"},
			"b": folder{"1": "-> ../a", "2": "-> 1"}, "c": folder{"1": "-> ../b", "2": "-> 1"}, "d": "-> c",
		},
	} {
		f := newFixture(t)
		_, err := listFiles(f.objectStore, f.commit(folder{"shop": shop}), "shop")
		require.ErrorContains(t, err, want)
	}
	for _, name := range []string{"..", ".", "../a", "a/b", "/a"} {
		f := newFixture(t)
		_, err := listFiles(f.objectStore, f.commit(folder{name: "text"}), ".")
		require.Error(t, err, name)
		require.NotErrorIs(t, err, errNotCached, name)
	}
}

func TestDamageToTheCacheIsMendedOrNoticed(t *testing.T) {
	f := newFixture(t)
	commit := f.commit(folder{"shop": folder{"emptied": "1", "lost": "2", "folder": "3", "templates": folder{"web": "4"}}})
	files, err := listFiles(f.objectStore, commit, "shop")
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "folder", "inner"), 0o700))
	for _, name := range []string{"emptied", "stray", "templates", "folder/inner/stray"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
	}
	require.NoError(t, f.checkOut(files, dir))
	require.Equal(t, map[string]string{"emptied": "1", "lost": "2", "folder": "3", "templates/web": "4"}, textsIn(t, dir))

	for name, content := range textsIn(t, f.dir) {
		require.NoError(t, os.WriteFile(filepath.Join(f.dir, name), []byte(content[:len(content)-1]), 0o600))
		_, err := listFiles(f.objectStore, commit, "shop")
		require.ErrorIs(t, err, errNotCached, content)
		require.NoError(t, os.WriteFile(filepath.Join(f.dir, name), []byte(content), 0o600))
	}
}
