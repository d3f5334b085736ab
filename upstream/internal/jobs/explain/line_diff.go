package explain

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/puluminomad/pulumi-nomad/upstream/redact"
)

// The sizes of a diff. All but the first are in characters.
const (
	contextLines = 2
	maxDiff      = 40_000
	maxLine      = 4_000
	// longLine is where a context line is cut, and from where a changed one loses its unchanged stretches.
	longLine = 160
	// stretchEnd is what stays at each end of such a stretch.
	stretchEnd = 30
	elision    = "[...]"
)

type line struct {
	text   string
	hidden bool
}

// span is a range of line indexes, without its end.
type span struct{ start, end int }

func (s span) size() int { return s.end - s.start }

// hunk replaces some old lines with some new ones.
type hunk struct{ gone, come span }

// lineDiff compares the two sides of a field. It does no work until it is asked.
type lineDiff struct {
	before, after side

	compared bool
	was, now []line
	hunks    []hunk
	// undoneGone and undoneCome mark lines of was and of now.
	undoneGone, undoneCome map[int]bool
}

func newLineDiff(before, after side) *lineDiff { return &lineDiff{before: before, after: after} }

func (d *lineDiff) compare() *lineDiff {
	if !d.compared {
		d.compared = true
		d.was, d.now = d.before.lines(), d.after.lines()
		d.hunks = hunksOf(d.was, d.now)
	}
	return d
}

// firstSymbol lies past the surrogates, which no string can hold.
const firstSymbol = 0xE000

// hunksOf lets a character stand for each distinct line, as the library compares characters. The library ends
// its search after a second, with a diff that is right but not the shortest.
func hunksOf(was, now []line) []hunk {
	symbols := map[string]rune{}
	encode := func(lines []line) []rune {
		encoded := make([]rune, len(lines))
		for i, l := range lines {
			if _, known := symbols[l.text]; !known {
				symbols[l.text] = firstSymbol + rune(len(symbols))
			}
			encoded[i] = symbols[l.text]
		}
		return encoded
	}
	old, current := encode(was), encode(now)
	if firstSymbol+len(symbols) > unicode.MaxRune {
		return []hunk{{span{0, len(was)}, span{0, len(now)}}}
	}
	var hunks []hunk
	var open hunk
	finish := func(unchanged int) {
		if open.gone.size()+open.come.size() > 0 {
			hunks = append(hunks, open)
		}
		inOld, inNew := open.gone.end+unchanged, open.come.end+unchanged
		open = hunk{span{inOld, inOld}, span{inNew, inNew}}
	}
	for _, step := range diffmatchpatch.New().DiffMainRunes(old, current, false) {
		switch count := utf8.RuneCountInString(step.Text); step.Type {
		case diffmatchpatch.DiffDelete:
			open.gone.end += count
		case diffmatchpatch.DiffInsert:
			open.come.end += count
		default:
			finish(count)
		}
	}
	finish(0)
	return hunks
}

// text returns the diff as a plan prints it. Its line numbers are those of the new value.
func (d *lineDiff) text() []string {
	d.compare()
	var p diffPrinter
	// printed is the first line of now that is neither printed nor passed over.
	printed := 0
	for i, h := range d.hunks {
		from := max(printed, h.come.start-contextLines)
		if (i == 0 || from > printed) && !p.isFull() && len(d.was) > 0 && len(d.now) > 1 {
			p.print(fmt.Sprintf("@@ line %d", from+1))
		}
		p.context(d.now[from:h.come.start])
		d.printHunk(&p, h)
		printed = min(h.come.end+contextLines, len(d.now))
		if i+1 < len(d.hunks) {
			printed = min(printed, d.hunks[i+1].come.start)
		}
		p.context(d.now[h.come.end:printed])
	}
	if p.omitted > 0 {
		p.print(fmt.Sprintf("and %s, past the limit of %d characters for one text", Count(p.omitted, "more changed line"), maxDiff))
	}
	return append(p.lines, d.finalNewline()...)
}

func (d *lineDiff) printHunk(p *diffPrinter, h hunk) {
	gone, come := d.was[h.gone.start:h.gone.end], d.now[h.come.start:h.come.end]
	// abridged holds the new lines that were shortened together with an old one.
	abridged := map[int]string{}
	for i, l := range gone {
		if i < len(come) && !l.hidden && !come[i].hidden && !p.isFull() {
			l.text, abridged[i] = abridge(l.text, come[i].text)
		}
		p.changed("-", l, d.undoneGone[h.gone.start+i])
	}
	for i, l := range come {
		if text, found := abridged[i]; found {
			l.text = text
		}
		p.changed("+", l, d.undoneCome[h.come.start+i])
	}
}

// finalNewline tells of the one change to a text that its lines do not show.
func (d *lineDiff) finalNewline() []string {
	was, _ := d.before.value.(string)
	now, _ := d.after.value.(string)
	switch had, has := strings.HasSuffix(was, "\n"), strings.HasSuffix(now, "\n"); {
	case was == "" || now == "" || had == has:
		return nil
	case has:
		return []string{"and a newline is added at the end"}
	}
	return []string{"and the newline at the end is removed"}
}

// diffPrinter keeps a diff within its limits.
type diffPrinter struct {
	lines         []string
	size, omitted int
}

func (p *diffPrinter) isFull() bool { return p.size >= maxDiff }

func (p *diffPrinter) print(text string) {
	p.lines = append(p.lines, text)
	p.size += utf8.RuneCountInString(text)
}

// printHidden stands for a whole secret, however many lines that has.
func (p *diffPrinter) printHidden(text string) {
	if len(p.lines) == 0 || p.lines[len(p.lines)-1] != text {
		p.print(text)
	}
}

func (p *diffPrinter) context(lines []line) {
	for _, l := range lines {
		switch runes := []rune(l.text); {
		case p.isFull():
		case l.hidden:
			p.printHidden("  " + redact.Hidden)
		case len(runes) > longLine:
			p.print("  " + printable(string(runes[:longLine])) + elision)
		default:
			p.print("  " + printable(l.text))
		}
	}
}

func (p *diffPrinter) changed(sign string, l line, undone bool) {
	mark := ""
	if undone {
		mark = undoMark
	}
	switch runes := []rune(l.text); {
	case p.isFull():
		p.omitted++
	case l.hidden:
		p.printHidden(sign + " " + redact.Hidden + mark)
	case len(runes) > maxLine:
		more := Count(len(runes)-maxLine, "more character")
		p.print(sign + " " + printable(string(runes[:maxLine])) + "[and " + more + ", past the limit for one line]" + mark)
	default:
		p.print(sign + " " + printable(l.text) + mark)
	}
}

// abridge takes from two long lines the stretches that both have.
func abridge(was, now string) (string, string) {
	if min(utf8.RuneCountInString(was), utf8.RuneCountInString(now)) <= longLine {
		return was, now
	}
	var old, current strings.Builder
	for _, step := range diffmatchpatch.New().DiffMain(was, now, false) {
		if runes := []rune(step.Text); step.Type == diffmatchpatch.DiffEqual && len(runes) > 3*stretchEnd {
			step.Text = string(runes[:stretchEnd]) + elision + string(runes[len(runes)-stretchEnd:])
		}
		if step.Type != diffmatchpatch.DiffInsert {
			old.WriteString(step.Text)
		}
		if step.Type != diffmatchpatch.DiffDelete {
			current.WriteString(step.Text)
		}
	}
	return old.String(), current.String()
}

// printable escapes what a terminal would hide or obey, such as a carriage return.
func printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) || r == '\t' {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}
