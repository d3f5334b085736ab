package codegen

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/puluminomad/pulumi-nomad/upstream/spec"
)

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

// indent moves in every line but the first, and leaves empty lines empty.
func indent(text string) string {
	return strings.NewReplacer("\n\n", "\n\n    ", "\n", "\n    ").Replace(text)
}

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

// quote writes a string that Python, TypeScript, C# and Java all read alike, with no hidden characters.
func quote(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch short := strings.IndexRune("\"\\\n\r\t", r); {
		case short >= 0:
			out.WriteString(`\` + `"\nrt`[short:short+1])
		case unicode.IsPrint(r) || r > math.MaxUint16:
			// The languages have no escape in common for the second sort.
			out.WriteRune(r)
		default:
			fmt.Fprintf(&out, `\u%04x`, r)
		}
	}
	return `"` + out.String() + `"`
}

func isSmallInteger(number float64) bool {
	return number == math.Trunc(number) && math.Abs(number) <= math.MaxInt32
}

// literal writes a scalar for C# and Java, where a large whole number must be marked as a double.
func literal(n node) string {
	switch value := n.value.(type) {
	case string:
		return quote(value)
	case float64:
		if n.is(spec.Number) || !isSmallInteger(value) {
			return plain(value, "") + "d"
		}
	}
	return plain(n.value, "null")
}

func title(name string) string { return strings.ToUpper(name[:1]) + name[1:] }

func mapped[T any](items []T, write func(T) string) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = write(item)
	}
	return texts
}

// when returns text if it is needed, and otherwise nothing.
func when(needed bool, text string) string {
	if needed {
		return text
	}
	return ""
}

func nonEmpty(texts ...string) []string {
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

// paragraphs puts an empty line between texts.
func paragraphs(texts ...string) string { return strings.Join(nonEmpty(texts...), "\n\n") }

// optionForms says how a language writes the resource options, as formats for Printf.
type optionForms struct {
	importID, protect, dependsOn, ignoreChanges string
	variable                                    func(resource string) string
}

func (f optionForms) of(r Resource) []string {
	return nonEmpty(
		when(r.Import != "", fmt.Sprintf(f.importID, quote(r.Import))),
		when(r.Protect, f.protect),
		when(len(r.DependsOn) > 0, fmt.Sprintf(f.dependsOn, strings.Join(mapped(r.DependsOn, f.variable), ", "))),
		when(len(r.IgnoreChanges) > 0, fmt.Sprintf(f.ignoreChanges, strings.Join(mapped(r.IgnoreChanges, quote), ", "))),
	)
}
