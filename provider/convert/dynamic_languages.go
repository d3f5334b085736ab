package convert

import (
	"fmt"
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/puluminomad/pulumi-nomad/upstream/spec"
)

func pythonProgram(job node, names publishedNames) (string, error) {
	return finish(fmt.Sprintf("import %s as nomad\n\nnomad.Job(%s, spec=%s)\n",
		names.Python.PackageName, quote(job.id()), python(job))), nil
}

var capital = regexp.MustCompile(`[A-Z]`)

// pythonName is the key of a field in the SDK's TypedDict.
func pythonName(field string) string { return strings.ToLower(capital.ReplaceAllString(field, "_$0")) }

func python(n node) string {
	switch value := n.value.(type) {
	case []any:
		return enclose("[", n.each(python), "]", ",")
	case map[string]any:
		return enclose("{", n.each(func(part node) string {
			if n.is(spec.Object) {
				part.key = pythonName(part.key)
			}
			return quote(part.key) + ": " + python(part)
		}), "}", ",")
	case string:
		if suitsRawString(value) && !strings.HasSuffix(value, `"`) {
			return `"""\` + rawNewline + raw(value, `\`, `\\`, `"""`, `\"\"\"`) + `"""`
		}
		return quote(value)
	case bool:
		return title(plain(value, ""))
	}
	return plain(n.value, "None")
}

func typeScriptProgram(job node, names publishedNames) (string, error) {
	return finish(fmt.Sprintf("import * as nomad from %s;\n\nnew nomad.Job(%s, {%s\n});\n",
		quote(names.Nodejs.PackageName), quote(job.id()), indent("\nspec: "+typeScript(job)+","))), nil
}

var word = regexp.MustCompile(`^[A-Za-z]\w*$`)

func typeScript(n node) string {
	switch value := n.value.(type) {
	case []any:
		return enclose("[", n.each(typeScript), "]", ",")
	case map[string]any:
		return enclose("{ ", n.each(func(part node) string {
			if !word.MatchString(part.key) {
				part.key = quote(part.key)
			}
			return part.key + ": " + typeScript(part)
		}), " }", ",")
	case string:
		if suitsRawString(value) {
			return "`\\" + rawNewline + raw(value, `\`, `\\`, "`", "\\`", "${", `\${`) + "`"
		}
		return quote(value)
	}
	return plain(n.value, "null")
}

var (
	simpleName = regexp.MustCompile(`^[A-Za-z][\w-]*$`)
	// interpolated matches the dollar signs that Pulumi YAML would not leave alone.
	interpolated = regexp.MustCompile(`\$+[${]`)
)

func yamlProgram(job node, _ publishedNames) (string, error) {
	type resource struct {
		Type       string                `yaml:"type"`
		Properties map[string]*yaml.Node `yaml:"properties"`
	}
	name := job.id()
	if !simpleName.MatchString(name) || name == "pulumi" {
		name = "job"
	}
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := encoder.Encode(struct {
		Name      string              `yaml:"name"`
		Runtime   string              `yaml:"runtime"`
		Resources map[string]resource `yaml:"resources"`
	}{name, "yaml", map[string]resource{name: {"nomad:Job", map[string]*yaml.Node{"spec": yamlNode(job)}}}})
	return out.String(), err
}

func yamlNode(n node) *yaml.Node {
	if text, isText := n.value.(string); isText {
		return yamlText(text)
	}
	out := &yaml.Node{Kind: yaml.MappingNode}
	if n.isList() {
		out.Kind = yaml.SequenceNode
	} else if !n.isMap() {
		return &yaml.Node{Kind: yaml.ScalarNode, Value: plain(n.value, "null")}
	}
	for _, part := range n.parts {
		if n.isMap() {
			out.Content = append(out.Content, yamlText(part.key))
		}
		out.Content = append(out.Content, yamlNode(part))
	}
	return out
}

func yamlText(text string) *yaml.Node {
	text = interpolated.ReplaceAllStringFunc(text, func(signs string) string { return strings.ReplaceAll(signs, "$", "$$") })
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	// The encoder gets a block wrong that starts with a blank.
	if strings.Contains(text, "\n") && strings.TrimLeft(text, " \t\n") != text {
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}
