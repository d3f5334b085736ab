package gen

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Files is generated content by slash-separated path. Each top folder in it is wholly generated, so
// any other file that is found there is left over from an earlier run.
type Files map[string][]byte

// marker is in every wholly generated folder, and tells it from one that holds somebody's work.
const marker = ".gitattributes"

// buildProduct matches what compiling or packing an SDK leaves in its folder.
var buildProduct = regexp.MustCompile(`^(node_modules|bin|obj|target|build|dist|venv|__pycache__|\.mypy_cache|.*\.egg-info|package-lock\.json)$`)

func (f Files) under(folder string) Files {
	moved := Files{}
	for path, content := range f {
		moved[folder+"/"+path] = content
	}
	return moved
}

// replace edits what one of Pulumi's generators wrote, and fails if an upgrade has changed that.
func (f Files) replace(path, pattern, replacement string) error {
	wanted := regexp.MustCompile(pattern)
	if found := len(wanted.FindAllIndex(f[path], -1)); found != 1 {
		return fmt.Errorf("%s matches %q %d times, not once: adapt the edit to Pulumi's generator", path, pattern, found)
	}
	f[path] = wanted.ReplaceAllLiteral(f[path], []byte(replacement))
	return nil
}

// Stale lists the paths under root that Write would change or remove.
func (f Files) Stale(root string) ([]string, error) {
	stale, err := f.leftovers(root)
	if err != nil {
		return nil, err
	}
	for path, content := range f {
		existing, err := os.ReadFile(filepath.Join(root, path))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if err != nil || !bytes.Equal(existing, content) {
			stale = append(stale, path)
		}
	}
	slices.Sort(stale)
	return stale, nil
}

// Write makes root hold the files, and touches none that is up to date.
func (f Files) Write(root string) error {
	stale, err := f.Stale(root)
	if err != nil {
		return err
	}
	for _, path := range stale {
		if err := f.write(path, filepath.Join(root, path)); err != nil {
			return err
		}
	}
	return nil
}

func (f Files) write(path, target string) error {
	content, generated := f[path]
	if !generated {
		return os.Remove(target)
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	return os.WriteFile(target, content, 0o644)
}

func (f Files) leftovers(root string) ([]string, error) {
	folders := map[string]bool{}
	for path := range f {
		if folder, _, nested := strings.Cut(path, "/"); nested {
			folders[folder] = true
		}
	}
	var all []string
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		found, err := f.leftoversIn(os.DirFS(root), folder)
		if err != nil {
			return nil, err
		}
		if _, err := os.Stat(filepath.Join(root, folder, marker)); err != nil && len(found) > 0 {
			return nil, fmt.Errorf("%s holds files that were not generated, such as %s: move them, or choose another folder",
				filepath.Join(root, folder), found[0])
		}
		all = append(all, found...)
	}
	return all, nil
}

func (f Files) leftoversIn(root fs.FS, folder string) (found []string, err error) {
	err = fs.WalkDir(root, folder, func(path string, entry fs.DirEntry, err error) error {
		_, generated := f[path]
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return err
		case buildProduct.MatchString(entry.Name()):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir() && !generated:
			found = append(found, path)
		}
		return nil
	})
	return found, err
}
