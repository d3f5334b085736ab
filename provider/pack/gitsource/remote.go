package gitsource

import (
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"strings"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/config"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/transport"
	"github.com/go-git/go-git/v5/storage"
	"github.com/go-git/go-git/v5/storage/memory"
)

// target is what a ref stands for.
type target struct {
	// ref is the full name of a branch or tag. Without one, commit may be abbreviated.
	ref    plumbing.ReferenceName
	commit string
	moves  bool
}

func (a Address) remote(objects storage.Storer) *git.Remote {
	return git.NewRemote(objects, &config.RemoteConfig{Name: git.DefaultRemoteName, URLs: []string{a.Repository}})
}

type refList map[plumbing.ReferenceName]*plumbing.Reference

func (a Address) listRefs(ctx context.Context) (refList, error) {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	list, err := a.remote(memory.NewStorage()).ListContext(ctx, &git.ListOptions{Auth: a.login, PeelingOption: git.AppendPeeled})
	if err != nil {
		return nil, a.failure(ctx, err)
	}
	refs := refList{}
	for _, ref := range list {
		refs[ref.Name()] = ref
	}
	return refs, nil
}

var shortHash = regexp.MustCompile(`^[0-9a-fA-F]{7,39}$`)

// resolve prefers a tag to a branch of the same name, as git does.
func (a Address) resolve(refs refList) (target, error) {
	names := []plumbing.ReferenceName{
		plumbing.ReferenceName(a.Ref), plumbing.NewTagReferenceName(a.Ref), plumbing.NewBranchReferenceName(a.Ref),
	}
	if a.Ref == Latest {
		names = []plumbing.ReferenceName{plumbing.HEAD}
	}
	for _, name := range names {
		ref := refs[name]
		if ref != nil && ref.Type() == plumbing.SymbolicReference {
			ref = refs[ref.Target()]
		}
		if ref == nil {
			continue
		}
		found := target{ref: ref.Name(), commit: ref.Hash().String(), moves: !ref.Name().IsTag()}
		if peeled := refs[ref.Name()+"^{}"]; peeled != nil {
			found.commit = peeled.Hash().String()
		}
		return found, nil
	}
	if shortHash.MatchString(a.Ref) {
		return target{commit: strings.ToLower(a.Ref)}, nil
	}
	return target{}, fmt.Errorf("%s has no tag or branch %q", a.Repository, a.Ref)
}

// fetchCommit fetches a target into a new repository in dir, without its history where it can.
func (a Address) fetchCommit(ctx context.Context, dir string, want target) (*object.Commit, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	repository, err := git.PlainInit(dir, true)
	if err != nil {
		return nil, err
	}
	fetch := func(depth int, specs ...config.RefSpec) error {
		options := &git.FetchOptions{RefSpecs: specs, Depth: depth, Auth: a.login, Tags: git.NoTags}
		return a.remote(repository.Storer).FetchContext(ctx, options)
	}
	const fetched = "refs/fetched"
	revision := want.commit
	if want.ref != "" {
		// A branch may have moved since it was listed, so the fetch decides.
		revision, err = fetched, fetch(1, config.RefSpec("+"+want.ref+":"+fetched))
	} else if !plumbing.IsHash(want.commit) || fetch(1, config.RefSpec(want.commit+":"+fetched)) != nil {
		// Not every server hands out a commit by its hash.
		err = fetch(0, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
	}
	if err != nil {
		return nil, a.failure(ctx, err)
	}
	hash, err := repository.ResolveRevision(plumbing.Revision(revision))
	if err != nil || want.ref == "" && !strings.HasPrefix(hash.String(), want.commit) {
		return nil, fmt.Errorf("%s has no commit %q on any branch or tag", a.Repository, a.Ref)
	}
	return repository.CommitObject(*hash)
}

func (a Address) failure(ctx context.Context, err error) error {
	if unexpected, ok := errors.AsType[*plumbing.UnexpectedError](err); ok {
		err = unexpected.Err
	}
	reason := err.Error()
	switch connection, isConnection := errors.AsType[*net.OpError](err); {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		reason = "the server took too long"
	case ctx.Err() != nil:
		reason = "interrupted"
	case errors.Is(err, transport.ErrAuthenticationRequired), errors.Is(err, transport.ErrAuthorizationFailed):
		reason = "it does not exist, or needs a login. Give a secret `source` of the form https://user:token@host/..., or use ssh"
	case errors.Is(err, transport.ErrRepositoryNotFound):
		reason = "there is no such repository. A folder within one goes after //"
	case isConnection:
		reason = connection.Err.Error()
	}
	return fmt.Errorf("cannot fetch %s: %s", a.Repository, reason)
}
