package adopt

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/puluminomad/pulumi-nomad/provider/codegen"
)

// existingProject is the project that -into adds to.
type existingProject struct {
	language string
	// workDir is where the program runs, and so where the paths of job files start.
	workDir string
	// entry is the file where the program starts. A new source file goes beside it.
	entry  string
	partOf codegen.PartOf
	// sources has the text of each of the program's files, by its path.
	sources map[string]string
}

// projectSettings is the part of a project file that says where the program is.
type projectSettings struct {
	Main    string
	Runtime runtimeSettings
}

type runtimeSettings struct {
	Name    string
	Options struct{ Compiler string }
}

// UnmarshalYAML also takes the runtime's name alone.
func (r *runtimeSettings) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		return node.Decode(&r.Name)
	}
	type inFull runtimeSettings
	return node.Decode((*inFull)(r))
}

// firstFile returns the path of the first of the names that is a file in the folder, or "".
func firstFile(folder string, names ...string) string {
	for _, name := range names {
		if info, err := os.Stat(filepath.Join(folder, name)); err == nil && info.Mode().IsRegular() {
			return filepath.Join(folder, name)
		}
	}
	return ""
}

// openProject finds a project's program as Pulumi and its language hosts do.
func openProject(folder string) (*existingProject, error) {
	projectFile := firstFile(folder, "Pulumi.json", codegen.ProjectFile, "Pulumi.yml")
	if projectFile == "" {
		return nil, fmt.Errorf("%s has no %s: give -into the folder of a project, or make a new one with -out", folder, codegen.ProjectFile)
	}
	var settings projectSettings
	text, err := readText(projectFile)
	if err = cmp.Or(err, yaml.Unmarshal(text, &settings)); err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", projectFile, err)
	}
	p := &existingProject{workDir: settings.Main, sources: map[string]string{}}
	if !filepath.IsAbs(p.workDir) {
		p.workDir = filepath.Join(folder, p.workDir)
	}
	info, err := os.Stat(p.workDir)
	if err != nil {
		return nil, fmt.Errorf("cannot find the main that %s names: %w", projectFile, err)
	}
	var mainFile string
	if !info.IsDir() {
		p.workDir, mainFile = filepath.Dir(p.workDir), filepath.Base(p.workDir)
	}
	if err := p.findProgram(settings.Runtime, projectFile, mainFile); err != nil {
		return nil, fmt.Errorf("cannot add to the project in %s: %w; -out writes a new project", folder, err)
	}
	return p, nil
}

func (p *existingProject) findProgram(runtime runtimeSettings, projectFile, mainFile string) (err error) {
	switch runtime.Name {
	case "yaml":
		if runtime.Options.Compiler != "" {
			return errors.New("a compiler makes its YAML")
		}
		p.language, p.entry = "yaml", firstFile(p.workDir, "Main.json", "Main.yaml", codegen.ProjectFile, filepath.Base(projectFile))
		if p.entry != "" {
			err = p.readSource(p.entry)
		}
	case "python":
		p.language, p.entry = "python", firstFile(p.workDir, mainFile, "__main__.py")
		err = p.readSources(".py")
	case "nodejs":
		p.language = "typescript"
		err = cmp.Or(p.findTypeScriptEntry(mainFile), p.readSources(".ts"))
	case "go":
		p.language, err = "go", p.readSources(".go")
		p.entry = p.sourceWith(goMain, func(path string) bool { return filepath.Dir(path) == p.workDir })
	case "dotnet":
		p.language, err = "csharp", p.readSources(".cs")
		p.entry = p.sourceWith(cSharpMain, func(string) bool { return true })
	case "java":
		p.language, err = "java", p.readSources(".java")
		p.entry = p.sourceWith(javaMain, func(path string) bool { return !strings.Contains(filepath.ToSlash(path), "src/test/") })
		if found := javaPackage.FindStringSubmatch(p.sources[p.entry]); found != nil {
			p.partOf.JavaPackage = found[1]
		}
	default:
		return fmt.Errorf("its runtime is %q, for which no code can be written", runtime.Name)
	}
	if err == nil && p.entry == "" {
		return fmt.Errorf("no %s program starts in %s", p.language, p.workDir)
	}
	return err
}

var (
	goMain      = regexp.MustCompile(`(?m)^func main\(`)
	cSharpMain  = regexp.MustCompile(`Deployment\s*\.\s*RunAsync`)
	javaMain    = regexp.MustCompile(`Pulumi\s*\.\s*(run|withOptions)`)
	javaPackage = regexp.MustCompile(`(?m)^\s*package\s+([\w.]+)\s*;`)
)

// sourceWith returns the first suitable source that matches, or "".
func (p *existingProject) sourceWith(pattern *regexp.Regexp, suits func(path string) bool) (first string) {
	for path, text := range p.sources {
		if suits(path) && pattern.MatchString(text) && (first == "" || path < first) {
			first = path
		}
	}
	return first
}

func (p *existingProject) findTypeScriptEntry(mainFile string) error {
	var manifest struct{ Main, Type string }
	if path := firstFile(p.workDir, "package.json"); path != "" {
		text, err := readText(path)
		if err = cmp.Or(err, json.Unmarshal(text, &manifest)); err != nil {
			return fmt.Errorf("cannot read %s: %w", path, err)
		}
	}
	p.partOf.ESModule = manifest.Type == "module"
	// A main in JavaScript is compiled from one of the usual places, if from any.
	candidates := []string{mainFile, manifest.Main, "index.ts", "src/index.ts"}
	p.entry = firstFile(p.workDir, slices.DeleteFunc(candidates, func(name string) bool { return filepath.Ext(name) != ".ts" })...)
	return nil
}

func (p *existingProject) readSource(path string) error {
	text, err := readText(path)
	p.sources[path] = string(text)
	return err
}

func (p *existingProject) readSources(extension string) error {
	// The separator makes the walk enter a folder that is a link.
	root := p.workDir + string(filepath.Separator)
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == root:
			return err
		case entry.IsDir() && holdsNoSources(path):
			return fs.SkipDir
		case filepath.Ext(path) == extension && firstFile("", path) != "":
			return p.readSource(path)
		}
		return nil
	})
}

// holdsNoSources recognises the folders of dependencies and of build results.
func holdsNoSources(folder string) bool {
	name := filepath.Base(folder)
	return strings.HasPrefix(name, ".") || firstFile(folder, "pyvenv.cfg") != "" ||
		slices.Contains([]string{"node_modules", "vendor", "target", "obj"}, name)
}
