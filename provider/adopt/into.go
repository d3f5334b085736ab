package adopt

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/puluminomad/pulumi-nomad/provider/codegen"
)

// partName is what the first file that -into adds is called, in each language's spelling.
const partName = "adopted"

var (
	words = regexp.MustCompile(`[\w-]+`)
	// importLines are those that may hold an import option, in any language.
	importLines = regexp.MustCompile(`(?im)^.*import.*$`)
	// texts matches quoted texts, and those that YAML leaves bare.
	texts = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'[^']*'|[^\s"',(){}\[\]]+`)
)

// namesInUse takes every word of the program for a name, since a resource may not be in any stack yet.
func (p *existingProject) namesInUse() namer {
	names := newNamer()
	for _, text := range p.sources {
		names.reserve(words.FindAllString(text, -1)...)
	}
	return names
}

// leaveOutImported covers a second run before the update, or with an old export. An import ID alone would not do,
// as objects of several kinds can share it.
func (p *existingProject) leaveOutImported(objects []*object) {
	names, imported := p.namesInUse(), map[string]bool{}
	for _, source := range p.sources {
		for _, line := range importLines.FindAllString(source, -1) {
			for _, text := range texts.FindAllString(line, -1) {
				if unquoted, err := strconv.Unquote(text); err == nil {
					text = unquoted
				}
				imported[strings.ReplaceAll(strings.Trim(text, "'"), "$$", "$")] = true
			}
		}
	}
	for _, o := range adopted(objects) {
		if imported[strings.ReplaceAll(o.ID, "$$", "$")] && names.hasAny(o.called(), o.kind.suffix) {
			o.leftOut = "the program imports it already"
		}
	}
}

// filesIn returns the names in a folder in small letters, as some file systems ignore the case.
func filesIn(folder string) (map[string]bool, error) {
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	names := map[string]bool{}
	for _, entry := range entries {
		names[strings.ToLower(entry.Name())] = true
	}
	return names, nil
}

// add writes the program and its job files into the project, and says what is left to do.
func (p *existingProject) add(sdk *codegen.SDK, added *project) (nextStep string, err error) {
	files := map[string]string{}
	for path, text := range added.files {
		files[filepath.Join(p.workDir, path)] = text
	}
	if p.language == "yaml" {
		return fmt.Sprintf("Inserted the resources into %s.", p.entry), p.insert(sdk, added.Program, files)
	}
	part, err := p.newPart(sdk, added.Program)
	if err != nil {
		return "", err
	}
	path := filepath.Join(filepath.Dir(p.entry), part.File)
	nextStep = fmt.Sprintf("Wrote %s. Add this line to the program in %s:\n\n    %s", path, p.entry, part.Include)
	return nextStep, writeAll(files, func(made *creations) error { return made.file(path, part.Text) })
}

func (p *existingProject) insert(sdk *codegen.SDK, program codegen.Program, jobFiles map[string]string) error {
	// The file is read anew and undecoded, to keep its bytes and any edit since the command began.
	before, err := os.ReadFile(p.entry)
	if err != nil {
		return err
	}
	after, err := sdk.Insert(string(before), program)
	if err != nil {
		return fmt.Errorf("cannot add to %s: %w", p.entry, err)
	}
	return writeAll(jobFiles, func(*creations) error { return replaceFile(p.entry, after) })
}

// newPart gives the program the first name that neither a file nor a word of the project has.
func (p *existingProject) newPart(sdk *codegen.SDK, program codegen.Program) (codegen.Part, error) {
	names := p.namesInUse()
	neighbours, err := filesIn(filepath.Dir(p.entry))
	if err != nil {
		return codegen.Part{}, err
	}
	for file := range neighbours {
		stem, _, _ := strings.Cut(file, ".")
		names.reserve(stem)
	}
	program.Name = names.numbered(partName)
	return sdk.Part(p.language, program, p.partOf)
}
