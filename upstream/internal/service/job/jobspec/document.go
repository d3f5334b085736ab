package jobspec

import (
	"cmp"
	"slices"
	"strings"

	"github.com/apparentlymart/go-textseg/v15/textseg"
)

const byteOrderMark = "\uFEFF"

// document is a text that knows how it was made from the user's.
type document struct {
	text string

	// A rewritten text has the one before it and the edits, in order.
	before *document
	edits  []edit

	// A text that was decoded from a JSON string has that string's place.
	within place
}

// edit replaces the bytes from Start to End.
type edit struct {
	Start, End int
	Text       string
}

// place is a byte of a document. Its zero value is nowhere.
type place struct {
	document *document
	offset   int
}

func newDocument(text string) *document {
	return &document{text: strings.TrimPrefix(text, byteOrderMark)}
}

func (d *document) at(offset int) place { return place{d, offset} }

func (d *document) lines() int { return strings.Count(d.text, "\n") + 1 }

// rewrite applies edits that do not overlap.
func (d *document) rewrite(edits []edit) *document {
	if len(edits) == 0 {
		return d
	}
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(a.Start, b.Start) })
	var text strings.Builder
	text.Grow(len(d.text))
	copied := 0
	for _, e := range edits {
		text.WriteString(d.text[copied:e.Start])
		text.WriteString(e.Text)
		copied = e.End
	}
	text.WriteString(d.text[copied:])
	return &document{text: text.String(), before: d, edits: edits}
}

// origin follows a place back to the user's text. New text maps to the start of what it replaced.
func (p place) origin() place {
	if p.document.within.document != nil {
		return p.document.within.origin()
	}
	if p.document.before == nil {
		return p
	}
	growth := 0
	for _, e := range p.document.edits {
		if p.offset < e.Start+growth {
			break
		}
		if p.offset < e.Start+growth+len(e.Text) {
			return p.document.before.at(e.Start).origin()
		}
		growth += len(e.Text) - (e.End - e.Start)
	}
	return p.document.before.at(p.offset - growth).origin()
}

// position returns the line and column in the user's text, counted as HCL does, or zeros.
func (p place) position() (line, column int) {
	if p.document == nil {
		return 0, 0
	}
	p = p.origin()
	head := p.document.text[:min(max(p.offset, 0), len(p.document.text))]
	return strings.Count(head, "\n") + 1, countCharacters(head[strings.LastIndexByte(head, '\n')+1:]) + 1
}

// find is the place of a line and column of this document.
func (d *document) find(line, column int) place {
	offset := 0
	for ; line > 1; line-- {
		offset += strings.IndexByte(d.text[offset:], '\n') + 1
	}
	rest, _, _ := strings.Cut(d.text[offset:], "\n")
	return d.at(offset + lengthOfCharacters(rest, column-1))
}

// countCharacters counts grapheme clusters, which is what HCL calls a column.
func countCharacters(text string) int {
	count, _ := textseg.TokenCount([]byte(text), textseg.ScanGraphemeClusters)
	return count
}

// lengthOfCharacters is the length in bytes of the first count grapheme clusters.
func lengthOfCharacters(text string, count int) int {
	rest := []byte(text)
	for ; count > 0 && len(rest) > 0; count-- {
		length, _, _ := textseg.ScanGraphemeClusters(rest, true)
		rest = rest[length:]
	}
	return len(text) - len(rest)
}
