package spec

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// writer writes a valid spec as literal HCL.
type writer struct {
	text  strings.Builder
	depth int
	// paths has the place in the spec of each line.
	paths []Path

	// standIn may replace a text that HCL would alter, or that cannot be a name where one is needed.
	standIn func(text string, isName bool) (replacement string, replaced bool)
	// hide may replace a scalar with an expression.
	hide func(at Path) (expression string, hidden bool)
}

func newWriter() *writer {
	return &writer{
		standIn: func(string, bool) (string, bool) { return "", false },
		hide:    func(Path) (string, bool) { return "", false },
	}
}

func (w *writer) job(job map[string]any) string {
	w.object("job", job, Types().Job, nil)
	return w.text.String()
}

func (w *writer) line(at Path, text string) {
	if text != "" {
		w.text.WriteString(strings.Repeat("  ", w.depth))
	}
	w.text.WriteString(text + "\n")
	for range strings.Count(text, "\n") + 1 {
		w.paths = append(w.paths, at)
	}
}

func (w *writer) block(header string, at Path, body func()) {
	if written := w.text.String(); written != "" && !strings.HasSuffix(written, "{\n") {
		w.line(at, "")
	}
	w.line(at, header+" {")
	w.depth++
	body()
	w.depth--
	w.line(at, "}")
}

func (w *writer) object(header string, object map[string]any, b *Block, at Path) {
	if len(b.Fields) > 0 && b.Fields[0].isLabel {
		header += " " + w.quote(plainText(object[b.Fields[0].Name]))
	}
	w.block(header, at, func() {
		for _, f := range b.InReadingOrder() {
			switch value := object[f.Name]; {
			case value == nil || f.isLabel:
			case f.driver != "":
				w.line(at.With(f.Name), "driver = "+quote(f.driver))
				w.blocks(f, value, at.With(f.Name))
			case f.isBlock:
				w.blocks(f, value, at.With(f.Name))
			default:
				w.attribute(f.hclName, value, at.With(f.Name))
			}
		}
	})
}

func (w *writer) blocks(f *Field, value any, at Path) {
	switch {
	case f.Kind == List:
		for i, item := range value.([]any) {
			w.object(f.hclName, item.(map[string]any), f.Element.Block, at.With(i))
		}
	case f.Kind == Object:
		w.object(f.hclName, value.(map[string]any), f.Block, at)
	case f.isPolicy():
		w.policy(f.hclName, value, at, true)
	case f.alsoAttribute && !hasOnlyNames(value):
		w.attribute(f.hclName, value, at)
	default:
		w.freeForm(f.hclName, value, at)
	}
}

// freeForm writes an object as a block, which the parser turns into a list of one map. What is in
// a list stays as it is, so a list of objects becomes blocks only where that gives the same.
func (w *writer) freeForm(header string, object any, at Path) {
	w.body(header, object, at, func(key string, value any, at Path) func() {
		items, isList := objectsOf(value)
		differsAsBlock := func(item any) bool { return holdsObject(item) || !hasOnlyNames(item) }
		switch {
		case isObject(value) && (hasOnlyNames(value) || holdsObject(value)):
			return func() { w.freeForm(w.name(key), value, at) }
		case isList && !slices.ContainsFunc(items, differsAsBlock):
			return func() {
				for i, item := range items {
					w.freeForm(w.name(key), item, at.With(i))
				}
			}
		}
		return nil
	})
}

// policy writes every object as a block, and an object with one object in it as a labelled one.
func (w *writer) policy(header string, object any, at Path, isTop bool) {
	labelled := func(key string, value any, at Path, mayRepeat bool) {
		labels := value.(map[string]any)
		if len(labels) == 0 || len(labels) > 1 && !mayRepeat || !holdsOnlyObjects(labels) {
			w.policy(w.name(key), value, at, false)
			return
		}
		for label, body := range entries(labels) {
			w.policy(w.name(key)+" "+w.quote(label), body, at.With(label), false)
		}
	}
	w.body(header, object, at, func(key string, value any, at Path) func() {
		if items, isList := objectsOf(value); isList {
			return func() {
				for i, item := range items {
					labelled(key, item, at.With(i), false)
				}
			}
		}
		if isObject(value) {
			return func() { labelled(key, value, at, isTop && key == policyCheck) }
		}
		return nil
	})
}

