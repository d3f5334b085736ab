package jobspec

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar"
	"github.com/mitchellh/go-homedir"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

type fileFunction struct {
	arguments int
	result    cty.Type
	// reads is false for a function that only works on a path.
	reads bool
	run   func(f *files, args []string) (cty.Value, error)
}

// fileFunctions are those that a Nomad server refuses.
var fileFunctions = map[string]fileFunction{
	"file":       {1, cty.String, true, (*files).text},
	"filebase64": {1, cty.String, true, (*files).base64},
	"fileexists": {1, cty.Bool, true, (*files).exists},
	"fileset":    {2, cty.Set(cty.String), true, (*files).matching},
	"abspath":    {1, cty.String, false, (*files).absolute},
	"basename":   {1, cty.String, false, onPath(func(path string) (string, error) { return filepath.Base(path), nil })},
	"dirname":    {1, cty.String, false, onPath(func(path string) (string, error) { return filepath.Dir(path), nil })},
	"pathexpand": {1, cty.String, false, onPath(homedir.Expand)},
}

func onPath(change func(string) (string, error)) func(*files, []string) (cty.Value, error) {
	return func(_ *files, args []string) (cty.Value, error) {
		path, err := change(args[0])
		return cty.StringVal(path), err
	}
}

// overLimit is a failure that try must not hide.
type overLimit struct{ problem }

func (e overLimit) Error() string { return e.summary }

// files answers the filesystem functions, each question once.
type files struct {
	allowed bool
	baseDir string
	// bytesLeft and foldersLeft are what remains of the limits.
	bytesLeft, foldersLeft int

	answers map[string]answer
	// read has the answers in the order of asking. The job and the answers before decide each
	// question, so the paths, which tell where the files lie, can stay out.
	read hash.Hash
}

type answer struct {
	value cty.Value
	err   error
}

func newFiles(source Source) *files {
	return &files{
		allowed:     source.AllowFS,
		baseDir:     source.BaseDir,
		bytesLeft:   maxTotal - source.size(),
		foldersLeft: maxFolders,
		answers:     map[string]answer{},
	}
}

func (f *files) call(name string, args []cty.Value) (cty.Value, error) {
	// The cluster makes the same key with the same function.
	key, err := stdlib.Format(cty.StringVal(keyFormat(name)), args...)
	if err != nil {
		return cty.NilVal, err
	}
	a, asked := f.answers[key.AsString()]
	if asked {
		return a.value, a.err
	}
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = arg.AsString()
	}
	if f.bytesLeft -= len(key.AsString()); f.bytesLeft < 0 {
		return cty.NilVal, overLimit{tooLarge()}
	}
	a.value, a.err = fileFunctions[name].run(f, texts)
	f.answers[key.AsString()] = a
	if fileFunctions[name].reads {
		f.record(a.plain())
	}
	return a.value, a.err
}

// record adds what was read to the digest.
func (f *files) record(content any) {
	if f.read == nil {
		f.read = sha256.New()
	}
	f.read.Write(append(mustMarshal(content), '\n'))
}

// plain is the answer in JSON's types, and nil for a failure.
func (a answer) plain() any {
	switch {
	case a.err != nil:
		return nil
	case a.value.Type().Equals(cty.String):
		return a.value.AsString()
	case a.value.Type().Equals(cty.Bool):
		return a.value.True()
	}
	names := []string{}
	for _, name := range a.value.AsValueSlice() {
		names = append(names, name.AsString())
	}
	return names
}

func (f *files) table() json.RawMessage {
	table := map[string]any{}
	for key, a := range f.answers {
		if a.err == nil {
			table[key] = a.plain()
		}
	}
	return mustMarshal(table)
}

func (f *files) digest() string {
	if f.read == nil {
		return ""
	}
	return hex.EncodeToString(f.read.Sum(nil))
}

func (f *files) fromBase(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(f.baseDir, path)
}

