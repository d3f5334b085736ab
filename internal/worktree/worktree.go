// Package worktree lists and copies the files of a git checkout.
package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/puluminomad/pulumi-nomad/internal/command"
)

// Files lists the files that are in a checkout and not ignored, committed or not.
func Files(ctx context.Context, root string) ([]string, error) {
	listed, err := list(ctx, root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	if err != nil {
		return nil, fmt.Errorf("this needs a git checkout: %w", err)
	}
	var present []string
	for _, name := range listed {
		if info, err := os.Lstat(filepath.Join(root, name)); err == nil && !info.IsDir() {
			present = append(present, name)
		}
	}
	return present, nil
}

// Snapshot copies a checkout, as it is now, to a new repository of one commit.
func Snapshot(ctx context.Context, root, copy string) error {
	names, err := Files(ctx, root)
	if err != nil {
		return err
	}
	if err := Mirror(root, copy, names); err != nil {
		return err
	}
	if err := command.In(copy).Run(ctx, "git", "init", "--initial-branch=main"); err != nil {
		return err
	}
	return Commit(ctx, copy, "Snapshot")
}

// Commit commits everything in a snapshot, whatever the user's identity, hooks and signing key.
func Commit(ctx context.Context, snapshot, message string) error {
	git := command.In(snapshot).With("GIT_CONFIG_GLOBAL=" + os.DevNull)
	if err := git.Run(ctx, "git", "add", "--all"); err != nil {
		return err
	}
	return git.With(Identity("Snapshot", "snapshot@example.com")...).
		Run(ctx, "git", "commit", "--allow-empty", "--no-verify", "--message", message)
}

// Identity is the environment in which git commits under a name.
func Identity(name, email string) []string {
	return []string{
		"GIT_AUTHOR_NAME=" + name, "GIT_AUTHOR_EMAIL=" + email,
		"GIT_COMMITTER_NAME=" + name, "GIT_COMMITTER_EMAIL=" + email,
	}
}

// Changes stages everything in a snapshot, and lists the files that differ from its commit.
func Changes(ctx context.Context, snapshot string) ([]string, error) {
	if err := command.In(snapshot).Run(ctx, "git", "add", "--all"); err != nil {
		return nil, err
	}
	return list(ctx, snapshot, "diff", "--cached", "--name-only", "--no-renames", "-z")
}

// Mirror makes the named files of one folder what they are in another, which may be absent.
func Mirror(from, to string, names []string) error {
	for _, name := range names {
		if err := mirror(filepath.Join(from, name), filepath.Join(to, name)); err != nil {
			return err
		}
	}
	return nil
}

func mirror(from, to string) error {
	if err := os.Remove(to); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	info, err := os.Lstat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, content, info.Mode().Perm())
}

func list(ctx context.Context, root string, args ...string) ([]string, error) {
	output, err := command.In(root).Output(ctx, "git", args...)
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 }), err
}
