package gen

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/pulumi/pulumi-yaml/pkg/pulumiyaml"
	yamlgen "github.com/pulumi/pulumi-yaml/pkg/pulumiyaml/codegen"
	"github.com/pulumi/pulumi/pkg/v3/codegen/hcl2/syntax"
	"github.com/pulumi/pulumi/pkg/v3/codegen/pcl"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

const snippetFolder = "docs/snippets/"

// snippet is what is written by hand about one resource or function, beside its description.
type snippet struct {
	file string
	yaml string
	// pcl is the example in the form that every language's generator reads.
	pcl string
	// importing is the text of the Import section.
	importing string
}

// Manual holds the examples and Import sections, by token. One that is missing or broken is left
// out and noted, so that unfinished docs fail the checks and not the build.
type Manual struct {
	*Generator
	snippets map[string]snippet
	// Problems grows as examples are read and rendered.
	Problems []error
}

// Manual reads the snippets and type-checks their examples.
func (g *Generator) Manual() (*Manual, error) {
	spec, err := g.spec()
	if err != nil {
		return nil, err
	}
	pkg, err := bind(spec)
	if err != nil {
		return nil, err
	}
	m := &Manual{Generator: g, snippets: map[string]snippet{}}
	for _, token := range documented(spec) {
		s := snippet{file: snippetFolder + shortName(token) + ".yaml"}
		if s.yaml = m.read(s.file); s.yaml != "" {
			s.pcl, err = toPCL(s, pkg, token)
			m.note(s.file, err)
		}
		if resource, isResource := spec.Resources[token]; isResource && !resource.IsComponent {
			s.importing = shellFences(m.read(snippetFolder + shortName(token) + ".import.md"))
		}
		m.snippets[token] = s
	}
	return m, nil
}

// documented lists the tokens of the resources, then of the functions that are not methods.
func documented(spec *schema.PackageSpec) []string {
	functions := slices.DeleteFunc(slices.Sorted(maps.Keys(spec.Functions)), func(token string) bool {
		return !strings.HasPrefix(token, spec.Name+":")
	})
	return append(slices.Sorted(maps.Keys(spec.Resources)), functions...)
}

func (m *Manual) note(file string, err error) {
	if err != nil {
		m.Problems = append(m.Problems, fmt.Errorf("%s: %w", file, err))
	}
}

func (m *Manual) read(file string) string {
	content, err := os.ReadFile(m.project.Path(file))
	text := strings.TrimSpace(string(content))
	if os.IsNotExist(err) || err == nil && text == "" {
		err = errors.New("write this file: resources and functions need an example, and resources an Import section")
	}
	m.note(file, err)
	return text
}

var fencedCode = regexp.MustCompile("(?s)```\\w*\n(.*?```)")

// shellFences labels code as `sh`, since the SDK generators drop blocks in any other foreign language.
func shellFences(markdown string) string { return fencedCode.ReplaceAllString(markdown, "```sh\n$1") }

func toPCL(s snippet, pkg *schema.Package, token string) (source string, err error) {
	defer recoverInto(&err)
	template, syntaxProblems, err := pulumiyaml.LoadYAMLBytes(s.file, []byte(s.yaml+"\n"))
	if err := errors.Join(err, refusal(syntaxProblems.HCL())); err != nil {
		return "", err
	}
	source, diagnostics, err := yamlgen.ConvertTemplateIL(template, loader{pkg})
	if err := errors.Join(err, refusal(diagnostics)); err != nil {
		return "", err
	}
	if _, err := bindProgram(source, pkg); err != nil {
		return "", err
	}
	if !regexp.MustCompile(`"` + pkg.Name + `:[\w/:]*\b` + shortName(token) + `"`).MatchString(source) {
		return "", fmt.Errorf("the example does not use %s", shortName(token))
	}
	return source, nil
}

// bindProgram type-checks strictly, which pulumi-yaml's own conversion does not.
func bindProgram(source string, pkg *schema.Package, options ...pcl.BindOption) (*pcl.Program, error) {
	parser := syntax.NewParser()
	if err := errors.Join(parser.ParseFile(strings.NewReader(source), "example.pp"), refusal(parser.Diagnostics)); err != nil {
		return nil, err
	}
	program, diagnostics, err := pcl.BindProgram(parser.Files, append(options, pcl.Loader(loader{pkg}))...)
	if refused := refusal(diagnostics); refused != nil {
		return nil, refused
	}
	return program, err
}

// refusal counts warnings too: a misspelt property is only a warning to some of Pulumi's checkers.
func refusal(diagnostics hcl.Diagnostics) error {
	var problems []error
	for _, diagnostic := range diagnostics {
		if diagnostic.Severity == hcl.DiagError || !strings.Contains(strings.ToLower(diagnostic.Error()), "deprecated") {
			problems = append(problems, diagnostic)
		}
	}
	return errors.Join(problems...)
}

// recoverInto turns a panic, which is how Pulumi's generators refuse some programs, into an error.
func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
}

// Examples renders every example as a program in one language, by token.
func (m *Manual) Examples(languageName string) (map[string]string, error) {
	spec, err := m.spec()
	if err != nil {
		return nil, err
	}
	if prepare := programQuirks[languageName].prepare; prepare != nil {
		prepare(spec)
	}
	pkg, err := bind(spec)
	if err != nil {
		return nil, err
	}
	programs := map[string]string{}
	for _, token := range slices.Sorted(maps.Keys(m.snippets)) {
		if s := m.snippets[token]; s.pcl != "" {
			programs[token], err = m.render(languageName, s.pcl, pkg)
			m.note(s.file+" as "+languageName, err)
		}
	}
	return programs, nil
}

func (g *Generator) render(languageName, source string, pkg *schema.Package) (code string, err error) {
	defer recoverInto(&err)
	quirks := programQuirks[languageName]
	program, err := bindProgram(source, pkg, quirks.options...)
	if err != nil {
		return "", err
	}
	files, diagnostics, err := languages[languageName].program(program)
	if err := errors.Join(err, refusal(diagnostics)); err != nil {
		return "", err
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		code += string(files[name])
	}
	if strings.Contains(code, "(PANIC=") {
		return "", errors.New("the language's generator panics on this example")
	}
	if quirks.mend != nil {
		code = quirks.mend(code, pkg, g.project)
	}
	return strings.TrimSpace(code), nil
}

func codeBlock(fence, code string) string {
	if code == "" {
		return ""
	}
	return "```" + fence + "\n" + code + "\n```"
}

// section is empty when its body is.
func section(title, body string) string {
	if body == "" {
		return ""
	}
	return "\n\n## " + title + "\n\n" + body
}
