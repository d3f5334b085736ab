package gitsource

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
)

const (
	fetchTimeout    = 5 * time.Minute
	downloadPattern = "download-*.pack"
)

// repository remembers what a server has answered, failures too, so that it is asked only once.
type repository struct {
	// The lock is held for a whole Fetch.
	sync.Mutex
	remote
	objectsDir string
	patience   time.Duration

	refs       *packp.AdvRefs
	listFailed error
	// single has the downloads of one commit each, and history that of all branches and tags.
	single         map[string]*download
	history        *download
	downloadFailed error
}

func (r *repository) listRefs(ctx context.Context) (*packp.AdvRefs, error) {
	if r.refs == nil && r.listFailed == nil {
		c, err := r.connect(ctx, r.patience)
		c.close()
		r.refs, r.listFailed = c.refs, err
	}
	return r.refs, r.listFailed
}

// fetch returns a download that has a commit, and the commit's full hash.
func (r *repository) fetch(ctx context.Context, commit string) (*download, string, error) {
	if r.single[commit] == nil && r.history == nil && r.downloadFailed == nil {
		r.downloadFailed = r.download(ctx, commit)
	}
	if d := r.single[commit]; d != nil {
		return d, commit, nil
	}
	if r.history == nil {
		return nil, "", r.downloadFailed
	}
	switch found := r.history.commits(commit); len(found) {
	case 0:
		return nil, "", fmt.Errorf("%s has no commit %q on any branch or tag", r.url, commit)
	case 1:
		return r.history, found[0], nil
	default:
		return nil, "", fmt.Errorf("%s has several commits that start with %q. Set `ref` to one of %s", r.url, commit, strings.Join(found, ", "))
	}
}

// download gets a commit alone if the server hands it out so, and otherwise all branches and tags.
func (r *repository) download(ctx context.Context, commit string) error {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	first, err := r.connect(ctx, r.patience)
	if err != nil {
		return err
	}
	defer first.close()
	want, possible := wantAlone(first.refs, commit)
	if !possible {
		r.history, err = r.receive(ctx, first, wantAll(first.refs), true)
		return err
	}
	d, err := r.receive(ctx, first, []plumbing.Hash{want}, false)
	if err == nil && len(d.commits(commit)) == 1 {
		r.single[commit] = d
		return nil
	}
	// A server that takes some hashes may refuse this one.
	second, err := r.connect(ctx, r.patience)
	if err != nil {
		return err
	}
	defer second.close()
	r.history, err = r.receive(ctx, second, wantAll(second.refs), true)
	return err
}

func (r *repository) receive(ctx context.Context, c connection, wants []plumbing.Hash, history bool) (*download, error) {
	file, err := r.newDownloadFile()
	if err != nil {
		return nil, unwritable(err)
	}
	var d *download
	if err = c.download(ctx, file, wants, history); err == nil {
		d, err = indexDownload(ctx, file)
	}
	if err != nil {
		_ = file.Close()
		return nil, r.failure(ctx, err)
	}
	return d, nil
}

// newDownloadFile returns a file that stays open for the packs to come, and goes when the process ends.
// Windows removes no open file, so there it is the next download that removes it.
func (r *repository) newDownloadFile() (*os.File, error) {
	if err := os.MkdirAll(r.objectsDir, 0o700); err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(r.objectsDir, downloadPattern)
	downloads, unlisted := fs.Glob(os.DirFS(r.objectsDir), downloadPattern)
	for _, name := range downloads {
		_ = os.Remove(filepath.Join(r.objectsDir, name))
	}
	return file, errors.Join(err, unlisted)
}
