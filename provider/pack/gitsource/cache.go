// Package gitsource fetches one folder of a git repository into a cache.
package gitsource

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
)

const (
	listTimeout  = 30 * time.Second
	fetchTimeout = 5 * time.Minute
)

// Checkout is a folder of a repository, on this machine.
type Checkout struct {
	Dir, Commit string
	// Warning is set when the ref may name another commit at the next run, or may do so already.
	Warning string
}

// entry is the cache's folder for one folder of one repository. It holds a folder for each commit,
// which never changes once it is there, and a file for each tag or short hash that led to one.
type entry struct {
	Address
	dir string
}

// Fetch returns the folder from the cache in cacheDir, after downloading it if need be. Any number
// of processes may share a cache.
func Fetch(ctx context.Context, cacheDir string, a Address) (Checkout, error) {
	e := entry{a, filepath.Join(cacheDir, digest(a.Repository+"//"+a.Folder))}
	want := target{commit: strings.ToLower(a.Ref)}
	if !plumbing.IsHash(want.commit) {
		refs, err := e.listRefs(ctx)
		if known := e.remembered(); err != nil && e.has(known) && ctx.Err() == nil {
			return e.checkout(known, fmt.Sprintf("Using %q as it was last seen, at commit %s: %s", a.Ref, known, err)), nil
		} else if err != nil {
			return Checkout{}, fmt.Errorf("%w. A `ref` that is a full commit hash needs no connection once it is cached", err)
		}
		if want, err = e.resolve(refs); err != nil {
			return Checkout{}, err
		}
		if known := e.remembered(); want.ref == "" && strings.HasPrefix(known, want.commit) {
			want.commit = known
		}
	}
	if !e.has(want.commit) {
		var err error
		if want.commit, err = e.download(ctx, want); err != nil {
			return Checkout{}, err
		}
	}
	if want.moves {
		return e.checkout(want.commit, fmt.Sprintf("The ref %q of %s moves, so a later update may deploy another pack. "+
			"To pin it, set `ref` to a tag or to the present commit, %s.", a.Ref, a.Repository, want.commit)), nil
	}
	if !plumbing.IsHash(a.Ref) && e.remembered() != want.commit {
		// This only spares a later run a failure, so a cache that is read-only is no reason for one now.
		_ = os.WriteFile(e.refFile(), []byte(want.commit), 0o600)
	}
	return e.checkout(want.commit, ""), nil
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))[:24] }

func (e entry) refFile() string { return filepath.Join(e.dir, "ref-"+digest(e.Ref)) }

func (e entry) remembered() string {
	commit, _ := os.ReadFile(e.refFile())
	return string(commit)
}

func (e entry) has(commit string) bool {
	_, err := os.Stat(filepath.Join(e.dir, commit, e.folderName()))
	return plumbing.IsHash(commit) && err == nil
}

// folderName keeps the name that the folder has in the repository, since v1 packs depend on it.
func (e entry) folderName() string {
	if e.Folder == "." {
		return e.RepositoryName()
	}
	return path.Base(e.Folder)
}

func (e entry) checkout(commit, warning string) Checkout {
	return Checkout{Dir: filepath.Join(e.dir, commit, e.folderName()), Commit: commit, Warning: warning}
}

// download puts a target into the cache, and returns its commit.
func (e entry) download(ctx context.Context, want target) (string, error) {
	err := os.MkdirAll(e.dir, 0o700)
	var scratch string
	if err == nil {
		scratch, err = os.MkdirTemp(e.dir, "download")
	}
	if err != nil {
		return "", fmt.Errorf("cannot write to the cache of packs: %w", err)
	}
	defer func() { _ = os.RemoveAll(scratch) }()

	commit, err := e.fetchCommit(ctx, filepath.Join(scratch, "git"), want)
	if err != nil {
		return "", err
	}
	hash, files := commit.Hash.String(), filepath.Join(scratch, "files")
	if err := extract(commit, e.Folder, filepath.Join(files, e.folderName())); err != nil {
		return "", fmt.Errorf("%s at %q: %w", e.Repository, e.Ref, err)
	}
	// The rename fails when another process was quicker.
	if err := os.Rename(files, filepath.Join(e.dir, hash)); err != nil && !e.has(hash) {
		return "", fmt.Errorf("cannot write to the cache of packs: %w", err)
	}
	return hash, nil
}
