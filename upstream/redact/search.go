package redact

import (
	"iter"
	"strconv"
	"strings"
)

// search marks the bytes of one text that are to be hidden. All finds refer to the original text, so
// no secret escapes by overlapping another.
type search struct {
	text   string
	public map[string]bool
	hide   []bool
}

func newSearch(text string, public map[string]bool) *search {
	return &search{text, public, make([]bool, len(text))}
}

func (s *search) mark(from, to int) {
	for i := from; i < to; i++ {
		s.hide[i] = true
	}
}

// whole marks each secret, also as Go and JSON quote it. A short one counts only as a word.
func (s *search) whole(secrets []string, minLength int) {
	for _, secret := range secrets {
		if len(secret) < minLength || len(secret) > len(s.text) {
			continue
		}
		quoted := strconv.Quote(secret)
		for _, form := range []string{secret, quoted[1 : len(quoted)-1]} {
			for from, to := range occurrences(s.text, form) {
				if (len(form) >= piece || standsAlone(s.text, from, to, isAlphanumeric)) && !s.inPublicWord(from, to) {
					s.mark(from, to)
				}
			}
		}
	}
}

// inPublicWord tells whether the program gave in the clear the whole word around a part of the text,
// as it gave the namespace "app-dev" around the secret "app".
func (s *search) inPublicWord(from, to int) bool {
	for from > 0 && isInName(s.text[from-1]) {
		from--
	}
	for to < len(s.text) && isInName(s.text[to]) {
		to++
	}
	for public := range s.public {
		for start, end := range occurrences(public, s.text[from:to]) {
			if standsAlone(public, start, end, isInName) {
				return true
			}
		}
	}
	return false
}

// pieces marks every run of length bytes that a source has and no public text has. The text is short
// and the sources may be long, so it is the text that is indexed.
func (s *search) pieces(sources []string, length int) {
	if len(sources) == 0 {
		return
	}
	secret := map[string]bool{}
	for i := 0; i+length <= len(s.text); i++ {
		if run := s.text[i : i+length]; strings.TrimSpace(run) != "" {
			secret[run] = false
		}
	}
	note := func(source string, isSecret bool) {
		for i := 0; i+length <= len(source); i++ {
			if _, inText := secret[source[i:i+length]]; inText {
				secret[source[i:i+length]] = isSecret
			}
		}
	}
	for _, source := range sources {
		note(source, true)
	}
	for public := range s.public {
		note(public, false)
	}
	for i := 0; i+length <= len(s.text); i++ {
		if secret[s.text[i:i+length]] {
			s.mark(i, i+length)
		}
	}
}

func (s *search) result() string {
	// A text may be redacted twice, and "secret" may be a secret.
	for from, to := range occurrences(s.text, Hidden) {
		s.mark(from, to)
	}
	var out strings.Builder
	for i, hide := range s.hide {
		if !hide {
			out.WriteByte(s.text[i])
		} else if i == 0 || !s.hide[i-1] {
			out.WriteString(Hidden)
		}
	}
	return strings.ToValidUTF8(out.String(), "")
}

// occurrences yields where each occurrence of part starts and ends.
func occurrences(text, part string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for from := 0; ; from++ {
			offset := strings.Index(text[from:], part)
			if from += offset; offset < 0 || !yield(from, from+len(part)) {
				return
			}
		}
	}
}

func standsAlone(text string, from, to int, joins func(byte) bool) bool {
	return (from == 0 || !joins(text[from-1])) && (to == len(text) || !joins(text[to]))
}

func isAlphanumeric(c byte) bool {
	return '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

func isInName(c byte) bool { return isAlphanumeric(c) || c == '-' || c == '_' }