// resolve is fromBase for the functions that know ~.
func (f *files) resolve(path string) (string, error) {
	path, err := homedir.Expand(path)
	if err != nil {
		return "", err
	}
	return filepath.Abs(f.fromBase(path))
}

func (f *files) absolute(args []string) (cty.Value, error) {
	path, err := filepath.Abs(f.fromBase(args[0]))
	return cty.StringVal(filepath.ToSlash(path)), err
}

func (f *files) content(path string) ([]byte, error) {
	path, err := f.resolve(path)
	if err != nil {
		return nil, err
	}
	// Look before opening: opening a pipe waits for a writer.
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("no file exists at %s", path)
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf("%s is a folder", path)
	case !info.Mode().IsRegular():
		return nil, overLimit{problem{summary: "A device, pipe or socket cannot be read",
			detail: path + " is not a regular file.", hint: "Pass its content in `hcl2.vars`."}}
	case info.Size() > int64(f.bytesLeft):
		return nil, overLimit{tooLarge()}
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(io.LimitReader(file, int64(f.bytesLeft)+1))
	if f.bytesLeft -= len(content); f.bytesLeft < 0 {
		err = overLimit{tooLarge()}
	}
	return content, errors.Join(err, file.Close())
}

func (f *files) text(args []string) (cty.Value, error) {
	content, err := f.content(args[0])
	if err == nil && !utf8.Valid(content) {
		return cty.NilVal, fmt.Errorf("%s is not UTF-8 text; read it with filebase64", args[0])
	}
	return cty.StringVal(string(content)), err
}

func (f *files) base64(args []string) (cty.Value, error) {
	content, err := f.content(args[0])
	return cty.StringVal(base64.StdEncoding.EncodeToString(content)), err
}

func (f *files) exists(args []string) (cty.Value, error) {
	path, err := f.resolve(args[0])
	if err != nil {
		return cty.NilVal, err
	}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return cty.False, nil
	}
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a regular file", path)
	}
	return cty.True, err
}

// literalPattern keeps the name of the base folder from being read as a pattern.
var literalPattern = strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]", "{", "[{]")

func (f *files) matching(args []string) (cty.Value, error) {
	base, err := filepath.Abs(f.baseDir)
	if err != nil {
		return cty.NilVal, err
	}
	folder, pattern := args[0], filepath.Join(args[0], args[1])
	if !filepath.IsAbs(folder) {
		folder, pattern = filepath.Join(base, folder), filepath.Join(literalPattern.Replace(base), pattern)
	}
	matches, err := doublestar.GlobOS(countedFolders{doublestar.StandardOS, &f.foldersLeft}, pattern)
	if f.foldersLeft < 0 {
		return cty.NilVal, overLimit{problem{summary: fmt.Sprintf("fileset searched more than %d folders", maxFolders),
			hint: "Narrow its pattern, and look for links that lead in a circle."}}
	}
	if err != nil {
		return cty.NilVal, err
	}
	var names []cty.Value
	for _, match := range matches {
		info, err := os.Stat(match)
		if err != nil {
			return cty.NilVal, err
		}
		if name, err := filepath.Rel(folder, match); err != nil {
			return cty.NilVal, err
		} else if info.Mode().IsRegular() {
			f.bytesLeft -= len(name)
			names = append(names, cty.StringVal(filepath.ToSlash(name)))
		}
	}
	switch {
	case f.bytesLeft < 0:
		return cty.NilVal, overLimit{tooLarge()}
	case len(names) == 0:
		return cty.SetValEmpty(cty.String), nil
	}
	return cty.SetVal(names), nil
}

// countedFolders stops a search that has opened too many folders.
type countedFolders struct {
	doublestar.OS
	left *int
}

func (c countedFolders) Open(name string) (*os.File, error) {
	if *c.left--; *c.left < 0 {
		return nil, fs.ErrInvalid
	}
	return c.OS.Open(name)
}
