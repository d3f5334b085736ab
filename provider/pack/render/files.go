package render

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// files is the only way in which a render reaches the filesystem.
type files struct {
	workDir string
	// root is the pack's folder as it was named, and realRoot the same with symbolic links resolved.
	root, realRoot string
	allowOutside   bool

	bytesRead int64
	entries   int
}

func newFiles(request Request) (*files, error) {
	f := &files{workDir: request.WorkDir, allowOutside: request.AllowFS}
	f.root = f.absolute(request.Dir)
	var err error
	if f.realRoot, err = filepath.EvalSymlinks(f.root); err != nil {
		return nil, fmt.Errorf("there is no pack at %s: %w", f.root, cause(err))
	}
	return f, nil
}

func (f *files) absolute(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(f.workDir, name)
}

// cause drops the name of the system call from an error, and the path that the caller words itself.
func cause(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

func within(folder, name string) bool {
	relative, err := filepath.Rel(folder, name)
	return err == nil && filepath.IsLocal(relative)
}

// display names a file of the pack as its author would, and any other in full.
func (f *files) display(name string) string {
	if relative, err := filepath.Rel(f.root, name); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(filepath.Join(filepath.Base(f.root), relative))
	}
	return name
}

const errOutside = packFault("the path leads outside the pack. Set `allowFs` if you trust the pack with this machine's files")

// resolve follows the symbolic links in an absolute path, and refuses one that the pack may not read.
func (f *files) resolve(name string) (string, error) {
	resolved, err := filepath.EvalSymlinks(name)
	inside := err == nil && within(f.realRoot, resolved) || err != nil && within(f.root, name)
	switch {
	case !inside && !f.allowOutside:
		return "", fmt.Errorf("%s: %w", f.display(name), errOutside)
	case err != nil:
		return "", fmt.Errorf("cannot read %s: %w", f.display(name), cause(err))
	}
	return resolved, nil
}

// read returns a file that the pack asks for.
func (f *files) read(name string) (string, error) {
	if _, err := f.resolve(name); err != nil {
		return "", err
	}
	return f.readAnywhere(name)
}

// readAnywhere returns a file that the program names, and so need not be in the pack.
func (f *files) readAnywhere(name string) (string, error) {
	info, err := os.Stat(name)
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", f.display(name), cause(err))
	}
	if !info.Mode().IsRegular() {
		return "", fmt.Errorf("cannot read %s: it is not a regular file", f.display(name))
	}
	if f.bytesRead += info.Size(); f.bytesRead > maxRead {
		return "", fmt.Errorf("with %s, the files read for this pack pass the limit of %d MiB. "+
			"Have tasks fetch large content with an `artifact` block", f.display(name), maxRead>>20)
	}
	content, err := os.ReadFile(name)
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", f.display(name), cause(err))
	}
	return string(content), nil
}

func withoutBOM(text string) string { return strings.TrimPrefix(text, "\ufeff") }

// list returns the files under a pack's folder, with slashes and relative to it, but for those in
// the folders of skip. It follows symbolic links. One that it cannot follow is an error only under
// templates/, where jobs would go missing.
func (f *files) list(dir string, skip []string) ([]string, error) {
	var found []string
	var walk func(folder string, ancestors []string) error
	walk = func(folder string, ancestors []string) error {
		location := filepath.Join(dir, folder)
		resolved, err := f.resolve(location)
		if err == nil && slices.Contains(ancestors, resolved) {
			err = fmt.Errorf("%s is a symbolic link to a folder that holds it", f.display(location))
		}
		var entries []fs.DirEntry
		if err == nil {
			entries, err = os.ReadDir(location)
		}
		if err != nil && (folder == "." || mayHoldJobs(folder)) {
			return err
		}
		if f.entries += len(entries); f.entries > maxEntries {
			return fmt.Errorf("the pack has more than %d files and folders. Give it a folder of its own", maxEntries)
		}
		for _, entry := range entries {
			name := path.Join(folder, entry.Name())
			if isLitter(entry.Name()) {
				continue
			}
			isDir, err := isFolder(filepath.Join(dir, name), entry)
			switch {
			case err != nil && mayHoldJobs(name):
				return fmt.Errorf("%s is a symbolic link that cannot be followed: %w", f.display(filepath.Join(dir, name)), cause(err))
			case !isDir && name+"/" == templatesFolder:
				return fmt.Errorf("%s is a file, and must be a folder. If git has made it of a symbolic link, set git's core.symlinks, "+
					"or give the pack as a `source`", f.display(filepath.Join(dir, name)))
			case !isDir:
				found = append(found, name)
			case entry.Name() != ".git" && entry.Name() != "node_modules" && !slices.Contains(skip, name):
				if err := walk(name, append(ancestors, resolved)); err != nil {
					return err
				}
			}
		}
		return nil
	}
	err := walk(".", nil)
	return found, err
}

func mayHoldJobs(name string) bool { return strings.HasPrefix(name+"/", templatesFolder) }

// isLitter recognises what is left beside a file, with the same ending: its attributes by macOS, and a lock by Emacs.
func isLitter(name string) bool {
	return strings.HasPrefix(name, "._") || strings.HasPrefix(name, ".#")
}

func isFolder(name string, entry fs.DirEntry) (bool, error) {
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.IsDir(), nil
	}
	info, err := os.Stat(name)
	return err == nil && info.IsDir(), err
}
