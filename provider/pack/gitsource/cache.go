// Package gitsource fetches folders of git repositories into a cache.
//
// For each repository the cache has the git objects that packs have needed. For each folder of one it has
// a checkout of each commit, and a file for each tag or short hash with the commit that it led to. Every
// use checks the objects and the checkout against git's hashes, from the commit down.
package gitsource

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
)

const defaultPatience = 30 * time.Second

// Cache serves the packs of one command, for which it asks each server once. It is safe for concurrent
// use, and any number of processes may share its folder.
type Cache struct {
	// Dir defaults to pulumi-nomad/packs in the user's cache folder.
	Dir string
	// Patience is how long a server may take to list its refs. It defaults to 30 seconds.
	Patience time.Duration

	repositories sync.Map
}

// Checkout is a folder of a repository, on this machine.
type Checkout struct {
	Dir, Commit string
	// Warning is set when the ref may name another commit at the next run, or does so already.
	Warning string
}

// entry is the cache's folder for one folder of one repository.
type entry struct {
	Address
	repository *repository
	dir        string
}

// Fetch returns the folder, after downloading it if need be. deployed is the commit that the same
// address gave at the last update, if that is known.
func (c *Cache) Fetch(ctx context.Context, a Address, deployed string) (Checkout, error) {
	e, err := c.entry(a)
	if err != nil {
		return Checkout{}, err
	}
	e.repository.Lock()
	defer e.repository.Unlock()
	if plumbing.IsHash(a.Ref) {
		return e.get(ctx, strings.ToLower(a.Ref))
	}
	remembered := e.remembered()
	before := cmp.Or(deployed, remembered)
	refs, err := e.repository.listRefs(ctx)
	if err != nil {
		// Only a ref that should not move is remembered.
		if remembered != "" && ctx.Err() == nil {
			if checkout, failed := e.checkOut(before, nil); failed == nil {
				checkout.Warning = fmt.Sprintf("Using %q as it was last seen, at commit %s: %s", a.Ref, before, err)
				return checkout, nil
			}
		}
		return Checkout{}, fmt.Errorf("%w. A `ref` that is a full commit hash needs no connection once it is cached", err)
	}
	want, err := a.resolve(refs)
	if err != nil {
		return Checkout{}, err
	}
	if want.kind == shortHash && strings.HasPrefix(before, want.commit) {
		want.commit = before
	}
	checkout, err := e.get(ctx, want.commit)
	if err != nil {
		return Checkout{}, err
	}
	checkout.Warning = a.warning(want.kind, before, checkout.Commit)
	if want.kind != branch && remembered != checkout.Commit {
		e.remember(checkout.Commit)
	}
	return checkout, nil
}

func (a Address) warning(kind refKind, before, now string) string {
	switch {
	case kind == branch:
		return fmt.Sprintf("The ref %q of %s moves, so a later update may deploy another pack. "+
			"To pin it, set `ref` to a tag or to the present commit, %s.", a.Ref, a.Repository, now)
	case kind == tag && before != "" && before != now:
		return fmt.Sprintf("The tag %q of %s has moved from commit %s to %s, which is used now. "+
			"To keep the pack as it was, set `ref` to the first of them.", a.Ref, a.Repository, before, now)
	}
	return ""
}

func (c *Cache) entry(a Address) (entry, error) {
	dir := c.Dir
	if dir == "" {
		userDir, err := os.UserCacheDir()
		if err != nil {
			return entry{}, fmt.Errorf("there is no folder to cache packs in: %w", err)
		}
		dir = filepath.Join(userDir, "pulumi-nomad", "packs")
	}
	server := remote{a.Repository, a.login}
	shared, _ := c.repositories.LoadOrStore(server, &repository{
		remote: server, objectsDir: filepath.Join(dir, "objects-"+digest(a.Repository)),
		patience: cmp.Or(c.Patience, defaultPatience), single: map[string]*download{},
	})
	return entry{a, shared.(*repository), filepath.Join(dir, digest(a.Repository+"//"+a.Folder))}, nil
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))[:24] }

func (e entry) refFile() string { return filepath.Join(e.dir, "ref-"+digest(e.Ref)) }

func (e entry) remembered() string {
	commit, _ := os.ReadFile(e.refFile())
	if !plumbing.IsHash(string(commit)) {
		return ""
	}
	return string(commit)
}

// remember only helps a later run, so a cache that is read-only is no reason to fail this one.
func (e entry) remember(commit string) {
	_ = objectStore{dir: e.repository.objectsDir}.write(e.refFile(), func(w io.Writer) error {
		_, err := io.WriteString(w, commit)
		return err
	})
}

// get downloads a commit unless the cache has all of the folder, undamaged.
func (e entry) get(ctx context.Context, commit string) (Checkout, error) {
	if plumbing.IsHash(commit) {
		if checkout, err := e.checkOut(commit, nil); !errors.Is(err, errNotCached) {
			return checkout, err
		}
	}
	from, commit, err := e.repository.fetch(ctx, commit)
	if err != nil {
		return Checkout{}, err
	}
	return e.checkOut(commit, from)
}

func (e entry) checkOut(commit string, from *download) (Checkout, error) {
	store := objectStore{e.repository.objectsDir, from}
	dir := filepath.Join(e.dir, commit, e.folderName())
	files, err := listFiles(store, commit, e.Folder)
	if err == nil {
		err = store.checkOut(files, dir)
	}
	if err != nil {
		return Checkout{}, fmt.Errorf("%s at %q: %w", e.Repository, e.Ref, err)
	}
	return Checkout{Dir: dir, Commit: commit}, nil
}

// folderName keeps the name that the folder has in the repository, since v1 packs depend on it.
func (e entry) folderName() string {
	if e.Folder == "." {
		return e.RepositoryName()
	}
	return path.Base(e.Folder)
}
