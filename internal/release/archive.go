package release

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Epoch is the time of every file in a release. With no clock and no owner in its archives, a
// commit always builds to the same bytes, so a later run can finish what an earlier one sent.
var Epoch = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// Pack writes the files of a folder to a .tar.gz.
func Pack(dir, archive string) (err error) {
	file, err := os.Create(archive)
	if err != nil {
		return err
	}
	compressed := gzip.NewWriter(file)
	entries := tar.NewWriter(compressed)
	defer func() { err = errors.Join(err, entries.Close(), compressed.Close(), file.Close()) }()

	files := os.DirFS(dir)
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		header := &tar.Header{Name: name, Size: int64(len(content)), Mode: 0o644, ModTime: Epoch}
		if info.Mode()&0o100 != 0 {
			header.Mode = 0o755
		}
		if err := entries.WriteHeader(header); err != nil {
			return err
		}
		_, err = entries.Write(content)
		return err
	})
}

// Unpack writes the files of a .tar.gz into a folder that exists.
func Unpack(archive, dir string) (err error) {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, root.Close()) }()
	compressed, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	for entries := tar.NewReader(compressed); ; {
		header, err := entries.Next()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		if header.Typeflag != tar.TypeReg {
			continue
		}
		content, err := io.ReadAll(entries)
		if err != nil {
			return err
		}
		if err := root.MkdirAll(filepath.Dir(header.Name), 0o755); err != nil {
			return err
		}
		if err := root.WriteFile(header.Name, content, header.FileInfo().Mode().Perm()); err != nil {
			return err
		}
	}
}
