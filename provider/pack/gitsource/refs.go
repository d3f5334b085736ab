package gitsource

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
)

type refKind int

const (
	shortHash refKind = iota
	tag
	// branch is any ref that is expected to move.
	branch
)

// target is what a ref stands for.
type target struct {
	kind refKind
	// commit is abbreviated for a shortHash.
	commit string
}

var abbreviated = regexp.MustCompile(`^[0-9a-fA-F]{7,39}$`)

// resolve prefers a tag to a branch of the same name, as git does.
func (a Address) resolve(refs *packp.AdvRefs) (target, error) {
	if a.Ref == Latest || a.Ref == plumbing.HEAD.String() {
		if refs.Head == nil {
			return target{}, fmt.Errorf("%s has no default branch. Set `ref`", a.Repository)
		}
		return target{branch, refs.Head.String()}, nil
	}
	for _, name := range []plumbing.ReferenceName{
		plumbing.ReferenceName(a.Ref), plumbing.NewTagReferenceName(a.Ref), plumbing.NewBranchReferenceName(a.Ref),
	} {
		switch commit, found := commitOf(refs, name.String()); {
		case found && name.IsTag():
			return target{tag, commit.String()}, nil
		case found:
			return target{branch, commit.String()}, nil
		}
	}
	if abbreviated.MatchString(a.Ref) {
		return target{shortHash, strings.ToLower(a.Ref)}, nil
	}
	return target{}, fmt.Errorf("%s has no tag or branch %q", a.Repository, a.Ref)
}

// commitOf looks through an annotated tag.
func commitOf(refs *packp.AdvRefs, name string) (commit plumbing.Hash, found bool) {
	if commit, found = refs.Peeled[name]; !found {
		commit, found = refs.References[name]
	}
	return commit, found
}

// wantAlone returns what to ask for to get a commit without its history, if the server allows that.
func wantAlone(refs *packp.AdvRefs, commit string) (want plumbing.Hash, possible bool) {
	for name, hash := range refs.References {
		if tip, _ := commitOf(refs, name); tip.String() == commit {
			return hash, true
		}
	}
	byHash := refs.Capabilities.Supports(capability.AllowReachableSHA1InWant) || refs.Capabilities.Supports(capability.AllowTipSHA1InWant)
	isHead := refs.Head != nil && refs.Head.String() == commit
	return plumbing.NewHash(commit), isHead || byHash && plumbing.IsHash(commit)
}

// wantAll returns all branches and tags.
func wantAll(refs *packp.AdvRefs) []plumbing.Hash {
	wants := map[plumbing.Hash]bool{}
	for name, hash := range refs.References {
		if ref := plumbing.ReferenceName(name); ref.IsBranch() || ref.IsTag() {
			wants[hash] = true
		}
	}
	return slices.Collect(maps.Keys(wants))
}
