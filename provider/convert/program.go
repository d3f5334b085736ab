package convert

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/puluminomad/pulumi-nomad/upstream/spec"
)

// Pulumi's own program generators are not used, because the plugin links none of them.

// languages writes a program in each language.
var languages = map[string]func(job node, names publishedNames) (string, error){
	"python":     pythonProgram,
	"typescript": typeScriptProgram,
	"go":         goProgram,
	"csharp":     cSharpProgram,
	"java":       javaProgram,
	"yaml":       yamlProgram,
}

// publishedNames is the part of the schema that tells what a program imports.
type publishedNames struct {
	Nodejs, Python struct{ PackageName string }
	Go             struct{ ImportBasePath string }
	Csharp         struct{ RootNamespace string }
	Java           struct{ BasePackage string }
}

// Program returns a program that declares one Job with a valid spec.
func Program(language string, job map[string]any, schema []byte) (string, error) {
	var published struct{ Language publishedNames }
	if err := json.Unmarshal(schema, &published); err != nil {
		return "", err
	}
	return languages[language](newNode("", job, &spec.Type{Kind: spec.Object, Block: spec.Types().Job}), published.Language)
}

// node is a value with its type, and with its parts in the order to write them.
type node struct {
	key   string
	value any
	// t is nil within a free-form value.
	t     *spec.Type
	parts []node
}

func newNode(key string, value any, t *spec.Type) node {
	n := node{key: key, value: value, t: t}
	var element *spec.Type
	if t != nil {
		element = t.Element
	}
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			n.parts = append(n.parts, newNode("", item, element))
		}
	case map[string]any:
		if n.is(spec.Object) {
			for _, f := range t.Block.InReadingOrder() {
				if item, set := value[f.Name]; set {
					n.parts = append(n.parts, newNode(f.Name, item, &f.Type))
				}
			}
			break
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			n.parts = append(n.parts, newNode(key, value[key], element))
		}
	}
	return n
}

func (n node) is(kind spec.Kind) bool { return n.t != nil && n.t.Kind == kind }

func (n node) isList() bool { _, ok := n.value.([]any); return ok }

func (n node) isMap() bool { _, ok := n.value.(map[string]any); return ok }

// id is the ID of the job, which also names the resource.
func (n node) id() string { return n.parts[0].value.(string) }

// each writes the parts.
func (n node) each(write func(part node) string) []string {
	texts := make([]string, len(n.parts))
	for i, part := range n.parts {
		texts[i] = write(part)
	}
	return texts
}

// plain writes a number or a boolean as every language but Python does.
func plain(value any, null string) string {
	switch value := value.(type) {
	case nil:
		return null
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}

const (
	// shortLine is the length up to which the parts of a value stay on one line.
	shortLine = 60
	// rawNewline stands for a newline within a raw string, which indenting must not touch.
	rawNewline = "\x00"
)

// enclose joins items with commas: on one line if they are short, and else on a line each.
func enclose(opening string, items []string, closing, lastComma string) string {
	if line := strings.Join(items, ", "); len(line) <= shortLine && !strings.ContainsAny(line, "\n"+rawNewline) {
		if line == "" {
			return strings.TrimRight(opening, " ") + strings.TrimLeft(closing, " ")
		}
		return opening + line + closing
	}
	return strings.TrimRight(opening, " ") + indent("\n"+strings.Join(items, ",\n")+lastComma) + "\n" + strings.TrimLeft(closing, " ")
}

func indent(text string) string { return strings.ReplaceAll(text, "\n", "\n    ") }

func finish(program string) string { return strings.ReplaceAll(program, rawNewline, "\n") }

// suitsRawString reports whether a text has several lines, and nothing that an editor would hide.
func suitsRawString(text string) bool {
	isHidden := func(r rune) bool { return !unicode.IsPrint(r) && r != '\n' && r != '\t' }
	return strings.Contains(strings.TrimSuffix(text, "\n"), "\n") && !strings.ContainsFunc(text, isHidden)
}

// raw prepares the content of a raw string, given pairs of text and its escape.
func raw(text string, escapes ...string) string {
	return strings.NewReplacer(append(escapes, "\n", rawNewline)...).Replace(text)
}

// quote writes a string as JSON does, which Python, TypeScript, C# and Java all read alike.
func quote(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.ReplaceAll(strings.TrimSuffix(out.String(), "\n"), "\u0085", `\u0085`)
}

func title(name string) string { return strings.ToUpper(name[:1]) + name[1:] }
