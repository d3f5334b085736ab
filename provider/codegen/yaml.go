package codegen

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"

	"github.com/puluminomad/pulumi-nomad/upstream/spec"
)

// projectHead starts a project file. The runtime is YAML text that follows its key's colon.
func projectHead(name, runtime string) string {
	// A name such as 2024 or true must stay a string, and a string always encodes.
	line, _ := yaml.Marshal(map[string]string{"name": name})
	return string(line) + "runtime:" + runtime + "\n"
}

// emptyVariable holds no text. Put into a text that has no escape, it hides that from what would misread it.
const emptyVariable = "_empty"

// ImportComment ends each line that holds an import option, so that one command can delete them all. Pulumi
// YAML takes only a literal there, so no variable could turn them off.
const ImportComment = "# first update only"

const (
	configKey    = "config"
	variablesKey = "variables"
	resourcesKey = "resources"
)

// yamlSection is a key at the top of a program. Each of its entries is a mapping of one key.
type yamlSection struct {
	key     string
	entries []*yaml.Node
}

type yamlWriter struct{ needsEmpty bool }

func yamlProgram(u *unit) (string, error) {
	texts := []string{strings.TrimSpace(projectHead(u.Name, " yaml"))}
	for _, section := range yamlSections(u) {
		text, err := writeSection(section)
		if err != nil {
			return "", err
		}
		texts = append(texts, text)
	}
	return paragraphs(texts...) + "\n", nil
}

// yamlSections returns the sections that have entries.
func yamlSections(u *unit) []yamlSection {
	var w yamlWriter
	var variables, resources []*yaml.Node
	for _, r := range u.Resources {
		resources = append(resources, w.resource(u, r))
	}
	config := settingEntries(u.Settings)
	for _, secret := range u.secrets {
		// With a type, the CLI would refuse an object that was set as JSON text.
		declaration := mapping(yamlText("default"), emptyOf(secret), yamlText("secret"), yamlBool(true))
		config = append(config, mapping(yamlText(string(secret.value.(Secret))), declaration))
	}
	if w.needsEmpty {
		name := yamlText(emptyVariable)
		name.HeadComment = "Breaks up the texts and keys that Pulumi would not load as they are."
		variables = append(variables, mapping(name, yamlText("")))
	}
	sections := []yamlSection{{configKey, config}, {variablesKey, variables}, {resourcesKey, resources}}
	return slices.DeleteFunc(sections, func(section yamlSection) bool { return len(section.entries) == 0 })
}

func settingEntries(settings map[string]bool) (entries []*yaml.Node) {
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		entries = append(entries, mapping(yamlText("nomad:"+name), mapping(yamlText("value"), yamlBool(settings[name]))))
	}
	return entries
}

const yamlIndent = 2

func writeSection(section yamlSection) (string, error) {
	entries, err := writeEntries(section, yamlIndent)
	return section.key + ":\n" + entries, err
}

// writeEntries returns the lines below a section's key, moved in by so many spaces.
func writeEntries(section yamlSection, spaces int) (string, error) {
	var texts []string
	// One entry is encoded at a time, since the encoder holds on to all that it has written.
	for _, entry := range section.entries {
		var out strings.Builder
		encoder := yaml.NewEncoder(&out)
		encoder.SetIndent(yamlIndent)
		if err := encoder.Encode(entry); err != nil {
			return "", err
		}
		texts = append(texts, moveIn(strings.TrimSuffix(out.String(), "\n"), spaces))
	}
	return strings.Join(texts, "\n"+when(strings.EqualFold(section.key, resourcesKey), "\n")), nil
}

func moveIn(text string, spaces int) string {
	return strings.Join(mapped(strings.Split(text, "\n"), func(line string) string {
		return when(line != "", strings.Repeat(" ", spaces)) + line
	}), "\n")
}

func yamlBool(value bool) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Value: plain(value, "")}
}

func emptyOf(n node) *yaml.Node {
	if n.is(spec.Map) {
		return mapping()
	}
	return yamlText("")
}

