package checks

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/agext/levenshtein"

	"github.com/puluminomad/pulumi-nomad/upstream/redact"
)

// maxWord bounds the runes of a word that is quoted or compared with others.
const maxWord = 120

// wording keeps secrets out of messages. As in a plan, the names of fields are shown and values are not.
type wording struct{ mayShow func(word string) bool }

func (w wording) shows(word string) bool { return w.mayShow == nil || w.mayShow(word) }

// quote is for a word from the job's values.
func (w wording) quote(word string) string {
	if !w.shows(word) {
		return redact.Hidden
	}
	return strconv.Quote(shortened(word))
}

// suggest asks about the name that a word from the job's values probably means, or else returns otherwise.
func (w wording) suggest(word string, names []string, otherwise string) string {
	if meant := nearest(word, names); meant != "" && w.shows(word) {
		return didYouMean(meant)
	}
	return otherwise
}

// reason returns a parser's own words as the end of a sentence, unless they quote a text that may be secret.
func (w wording) reason(text string) string {
	if w.mayShow != nil && strings.ContainsAny(text, "\"'<0123456789") {
		return ""
	}
	return " (" + shortened(text) + ")"
}

func didYouMean(name string) string { return fmt.Sprintf("Did you mean %q?", name) }

func shortened(text string) string {
	if runes := []rune(text); len(runes) > maxWord {
		return string(runes[:maxWord]) + "..."
	}
	return text
}

// nearest returns the name of which a word is a likely misspelling, or "".
func nearest(word string, names []string) string {
	if len(word) > maxWord {
		return ""
	}
	// Two swapped letters count as two edits.
	best, bestDistance := "", min(len(word)/2, 2+len(word)/11, 3)+1
	for _, name := range names {
		if distance := levenshtein.Distance(folded(word), folded(name), nil); distance < bestDistance && name != word {
			best, bestDistance = name, distance
		}
	}
	return best
}

// folded makes force_pull, force-pull and forcePull the same.
func folded(name string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "-", ""))
}
