package adopt

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/puluminomad/pulumi-nomad/provider/codegen"
)

// checkEmpty accepts a folder that is empty or missing.
func checkEmpty(folder string) error {
	entries, err := os.ReadDir(folder)
	switch {
	case len(entries) > 0:
		return fmt.Errorf("%s is not empty, and was left as it is; give -out a new or empty folder", folder)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("-out must name a new or empty folder: %w", err)
	}
	return nil
}

// writeFolder writes all of the files or none. The project file is the last, so that even a kill leaves
// nothing that Pulumi would run.
func writeFolder(folder string, files map[string]string) error {
	if err := checkEmpty(folder); err != nil {
		return err
	}
	others := map[string]string{}
	for name, content := range files {
		others[filepath.Join(folder, name)] = content
	}
	projectFile := filepath.Join(folder, codegen.ProjectFile)
	delete(others, projectFile)
	return writeAll(others, func(made *creations) error { return made.file(projectFile, files[codegen.ProjectFile]) })
}

// writeAll makes new files, by their paths, and then takes a last step. A failure takes back all that was made.
func writeAll(files map[string]string, last func(*creations) error) (err error) {
	var made creations
	defer func() {
		if err != nil {
			made.undo()
			err = fmt.Errorf("cannot write the project: %w", err)
		}
	}()
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if err := made.file(path, files[path]); err != nil {
			return err
		}
	}
	return last(&made)
}

// replaceFile gives a file new content in one step. It keeps the file's mode, and any link to it.
func replaceFile(path, content string) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	next, err := os.CreateTemp(filepath.Dir(path), ".adopt")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(next.Name()) }()
	_, err = next.WriteString(content)
	if err := errors.Join(err, next.Chmod(info.Mode()), next.Sync(), next.Close()); err != nil {
		return err
	}
	return os.Rename(next.Name(), path)
}

// creations are the files and folders that were made, in that order.
type creations []string

func (c *creations) folder(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := c.folder(filepath.Dir(path)); err != nil {
		return err
	}
	err := os.Mkdir(path, 0o777)
	if err == nil {
		*c = append(*c, path)
	}
	return err
}

func (c *creations) file(path, content string) error {
	if err := c.folder(filepath.Dir(path)); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	*c = append(*c, path)
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close())
}

func (c *creations) undo() {
	for _, path := range slices.Backward(*c) {
		_ = os.Remove(path)
	}
}
