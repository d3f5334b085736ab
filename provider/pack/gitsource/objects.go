package gitsource

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing"
)

var (
	errNotCached = errors.New("it is missing from the cache of packs, or damaged")
	errTooLarge  = fmt.Errorf("it is larger than %d MiB, or is stored as a change to a file of over %d MiB", maxBytes>>20, maxInMemory>>20)
)

type objectInfo struct {
	kind plumbing.ObjectType
	size int64
}

// objectStore is a folder of the git objects that packs have needed, each in a file that is named by
// its hash. Nothing in it is used before it has been checked against that hash.
type objectStore struct {
	dir string
	// from supplies the objects that are missing or damaged, if it is set.
	from *download
}

func (s objectStore) path(hash plumbing.Hash) string { return filepath.Join(s.dir, hash.String()) }

// ensure makes sure that the store has an object, unless that is larger than limit. It returns the size.
func (s objectStore) ensure(kind plumbing.ObjectType, hash plumbing.Hash, limit int64) (int64, error) {
	switch size, intact := holds(s.path(hash), kind, hash); {
	case intact && size > limit:
		return size, errTooLarge
	case intact:
		return size, nil
	case s.from == nil:
		return 0, errNotCached
	}
	info, err := s.from.stat(hash)
	switch {
	case err != nil:
		return 0, err
	case info.kind != kind:
		return 0, fmt.Errorf("git has a %s where a %s belongs", info.kind, kind)
	case info.size > limit:
		return info.size, errTooLarge
	}
	return info.size, s.write(s.path(hash), func(w io.Writer) error { return s.from.copyTo(w, hash) })
}

// read returns an object that is no file of the pack.
func (s objectStore) read(kind plumbing.ObjectType, hash plumbing.Hash, limit int64) ([]byte, error) {
	if _, err := s.ensure(kind, hash, limit); err != nil {
		return nil, err
	}
	return os.ReadFile(s.path(hash))
}

// decode reads a commit or a tree.
func (s objectStore) decode(kind plumbing.ObjectType, hash plumbing.Hash, decode func(plumbing.EncodedObject) error) error {
	content, err := s.read(kind, hash, maxInMemory)
	if err != nil {
		return err
	}
	object := &plumbing.MemoryObject{}
	object.SetType(kind)
	if _, err := object.Write(content); err != nil {
		return err
	}
	return decode(object)
}

// write replaces a file anywhere in the cache in one step, so that no other process sees half of it.
func (s objectStore) write(name string, fill func(io.Writer) error) error {
	if err := errors.Join(os.MkdirAll(s.dir, 0o700), os.MkdirAll(filepath.Dir(name), 0o700)); err != nil {
		return unwritable(err)
	}
	scratch, err := os.CreateTemp(s.dir, "new")
	if err != nil {
		return unwritable(err)
	}
	defer func() { _ = os.Remove(scratch.Name()) }()
	if err := errors.Join(fill(scratch), scratch.Close()); err != nil {
		return unwritable(err)
	}
	return unwritable(os.Rename(scratch.Name(), name))
}

func unwritable(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write to the cache of packs: %w", err)
}

// holds tells whether a file's content is that of a git object.
func holds(name string, kind plumbing.ObjectType, hash plumbing.Hash) (size int64, intact bool) {
	info, err := os.Lstat(name)
	if err != nil || !info.Mode().IsRegular() {
		return 0, false
	}
	hasher := plumbing.NewHasher(kind, info.Size())
	return info.Size(), copyFile(hasher, name) == nil && hasher.Sum() == hash
}

func copyFile(w io.Writer, name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(w, file)
	return errors.Join(err, file.Close())
}
