// Package codegen writes Pulumi programs and projects, for the plugin's commands. Pulumi's own
// generators are not used: the plugin links none of them, and they alter some texts.
package codegen

import (
	"maps"
	"slices"
	"strings"
)

// Program is a list of resources, each of which comes after those that it refers to.
type Program struct {
	// Name is the project's.
	Name      string
	Resources []Resource
	// Settings are the default provider's, for every stack of the project.
	Settings map[string]bool
}

// Resource is one resource of a program.
type Resource struct {
	// Type is the last part of the token, such as Job.
	Type string
	// Name must be words of ASCII letters and digits, joined by hyphens, if another resource refers to it.
	Name string
	// Comment is one line that holds no text of the user's.
	Comment string
	// Inputs has the types that encoding/json decodes into, and Output, File and Secret.
	Inputs map[string]any

	Import        string
	Protect       bool
	DependsOn     []string
	IgnoreChanges []string
}

// Output is a text output of the resource of a name.
type Output struct{ Resource, Property string }

// File is the content of the project's file at this path.
type File string

// Secret is the value of this key in the stack's encrypted configuration: a text or a map of texts,
// which is empty while the key is unset.
type Secret string

type language struct {
	// source is the file that holds the program.
	source string
	write  func(*unit) (string, error)
	// scaffold returns the other files of a project.
	scaffold func(sdk *SDK, name string) map[string]string
	// include returns the file name of a part, and the line with which a program includes it.
	include func(name string, of PartOf) (file, line string)
}

func languages() map[string]language {
	return map[string]language{
		"python":     {"__main__.py", pythonProgram, pythonScaffold, pythonInclude},
		"typescript": {"index.ts", typeScriptProgram, typeScriptScaffold, typeScriptInclude},
		"go":         {"main.go", goProgram, goScaffold, goInclude},
		"csharp":     {"Program.cs", cSharpProgram, cSharpScaffold, cSharpInclude},
		"java":       {"src/main/java/myproject/App.java", javaProgram, javaScaffold, javaInclude},
		"yaml":       {ProjectFile, yamlProgram, func(*SDK, string) map[string]string { return map[string]string{} }, nil},
	}
}

// ProjectFile makes a folder a Pulumi project.
const ProjectFile = "Pulumi.yaml"

// Languages returns the names of the languages, sorted.
func Languages() []string { return slices.Sorted(maps.Keys(languages())) }

// Source returns the text of a program, in one of Languages.
func (s *SDK) Source(language string, p Program) (string, error) {
	return languages()[language].write(s.newUnit(p))
}

// Project returns the files of a project that runs the program, by their paths.
func (s *SDK) Project(language string, p Program) (files map[string]string, err error) {
	l := languages()[language]
	files = l.scaffold(s, p.Name)
	if files[ProjectFile] != "" && len(p.Settings) > 0 {
		config, err := writeSection(yamlSection{configKey, settingEntries(p.Settings)})
		if err != nil {
			return nil, err
		}
		files[ProjectFile] += config + "\n"
	}
	files[l.source], err = s.Source(language, p)
	return files, err
}

// PartOf describes the program that is to include a part.
type PartOf struct {
	// JavaPackage is that of its main class.
	JavaPackage string
	// ESModule is for a Node.js package of the type module.
	ESModule bool
}

// Part is a source file that adds resources to a program.
type Part struct {
	File, Text string
	// Include is the line that the program needs.
	Include string
}

// Part writes p as a file of its own, which is named after p and declares no other name outside itself.
// YAML has no such files; see Insert.
func (s *SDK) Part(language string, p Program, of PartOf) (part Part, err error) {
	l, u := languages()[language], s.newUnit(p)
	u.part = &of
	part.File, part.Include = l.include(p.Name, of)
	part.Text, err = l.write(u)
	return part, err
}

// importSwitch is the comment on the one constant that turns all import options of a file off.
const importSwitch = "Turn this off after the first update: Pulumi does not replace a resource that has an import option."

// unit is a program, with what a writer must know before it starts.
type unit struct {
	Program
	sdk *SDK
	// part is set for a file that another program includes.
	part *PartOf
	// referredTo holds the names of the resources that need a variable.
	referredTo map[string]bool
	readsFiles bool
	secrets    []node
	hasOptions bool
	hasImports bool
	// hasProtoKey says that a map has the key __proto__.
	hasProtoKey bool
}

func (s *SDK) newUnit(p Program) *unit {
	u := &unit{Program: p, sdk: s, referredTo: map[string]bool{}}
	for _, r := range p.Resources {
		u.hasImports = u.hasImports || r.Import != ""
		u.hasOptions = u.hasOptions || r.Import != "" || r.Protect || len(r.DependsOn) > 0 || len(r.IgnoreChanges) > 0
		for _, name := range r.DependsOn {
			u.referredTo[name] = true
		}
		u.survey(u.inputs(r))
	}
	return u
}

func (u *unit) survey(n node) {
	u.hasProtoKey = u.hasProtoKey || n.key == protoKey
	switch value := n.value.(type) {
	case Output:
		u.referredTo[value.Resource] = true
	case File:
		u.readsFiles = true
	case Secret:
		u.secrets = append(u.secrets, n)
	}
	for _, part := range n.parts {
		u.survey(part)
	}
}

func (u *unit) inputs(r Resource) node { return newNode("", r.Inputs, u.sdk.inputs[r.Type]) }

// statements writes each resource, under its comment.
func (u *unit) statements(commentMark string, write func(Resource) string) []string {
	return mapped(u.Resources, func(r Resource) string {
		if r.Comment == "" {
			return write(r)
		}
		return commentMark + " " + r.Comment + "\n" + write(r)
	})
}

// Identifier turns words that are joined by hyphens into camelCase.
func Identifier(name string) string {
	first, rest, _ := strings.Cut(name, "-")
	return first + strings.Join(mapped(strings.FieldsFunc(rest, func(r rune) bool { return r == '-' }), title), "")
}
