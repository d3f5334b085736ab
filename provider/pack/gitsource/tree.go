package gitsource

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// A small repository can hold a huge folder, by naming one tree or file many times.
const (
	maxEntries = 20_000
	maxBytes   = 128 << 20
)

// The length of a path, and how many symbolic links it may lead through, are limited as on Linux.
const (
	maxPath  = 4096
	maxLinks = 40
)

// Why a path leads nowhere.
var (
	errNoTarget = errors.New("leads to nothing in the repository")
	errOutside  = errors.New("leads outside the repository")
	errLoop     = errors.New("leads in a circle")
)

// fileList holds the hash of each file of a folder, by its path with slashes. A symbolic link is listed as
// a copy of what it leads to, as making a link takes a right that users of Windows lack.
type fileList map[string]plumbing.Hash

// node is a file, a folder or a link in a commit.
type node struct {
	object.TreeEntry
	path string
	// parent is nil for the repository's root.
	parent *node
}

func (n *node) child(entry object.TreeEntry) *node {
	return &node{entry, path.Join(n.path, entry.Name), n}
}

type treeWalk struct {
	store objectStore
	trees map[plumbing.Hash][]object.TreeEntry

	files   fileList
	entries int
	bytes   int64
}

// listFiles returns the files of a folder in a commit, all of which the store then has.
func listFiles(store objectStore, commit, folder string) (fileList, error) {
	var decoded object.Commit
	if err := store.decode(plumbing.CommitObject, plumbing.NewHash(commit), decoded.Decode); err != nil {
		return nil, err
	}
	w := &treeWalk{store: store, trees: map[plumbing.Hash][]object.TreeEntry{}, files: fileList{}}
	root := &node{TreeEntry: object.TreeEntry{Mode: filemode.Dir, Hash: decoded.TreeHash}, path: "."}
	top, err := w.find(root, folder, new(0))
	if err == errNoTarget || err == nil && top.Mode != filemode.Dir { // A link's error wraps errNoTarget.
		return nil, fmt.Errorf("there is no folder %q. A registry keeps its packs in packs/<name>", folder)
	} else if err != nil {
		return nil, err
	}
	return w.files, w.addFolder(top, ".", nil)
}

func (w *treeWalk) children(folder *node) ([]object.TreeEntry, error) {
	if entries, known := w.trees[folder.Hash]; known {
		return entries, nil
	}
	var tree object.Tree
	if err := w.store.decode(plumbing.TreeObject, folder.Hash, tree.Decode); err != nil {
		return nil, fmt.Errorf("%s: %w", folder.path, err)
	}
	w.trees[folder.Hash] = tree.Entries
	return tree.Entries, nil
}

// find walks a relative path as a filesystem would. links counts those that it has followed.
func (w *treeWalk) find(at *node, relative string, links *int) (*node, error) {
	for step := range strings.SplitSeq(relative, "/") {
		switch {
		case at.Mode != filemode.Dir:
			return nil, errNoTarget
		case step == "" || step == ".":
		case step == ".." && at.parent == nil:
			return nil, errOutside
		case step == "..":
			at = at.parent
		default:
			entries, err := w.children(at)
			if err != nil {
				return nil, err
			}
			i := slices.IndexFunc(entries, func(entry object.TreeEntry) bool { return entry.Name == step })
			if i < 0 {
				return nil, errNoTarget
			}
			if at, err = w.follow(at.child(entries[i]), links); err != nil {
				return nil, err
			}
		}
	}
	return at, nil
}

// follow returns what a symbolic link leads to, and any other node as it is.
func (w *treeWalk) follow(n *node, links *int) (*node, error) {
	if n.Mode != filemode.Symlink {
		return n, nil
	}
	content, err := w.store.read(plumbing.BlobObject, n.Hash, maxPath)
	if errors.Is(err, errTooLarge) {
		return nil, fmt.Errorf("the symbolic link %s leads to a path that is too long", n.path)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", n.path, err)
	}
	target := string(content)
	*links++
	var found *node
	switch {
	case path.IsAbs(target):
		err = errOutside
	case *links > maxLinks:
		err = errLoop
	default:
		found, err = w.find(n.parent, target, links)
	}
	// Of a chain of links, the error names the one at fault.
	if slices.Contains([]error{errNoTarget, errOutside, errLoop}, err) {
		return nil, fmt.Errorf("the symbolic link %s, to %q, %w. Mend it, or give a checkout of the pack as a `path`", n.path, target, err)
	}
	return found, err
}

// addFolder lists a folder under a name. within has the folders that are being listed.
func (w *treeWalk) addFolder(folder *node, name string, within []string) error {
	entries, err := w.children(folder)
	if err != nil {
		return err
	}
	w.entries += len(entries)
	if w.entries > maxEntries {
		return fmt.Errorf("the folder has more than %d files and folders. Name the pack's own folder, after //", maxEntries)
	}
	within = append(within, folder.path)
	for _, entry := range entries {
		if !isPlainName(entry.Name) || len(name)+len(entry.Name) > maxPath {
			return fmt.Errorf("%s has a file named %q, which this machine cannot store", folder.path, entry.Name)
		}
		if err := w.add(folder.child(entry), path.Join(name, entry.Name), within); err != nil {
			return err
		}
	}
	return nil
}

// isPlainName tells whether a name stands for one file in its folder, on this operating system.
func isPlainName(name string) bool {
	return filepath.IsLocal(name) && name != "." && name == filepath.Base(name)
}

func (w *treeWalk) add(n *node, name string, within []string) error {
	target, err := w.follow(n, new(0))
	switch {
	case err != nil:
		return err
	case target.Mode == filemode.Dir && slices.Contains(within, target.path) && n != target:
		return fmt.Errorf("the symbolic link %s leads to a folder that holds it", n.path)
	case target.Mode == filemode.Dir:
		return w.addFolder(target, name, within)
	case target.Mode == filemode.Submodule && slices.Contains(strings.Split(name, "/"), "templates"):
		return fmt.Errorf("%s is a submodule, which is not fetched, so its jobs would be missing. "+
			"Check the repository out with git, and give the pack as a `path`", target.path)
	case target.Mode == filemode.Submodule:
		return nil
	}
	size, err := w.store.ensure(plumbing.BlobObject, target.Hash, maxBytes-w.bytes)
	if errors.Is(err, errTooLarge) && size > 0 {
		return fmt.Errorf("with %s, the folder is larger than %d MiB. Name the pack's own folder, after //", n.path, maxBytes>>20)
	} else if errors.Is(err, errTooLarge) {
		return fmt.Errorf("%s: %w. Name the pack's own folder, after //, and keep large files out of it", n.path, err)
	} else if err != nil {
		return fmt.Errorf("%s: %w", n.path, err)
	}
	w.bytes += size
	w.files[name] = target.Hash
	return nil
}
