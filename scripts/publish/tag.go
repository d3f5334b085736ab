package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/puluminomad/pulumi-nomad/internal/command"
	"github.com/puluminomad/pulumi-nomad/internal/project"
	"github.com/puluminomad/pulumi-nomad/internal/release"
	"github.com/puluminomad/pulumi-nomad/internal/worktree"
)

func planTag(ctx context.Context, r release.Release) ([]delivery, error) {
	git := command.In(r.Project.Root).With("GIT_TERMINAL_PROMPT=0")
	remote := r.Project.Setting(project.GitRemoteSetting, "origin")
	head, err := git.Output(ctx, "git", "rev-parse", "HEAD")
	if err != nil {
		return nil, err
	}
	tags, err := remoteTags(ctx, git, remote)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s, so check %s: %w", withoutPassword(remote), project.GitRemoteSetting, err)
	}
	if tagged, present := tags[r.Version.Tag()]; present && tagged != head {
		return nil, fmt.Errorf("the tag %s is not the commit that dist/ was built from: check it out and build again", r.Version.Tag())
	}
	commit, err := stampedCommit(ctx, git, r)
	if err != nil {
		return nil, err
	}
	d := delivery{what: "the tag " + r.Version.SDKTag() + " to " + withoutPassword(remote)}
	if tagged, present := tags[r.Version.SDKTag()]; present {
		if tagged != commit {
			return nil, alreadyTaken(r.Version.SDKTag())
		}
		return []delivery{d}, nil
	}
	refspec := commit + ":refs/tags/" + r.Version.SDKTag()
	d.send = func(ctx context.Context) error { return git.Run(ctx, "git", "push", remote, refspec) }
	return []delivery{d}, git.Run(ctx, "git", "push", "--dry-run", remote, refspec)
}

// remoteTags returns the commit of each tag.
func remoteTags(ctx context.Context, git command.Runner, remote string) (map[string]string, error) {
	listing, err := git.Output(ctx, "git", "ls-remote", "--tags", remote)
	tags := map[string]string{}
	for line := range strings.Lines(listing) {
		// An annotated tag is followed by its commit, as NAME^{}.
		object, name, _ := strings.Cut(strings.TrimSpace(line), "\trefs/tags/")
		tags[strings.TrimSuffix(name, "^{}")] = object
	}
	return tags, err
}

// stampedCommit makes a child of HEAD, on no branch, whose sdk/ has the release's version: Go
// builds from the tagged source, and the SDK asks for the plugin by that version. It takes its
// author and date from HEAD, so every run makes the same commit.
func stampedCommit(ctx context.Context, git command.Runner, r release.Release) (commit string, err error) {
	scratch, err := os.MkdirTemp("", "publish-")
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	if err := release.Unpack(r.SDKSources(), scratch); err != nil {
		return "", err
	}
	gitDir, err := git.Output(ctx, "git", "rev-parse", "--absolute-git-dir")
	if err != nil {
		return "", err
	}
	staging := command.In(scratch).With("GIT_DIR="+gitDir, "GIT_WORK_TREE="+scratch, "GIT_INDEX_FILE="+filepath.Join(scratch, "index"))
	var tree string
	for _, args := range [][]string{{"read-tree", "HEAD"}, {"add", "--all", "--force", "sdk"}, {"write-tree"}} {
		if tree, err = staging.Output(ctx, "git", args...); err != nil {
			return "", err
		}
	}
	signature, err := git.Output(ctx, "git", "log", "-1", "--no-show-signature", "--format=%cI%n%cn%n%ce")
	if err != nil {
		return "", err
	}
	date, person, _ := strings.Cut(signature, "\n")
	name, email, _ := strings.Cut(person, "\n")
	return git.With(worktree.Identity(name, email)...).With("GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date).
		Output(ctx, "git", "commit-tree", "--no-gpg-sign", "-p", "HEAD", "-m", "Stamp the SDKs with "+r.Version.Tag(), tree)
}

func withoutPassword(remote string) string {
	if address, err := url.Parse(remote); err == nil && address.User != nil {
		address.User = nil
		return address.String()
	}
	return remote
}
