package codegen

import (
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

const byteOrderMark = "\uFEFF"

// Insert adds the resources of p to the text of a YAML program, and leaves the rest of the text as it is.
//
// New entries come first in their section: at its end, a comment or a block of text would leave the place in
// doubt. The result is parsed again, and must be the old program plus the new entries.
func (s *SDK) Insert(program string, p Program) (string, error) {
	if !utf8.ValidString(program) {
		return "", errors.New("it is not UTF-8 text; save it as that")
	}
	text, hasMark := strings.CutPrefix(program, byteOrderMark)
	for _, section := range slices.Backward(yamlSections(s.newUnit(p))) {
		file, err := parseYAML(text)
		if err != nil {
			return "", err
		}
		if text, err = file.with(section); err != nil {
			return "", err
		}
	}
	return when(hasMark, byteOrderMark) + text, nil
}

// yamlFile is a program both as text and as what it means.
type yamlFile struct {
	text   string
	root   *yaml.Node
	values map[string]any
	// lineStarts has the offset of each line, and then that of the end.
	lineStarts []int
	newline    string
}

// lineBreak matches all that the parser counts as one.
var lineBreak = regexp.MustCompile(`\r\n|[\r\n\x{85}\x{2028}\x{2029}]`)

func parseYAML(text string) (yamlFile, error) {
	f := yamlFile{text: text, lineStarts: []int{0}, newline: "\n"}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return f, err
	}
	if len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode {
		return f, errors.New("it holds no program")
	}
	f.root = document.Content[0]
	for _, found := range lineBreak.FindAllStringIndex(text, -1) {
		f.lineStarts = append(f.lineStarts, found[1])
	}
	f.lineStarts = append(f.lineStarts, len(text))
	if firstLine, _, _ := strings.Cut(text, "\n"); strings.HasSuffix(firstLine, "\r") {
		f.newline = "\r\n"
	}
	return f, f.root.Decode(&f.values)
}

// section finds a key at the top in any letter case, as Pulumi does. Both nodes are nil if there is none.
func (f yamlFile) section(name string) (key, value *yaml.Node) {
	for pair := range slices.Chunk(f.root.Content, 2) {
		if strings.EqualFold(pair[0].Value, name) {
			return pair[0], pair[1]
		}
	}
	return nil, nil
}

// with returns the text with a section's entries added.
func (f yamlFile) with(section yamlSection) (string, error) {
	if key, _ := f.section(section.key); key != nil {
		section.key = key.Value
	}
	present, _ := f.values[section.key].(map[string]any)
	if present[emptyVariable] == "" && strings.EqualFold(section.key, variablesKey) {
		return f.text, nil
	}
	added := map[string]any{}
	for _, entry := range section.entries {
		if err := entry.Decode(&added); err != nil {
			return "", err
		}
	}
	text, err := f.insert(section, added)
	if err != nil {
		return "", err
	}

	want := maps.Clone(f.values)
	maps.Copy(added, present)
	want[section.key] = added
	if got, err := parseYAML(text); err != nil || !reflect.DeepEqual(got.values, want) {
		return "", errors.New("nothing can be added to its " + section.key + " without changing the rest; " +
			"give it that key, with an entry on each line below")
	}
	return text, nil
}

func isFlow(n *yaml.Node) bool { return n.Style&yaml.FlowStyle != 0 }

func (f yamlFile) insert(section yamlSection, values map[string]any) (string, error) {
	key, value := f.section(section.key)
	spaces := f.root.Column - 1
	switch {
	case key == nil && isFlow(f.root):
		return f.insertInBraces(f.root, map[string]any{section.key: values})
	case key == nil:
		lines, err := writeSection(section)
		return f.insertLines(f.lineForNewSection(), moveIn(lines, spaces)+"\n"), err
	case isFlow(f.root) || isFlow(value) && len(value.Content) > 0:
		return f.insertInBraces(value, values)
	case len(value.Content) > 0:
		lines, err := writeEntries(section, value.Content[0].Column-1)
		return f.insertLines(key.Line+1, lines+when(strings.EqualFold(section.key, resourcesKey), "\n")), err
	}
	// The section is empty. What says so, such as {}, gives way to the entries.
	lines, err := writeEntries(section, spaces+yamlIndent)
	text := f.insertLines(value.Line+1, lines)
	start := f.offset(value)
	return strings.TrimRight(text[:start], " ") + text[start+len(emptyValue.FindString(text[start:])):], err
}

var emptyValue = regexp.MustCompile(`^(\{ *\}|~|(?i:null))`)

// lineForNewSection is above the resources and their comment, or else past the end.
func (f yamlFile) lineForNewSection() int {
	key, _ := f.section(resourcesKey)
	if key == nil {
		return len(f.lineStarts)
	}
	line := key.Line
	for line > 1 && f.text[f.lineStarts[line-2]] == '#' {
		line--
	}
	return line
}

// insertLines puts lines before the one with a number, which counts from 1.
func (f yamlFile) insertLines(number int, lines string) string {
	at := f.lineStarts[number-1]
	if at == len(f.text) && !strings.HasSuffix(f.text, "\n") {
		lines = "\n" + lines
	}
	return f.text[:at] + strings.ReplaceAll(lines+"\n", "\n", f.newline) + f.text[at:]
}

// insertInBraces writes JSON, as such a program most often is.
func (f yamlFile) insertInBraces(into *yaml.Node, values map[string]any) (string, error) {
	object, err := json.Marshal(values)
	if err != nil {
		return "", err
	}
	at := min(f.offset(into)+len("{"), len(f.text))
	return f.text[:at] + string(object[1:len(object)-1]) + when(len(into.Content) > 0, ", ") + f.text[at:], nil
}

// offset is where a node starts. The parser counts columns in characters.
func (f yamlFile) offset(n *yaml.Node) int {
	at := f.lineStarts[n.Line-1]
	for range n.Column - 1 {
		_, size := utf8.DecodeRuneInString(f.text[at:])
		at += size
	}
	return at
}