// body writes a block with any keys: first attributes, then the entries for which asBlocks has a way.
func (w *writer) body(header string, object any, at Path, asBlocks func(key string, value any, at Path) func()) {
	w.block(header, at, func() {
		var later []func()
		for key, value := range entries(object) {
			if write := asBlocks(key, value, at.With(key)); write != nil {
				later = append(later, write)
			} else {
				w.attribute(w.name(key), value, at.With(key))
			}
		}
		for _, write := range later {
			write()
		}
	})
}

func isObject(value any) bool { _, ok := value.(map[string]any); return ok }

// objectsOf returns the items of a list that has objects and nothing else.
func objectsOf(value any) ([]any, bool) {
	items, _ := value.([]any)
	return items, len(items) > 0 && !slices.ContainsFunc(items, func(item any) bool { return !isObject(item) })
}

func anyEntry(object any, test func(key string, value any) bool) bool {
	for key, value := range object.(map[string]any) {
		if test(key, value) {
			return true
		}
	}
	return false
}

func holdsObject(object any) bool {
	return anyEntry(object, func(_ string, value any) bool { return isObject(value) })
}

func holdsOnlyObjects(object any) bool {
	return !anyEntry(object, func(_ string, value any) bool { return !isObject(value) })
}

var identifier = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]*$`)

func hasOnlyNames(object any) bool {
	return !anyEntry(object, func(key string, _ any) bool { return !identifier.MatchString(key) })
}

func (w *writer) name(key string) string {
	if identifier.MatchString(key) {
		return key
	}
	if replacement, replaced := w.standIn(key, true); replaced {
		return replacement
	}
	return w.quote(key)
}

func (w *writer) attribute(name string, value any, at Path) {
	w.line(at, name+" = "+w.expression(value, at, true))
}

// shortList is the length up to which a list stays on one line.
const shortList = 60

func (w *writer) expression(value any, at Path, mayBeHeredoc bool) string {
	var items []string
	brackets := "[]"
	w.depth++
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			items = append(items, w.expression(item, at.With(i), false))
		}
	case map[string]any:
		brackets = "{}"
		for key, item := range entries(value) {
			items = append(items, w.quote(key)+" = "+w.expression(item, at.With(key), false))
		}
	default:
		w.depth--
		return w.scalar(value, at, mayBeHeredoc)
	}
	w.depth--
	inner := strings.Join(items, ", ")
	if len(inner) > shortList {
		indent := "\n" + strings.Repeat("  ", w.depth)
		inner = indent + "  " + strings.Join(items, ","+indent+"  ") + "," + indent
	}
	return brackets[:1] + inner + brackets[1:]
}

func (w *writer) scalar(value any, at Path, mayBeHeredoc bool) string {
	if expression, hidden := w.hide(at); hidden {
		return expression
	}
	text, isText := value.(string)
	if !isText {
		return plainText(value)
	}
	if replacement, replaced := w.standIn(text, false); replaced {
		return `"` + replacement + `"`
	}
	if mayBeHeredoc && suitsHeredoc(text) {
		return heredoc(text)
	}
	return quote(text)
}

func plainText(value any) string {
	switch value := value.(type) {
	case nil:
		return "null"
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}

func (w *writer) quote(text string) string {
	if replacement, replaced := w.standIn(text, false); replaced {
		text = replacement
	}
	return quote(text)
}

// ambiguous matches where doubling a $ or % would not be read back as it was meant.
var ambiguous = regexp.MustCompile(`[$%][$%]\{`)

var templateEscapes = strings.NewReplacer("${", "$${", "%{", "%%{")

func quote(text string) string {
	escapeMarks := ambiguous.MatchString(text)
	var out strings.Builder
	for _, r := range text {
		switch short := strings.IndexRune("\n\r\t\"\\", r); {
		case short >= 0:
			out.WriteString(`\` + `nrt"\`[short:short+1])
		case unicode.IsControl(r) || escapeMarks && (r == '$' || r == '%'):
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
	}
	return `"` + templateEscapes.Replace(out.String()) + `"`
}

func suitsHeredoc(text string) bool {
	isOdd := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
	return strings.Contains(strings.TrimSuffix(text, "\n"), "\n") &&
		!strings.ContainsFunc(text, isOdd) && !ambiguous.MatchString(text)
}

func heredoc(text string) string {
	marker := "EOT"
	for n := 2; strings.Contains(text, marker); n *= 7 {
		marker = "EOT" + strconv.Itoa(n)
	}
	start := "<<" + marker + "\n" + templateEscapes.Replace(text)
	if strings.HasSuffix(text, "\n") {
		return start + marker
	}
	return "chomp(" + start + "\n" + marker + "\n)"
}
