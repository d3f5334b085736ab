package templates

import (
	"slices"
	"strings"
)

// Line is the plain text at the start of a rendered line.
type Line struct {
	// Number is that of the template's line on which the text starts.
	Number int
	Text   string
	// Whole says that no action adds to the line.
	Whole bool
}

// output follows what a template is sure to render.
type output struct {
	done []Line
	// current is the line being written, and number is where it started.
	current []byte
	number  int
	// skipping is true from an action's output to the end of its line.
	skipping bool
	varies   bool
}

func (o *output) text(text string, number int) {
	for piece := range strings.Lines(text) {
		piece, ends := strings.CutSuffix(piece, "\n")
		if len(o.current) == 0 {
			o.number = number
		}
		if !o.skipping {
			o.current = append(o.current, piece...)
		}
		if ends {
			o.endLine(true)
			o.skipping = false
			number++
		}
	}
}

// unknown stands for any text, line breaks included.
func (o *output) unknown() {
	o.endLine(false)
	o.skipping = true
	o.varies = true
}

func (o *output) endLine(whole bool) {
	if len(o.current) > 0 {
		o.done = append(o.done, Line{Number: o.number, Text: string(o.current), Whole: whole})
	}
	o.current = nil
}

func (o output) lines() []Line {
	o.done = slices.Clip(o.done)
	o.endLine(true)
	return o.done
}