func (w *yamlWriter) resource(u *unit, r Resource) *yaml.Node {
	options := mapping()
	importID := yamlText(r.Import)
	if r.Import != "" {
		options.Content = append(options.Content, yamlText("import"), importID)
	}
	if r.Protect {
		options.Content = append(options.Content, yamlText("protect"), yamlBool(true))
	}
	addList := func(key string, items []string) {
		if len(items) > 0 {
			list := &yaml.Node{Kind: yaml.SequenceNode}
			for _, item := range items {
				list.Content = append(list.Content, yamlScalar(item))
			}
			options.Content = append(options.Content, yamlText(key), list)
		}
	}
	addList("dependsOn", mapped(r.DependsOn, func(name string) string { return "${" + name + "}" }))
	addList("ignoreChanges", r.IgnoreChanges)
	// An options key with nothing under it is an error, so it goes with the line of a lone import.
	if r.Import != "" && len(options.Content) == 2 {
		options.Style, options.LineComment = yaml.FlowStyle, ImportComment
	} else {
		importID.LineComment = ImportComment
	}
	body := mapping(yamlText("type"), yamlText("nomad:"+r.Type), yamlText("properties"), w.value(u.inputs(r)))
	if len(options.Content) > 0 {
		body.Content = append(body.Content, yamlText("options"), options)
	}
	name := yamlText(r.Name)
	name.HeadComment = r.Comment
	return mapping(name, body)
}

func mapping(keysAndValues ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.MappingNode, Content: slices.Clip(keysAndValues)}
}

func (w *yamlWriter) value(n node) *yaml.Node {
	switch value := n.value.(type) {
	case Output:
		return yamlScalar("${" + value.Resource + "." + value.Property + "}")
	case File:
		return mapping(yamlText("fn::readFile"), yamlText(string(value)))
	case Secret:
		return yamlScalar("${" + string(value) + "}")
	case string:
		return yamlScalar(w.escape(value))
	case []any:
		list := &yaml.Node{Kind: yaml.SequenceNode}
		for _, part := range n.parts {
			list.Content = append(list.Content, w.value(part))
		}
		return list
	case map[string]any:
		object := mapping()
		for _, part := range n.parts {
			object.Content = append(object.Content, w.key(part.key), w.value(part))
		}
		return object
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: plain(n.value, "null")}
}

func (w *yamlWriter) empty() string {
	w.needsEmpty = true
	return "${" + emptyVariable + "}"
}

// escape also guards against the CLI, which encodes the project again and fails on its own result if a
// text of several lines starts with a blank.
func (w *yamlWriter) escape(text string) string {
	if strings.Contains(text, "\n") && strings.TrimLeftFunc(text, unicode.IsSpace) != text {
		return w.empty() + escapeDollars(text)
	}
	return escapeDollars(text)
}

var callMark = regexp.MustCompile(`(?i)fn::`)

// key guards what would be read as a merge or as a call, even in quotes.
func (w *yamlWriter) key(text string) *yaml.Node {
	if text = w.escape(text); text == "<<" {
		text += w.empty()
	}
	key := yamlScalar(callMark.ReplaceAllStringFunc(text, func(mark string) string { return mark[:2] + w.empty() + "::" }))
	if key.Style == yaml.LiteralStyle {
		key.Style = yaml.DoubleQuotedStyle
	}
	return key
}

// interpolated matches the dollar signs that Pulumi YAML would not leave alone.
var interpolated = regexp.MustCompile(`\$+[${]`)

func escapeDollars(text string) string {
	return interpolated.ReplaceAllStringFunc(text, func(signs string) string { return strings.ReplaceAll(signs, "$", "$$") })
}

func yamlText(text string) *yaml.Node { return yamlScalar(escapeDollars(text)) }

// yamlScalar chooses the style wherever the encoder's own choice would not be read back as it was.
func yamlScalar(text string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	switch {
	// A block that ends with an empty line would take in any other that comes to follow it.
	case suitsRawString(text) && !strings.HasSuffix(text, "\n\n"):
		n.Style = yaml.LiteralStyle
	case text == "<<" || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }):
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}
