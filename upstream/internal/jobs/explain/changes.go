package explain

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/redact"
)

const (
	// maxInline is how many characters a value may have and still stand beside its name. A longer one gets a diff.
	maxInline = 80
	undoMark  = "  <- undoes an outside change"
)

// Change is one field of a plan.
type Change struct {
	// Field names the place. Text is all that the plan says of it, which takes several lines for a long value.
	Field, Text string
	// UndoesOutsideChange says that what somebody has done here to the live job would be lost.
	UndoesOutsideChange bool
}

// Changes words the changes from the live job to the program's. outside are those from the live job back to the one
// that the stack applied, if they differ. secrets is nil for a job that has and had none.
func Changes(changes, outside []document.Change, secrets *Secrets) []Change {
	var worded []Change
	theirs := fieldsOf(outside)
	for _, f := range fieldsOf(changes) {
		c := Change{Field: place(f.Change, secrets.destination(f))}
		if f.isList() {
			c.Text = "~ " + c.Field
			worded = append(worded, c)
			continue
		}
		before, after := secrets.sides(f)
		shown := len(f.Path) > 0 && secrets.showsValues(f)
		diff := newLineDiff(before, after)
		c.UndoesOutsideChange = undoes(f, theirs, diff)
		c.Text = sign(f) + " " + c.Field
		asDiff := shown && (before.isLong() || after.isLong())
		if asDiff {
			c.Text += ":"
		} else if shown {
			c.Text += ": " + inline(before, after)
		}
		if c.UndoesOutsideChange {
			c.Text += undoMark
		}
		if asDiff {
			c.Text += "\n    " + strings.Join(diff.text(), "\n    ")
		}
		worded = append(worded, c)
	}
	return worded
}

func sign(f field) string {
	switch {
	case f.Before == nil:
		return "+"
	case f.After == nil:
		return "-"
	}
	return "~"
}

func inline(before, after side) string {
	switch {
	case before.value == nil:
		return after.String()
	case after.value == nil:
		return before.String()
	}
	return before.String() + " => " + after.String()
}

// side is what a field holds before or after a change.
type side struct {
	name  string
	value any
	// hides is asked about the value, or about each item of a list. It is nil if nothing is secret.
	hides func(any) bool
}

func (s side) isHidden(part any) bool { return s.hides != nil && s.hides(part) }

func (s side) String() string {
	items, isList := s.value.([]any)
	if !isList {
		return s.spell(s.value)
	}
	spelt := make([]string, len(items))
	for i, item := range items {
		spelt[i] = s.spell(item)
	}
	return "[" + strings.Join(spelt, ",") + "]"
}

func (s side) spell(part any) string {
	if s.isHidden(part) {
		return redact.Hidden
	}
	if text, isText := part.(string); isText {
		return strconv.Quote(text)
	}
	text := JSON(part)
	n, err := strconv.ParseInt(text, 10, 64)
	if err == nil && slices.ContainsFunc(durationEndings, func(end string) bool { return strings.HasSuffix(s.name, end) }) {
		return time.Duration(n).String()
	}
	return text
}

// durationEndings end the names of the fields that hold nanoseconds.
var durationEndings = []string{"Time", "Timeout", "Deadline", "Delay", "Interval", "Stagger", "Splay", "Grace", "TTL", "After"}

func (s side) isLong() bool {
	text, isText := s.value.(string)
	if isText && !s.isHidden(text) && strings.Contains(strings.TrimSuffix(text, "\n"), "\n") {
		return true
	}
	return utf8.RuneCountInString(s.String()) > maxInline
}

// lines returns the lines of a text, or the items of a list. An item of several lines takes as many.
func (s side) lines() []line {
	var lines []line
	switch value := s.value.(type) {
	case nil:
	case string:
		hidden := s.isHidden(value)
		for text := range strings.Lines(value) {
			lines = append(lines, line{strings.TrimSuffix(text, "\n"), hidden})
		}
	case []any:
		for _, item := range value {
			lines = append(lines, itemLines(item, s.isHidden(item))...)
		}
	default:
		lines = itemLines(value, s.isHidden(value))
	}
	return lines
}

func itemLines(item any, hidden bool) []line {
	text, _ := item.(string)
	if text == "" {
		return []line{{JSON(item), hidden}}
	}
	var lines []line
	indent := ""
	for piece := range strings.Lines(text) {
		lines = append(lines, line{indent + strconv.Quote(piece), hidden})
		indent = "  "
	}
	return lines
}

// JSON writes plain values on one line, and leaves &, < and > readable.
func JSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return fmt.Sprint(value)
	}
	return strings.TrimSuffix(text.String(), "\n")
}
