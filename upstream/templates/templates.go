// Package templates reads the text of a task's template block as a Nomad client does, with Go's parser. It
// renders nothing.
package templates

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"text/template/parse"
)

// MaxSize is the longest text that Parse takes. Go's parser recurses for each nested block, with no limit.
const MaxSize = 1 << 20

// Template is what the text of a template shows without being rendered.
type Template struct {
	calls      []Call
	inclusions []Inclusion
	output     output
}

// Inclusion is a `template` action.
type Inclusion struct {
	Name string
	Line int
	// Defined says that the text has a `define` or a `block` of that name.
	Defined bool
	// Conditional says that a rendering may never get here.
	Conditional bool
}

// SyntaxError is a refusal of Go's parser. Its Reason may quote the text.
type SyntaxError struct {
	Line   int
	Reason string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Reason) }

// Parse takes functions of any name; see IsFunction. Empty delimiters are the usual ones.
func Parse(text, leftDelimiter, rightDelimiter string) (*Template, error) {
	if len(text) > MaxSize {
		return nil, fmt.Errorf("the template is longer than %d bytes", MaxSize)
	}
	root := parse.New("")
	root.Mode = parse.SkipFuncCheck
	definitions := map[string]*parse.Tree{}
	if _, err := root.Parse(text, leftDelimiter, rightDelimiter, definitions); err != nil {
		return nil, syntaxError(err)
	}
	w := newWalker(text, definitions)
	w.definition("", false)
	for _, name := range slices.Sorted(maps.Keys(definitions)) {
		w.definition(name, true)
	}
	slices.SortStableFunc(w.calls, func(a, b Call) int { return a.Line - b.Line })
	return &w.Template, nil
}

// parserMessage takes apart the parser's errors, which are plain text. An unclosed action is noticed only
// at the end, and then the line on which it started is the one that helps.
var parserMessage = regexp.MustCompile(`(?s)^template: :(\d+): (?:template: )?(.*?)(?: started at :(\d+))?$`)

func syntaxError(err error) error {
	parts := parserMessage.FindStringSubmatch(err.Error())
	if parts == nil {
		return err
	}
	line, _ := strconv.Atoi(parts[1])
	if parts[3] != "" {
		line, _ = strconv.Atoi(parts[3])
	}
	return &SyntaxError{Line: line, Reason: parts[2]}
}

// Calls returns every call of a function, in the order of their lines.
func (t *Template) Calls() []Call { return t.calls }

// Inclusions returns every `template` action.
func (t *Template) Inclusions() []Inclusion { return t.inclusions }

// Lines returns the lines that every rendering has, as far as plain text starts them.
func (t *Template) Lines() []Line { return t.output.lines() }

// IsPlain tells whether Lines is all that the template renders.
func (t *Template) IsPlain() bool { return !t.output.varies }
