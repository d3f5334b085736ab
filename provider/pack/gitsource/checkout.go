package gitsource

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
)

// checkOut makes dir hold exactly the listed files, which the store must have. It leaves alone those that
// are right, so it does not disturb another process that reads dir.
func (s objectStore) checkOut(files fileList, dir string) error {
	if _, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
		if err := s.checkOutAnew(files, dir); err != nil {
			return err
		}
	}
	return s.mend(files, dir)
}

// checkOutAnew lets dir appear whole, as earlier releases of the plugin trust any folder that they find.
func (s objectStore) checkOutAnew(files fileList, dir string) error {
	scratch, err := os.MkdirTemp(s.dir, "new")
	if err != nil {
		return unwritable(err)
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	if err := errors.Join(s.mend(files, scratch), unwritable(os.MkdirAll(filepath.Dir(dir), 0o700))); err != nil {
		return err
	}
	_ = os.Rename(scratch, dir) // It fails when another process was quicker.
	return nil
}

func (s objectStore) mend(files fileList, dir string) error {
	if err := removeStrays(files, dir); err != nil {
		return unwritable(err)
	}
	for name, hash := range files {
		file := filepath.Join(dir, name)
		if _, intact := holds(file, plumbing.BlobObject, hash); intact {
			continue
		}
		if err := s.write(file, func(w io.Writer) error { return copyFile(w, s.path(hash)) }); err != nil {
			return err
		}
	}
	return nil
}

// removeStrays removes all links, the files that are not listed, and folders that stand in a file's place.
func removeStrays(files fileList, dir string) error {
	var strays []string
	err := filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		relative, err := filepath.Rel(dir, name)
		_, listed := files[filepath.ToSlash(relative)]
		if belongs := listed && entry.Type().IsRegular() || !listed && entry.IsDir(); !belongs {
			strays = append(strays, name)
		}
		return err
	})
	for _, name := range slices.Backward(strays) {
		err = errors.Join(err, os.RemoveAll(name))
	}
	return err
}
