package render

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

const (
	templatesFolder = "templates/"
	jobSuffix       = ".nomad.tpl"
	messageFile     = "outputs.tpl"
)

// pack is the root pack, or one use of a dependency.
type pack struct {
	parent       *pack
	dependencies []*pack
	// id is the name that its parent knows it by.
	id           string
	dir, realDir string
	metadata     metadata
	// templatePrefix starts the names of its templates, and variablePrefix those of its variables.
	templatePrefix, variablePrefix string

	variables      map[string]*variable
	nomadVariables []NomadVariable
	// These are paths within dir.
	jobs, partials, auxiliary []string
	hasMessage                bool
}

// all returns the pack and its dependencies at every depth, each after its parent.
func (p *pack) all() []*pack {
	packs := []*pack{p}
	for _, d := range p.dependencies {
		packs = append(packs, d.all()...)
	}
	return packs
}

func (p *pack) dependency(id string) *pack {
	for _, d := range p.dependencies {
		if d.id == id {
			return d
		}
	}
	return nil
}

type loader struct {
	files  *files
	syntax string
	loaded int
}

// load reads the declarations of a pack and its enabled dependencies, and finds their templates.
func load(files *files, syntax string) (*pack, error) {
	root := &pack{dir: files.root, realDir: files.realRoot}
	return root, (&loader{files: files, syntax: syntax}).load(root)
}

func (l *loader) load(p *pack) error {
	if err := l.decode(p, "metadata.hcl", &p.metadata); err != nil {
		return err
	}
	l.name(p)
	var declarations variablesFile
	if err := l.decode(p, "variables.hcl", &declarations); err != nil {
		return err
	}
	if err := declarations.addTo(p); err != nil {
		return err
	}
	var dependencyFolders []string
	for _, d := range p.metadata.Dependencies {
		if d.enabled() {
			folder := path.Join("deps", d.Name)
			dependencyFolders = append(dependencyFolders, folder)
			if err := l.loadDependency(p, d, folder); err != nil {
				return err
			}
		}
	}
	names, err := l.files.list(p.dir, dependencyFolders)
	for _, name := range names {
		p.addFile(name)
	}
	return err
}

func (l *loader) name(p *pack) {
	switch {
	case l.syntax == V1 && p.parent != nil:
		p.templatePrefix, p.variablePrefix = p.metadata.Pack.Name+"/", p.id+"."
	case p.parent != nil:
		p.templatePrefix, p.variablePrefix = p.parent.templatePrefix+p.id+"/", p.parent.variablePrefix+p.id+"."
	default:
		p.templatePrefix = cmp.Or(p.metadata.Pack.Alias, p.metadata.Pack.Name) + "/"
	}
}

func (p *pack) addFile(name string) {
	switch {
	case strings.Contains(name, templatesFolder+"_"):
		p.partials = append(p.partials, name)
	case name == messageFile:
		p.hasMessage = true
	case !strings.HasPrefix(name, templatesFolder):
	case strings.HasSuffix(name, jobSuffix):
		p.jobs = append(p.jobs, name)
	case strings.HasSuffix(name, ".tpl"):
		p.auxiliary = append(p.auxiliary, name)
	}
}

func (l *loader) loadDependency(parent *pack, d dependency, folder string) error {
	p := &pack{parent: parent, id: d.id(), dir: filepath.Join(parent.dir, folder)}
	if l.syntax == V1 {
		p.id = d.Name
	}
	if parent.dependency(p.id) != nil {
		if l.syntax == V1 {
			return nil // It has no aliases, so a second use is the same as the first.
		}
		return fmt.Errorf("pack %q has two dependencies that go by %q. Give one an `alias`", parent.metadata.Pack.Name, p.id)
	}
	var err error
	if p.realDir, err = l.files.resolve(p.dir); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("dependency %q is not in %s. Rendering downloads no dependency: run `nomad-pack deps vendor` in the pack",
			d.Name, l.files.display(p.dir))
	} else if err != nil {
		return err
	}
	if cycle := p.cycle(); cycle != nil {
		return fmt.Errorf("the pack's dependencies form a cycle: %s", strings.Join(cycle, " -> "))
	}
	if l.loaded++; l.loaded > maxPacks {
		return fmt.Errorf("the pack has more than %d dependencies, counting each use at every depth", maxPacks)
	}
	parent.dependencies = append(parent.dependencies, p)
	return l.load(p)
}

// cycle returns the names of the packs through which p depends on itself, or nil.
func (p *pack) cycle() []string {
	var names []string
	for ancestor := p.parent; ancestor != nil; ancestor = ancestor.parent {
		names = slices.Insert(names, 0, ancestor.metadata.Pack.Name)
		if ancestor.realDir == p.realDir {
			return append(names, names[0])
		}
	}
	return nil
}

func (l *loader) decode(p *pack, file string, into any) error {
	name := filepath.Join(p.dir, file)
	text, err := l.files.read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is not a pack: it has no %s", p.dir, file)
	} else if err != nil {
		return err
	}
	parsed, diagnostics := hclsyntax.ParseConfig([]byte(withoutBOM(text)), l.files.display(name), hcl.InitialPos)
	if !diagnostics.HasErrors() {
		diagnostics = gohcl.DecodeBody(parsed.Body, nil, into)
	}
	return firstError(diagnostics)
}

// firstError returns the error that comes first in the file: later ones often only follow from it.
func firstError(diagnostics hcl.Diagnostics) error {
	if !diagnostics.HasErrors() {
		return nil
	}
	line := func(d *hcl.Diagnostic) int { return cmp.Or(d.Subject, &hcl.Range{}).Start.Line }
	first := slices.MinFunc(diagnostics, func(a, b *hcl.Diagnostic) int { return cmp.Compare(line(a), line(b)) })
	message := first.Summary + ". " + first.Detail
	if first.Subject != nil {
		message = position(*first.Subject) + ": " + message
	}
	return errors.New(message)
}

func position(r hcl.Range) string { return fmt.Sprintf("%s:%d", r.Filename, r.Start.Line) }
