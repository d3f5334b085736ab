package gitsource

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// A small repository can hold a huge folder, by naming one tree or file many times.
const (
	maxEntries = 20_000
	maxBytes   = 128 << 20
)

// extract writes a folder of a commit to dir. No name or symbolic link in it can lead a write elsewhere.
func extract(commit *object.Commit, folder, dir string) error {
	tree, err := commit.Tree()
	if err == nil && folder != "." {
		if tree, err = tree.Tree(folder); err != nil {
			return fmt.Errorf("there is no folder %q. A registry keeps its packs in packs/<name>", folder)
		}
	}
	if err := errors.Join(err, os.MkdirAll(dir, 0o700)); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	walker := object.NewTreeWalker(tree, true, nil)
	defer walker.Close()

	var size int64
	for range maxEntries + 1 {
		name, entry, err := walker.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case !entry.Mode.IsFile(): // A folder, or a submodule, which stays empty.
			err = root.Mkdir(name, 0o700)
		default:
			err = extractFile(root, name, tree, entry, &size)
		}
		if err != nil {
			return err
		}
	}
	return fmt.Errorf("the folder has more than %d files and folders. Name the pack's own folder, after //", maxEntries)
}

func extractFile(root *os.Root, name string, tree *object.Tree, entry object.TreeEntry, size *int64) error {
	file, err := tree.TreeEntryFile(&entry)
	if err != nil {
		return err
	}
	if *size += file.Size; *size > maxBytes {
		return fmt.Errorf("the folder is larger than %d MiB. Name the pack's own folder, after //", maxBytes>>20)
	}
	content, err := file.Contents()
	if err != nil {
		return err
	}
	if entry.Mode == filemode.Symlink {
		return root.Symlink(content, name)
	}
	return root.WriteFile(name, []byte(content), 0o600)
}
