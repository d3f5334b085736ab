package explain

import (
	"cmp"
	"slices"
	"strings"
)

const (
	hidden = "[secret]"
	// window is the shortest piece of a secret that a Mask recognises. Shorter
	// pieces are everywhere in ordinary text.
	window = 6
)

// Mask hides secrets in text that Nomad or a task wrote.
//
// Matching whole values is not enough: a password may be one word of a secret
// jobspec, and a task may print a part of it. So a Mask hides every run of text
// that also occurs in a secret. A nil Mask hides nothing.
type Mask struct {
	// Secrets are hidden whole, whatever their length, and in pieces.
	Secrets []string
	// Suspects may hold secrets. Their pieces are hidden unless Public has them.
	Suspects []string
	// Public is text that the program gave in the clear.
	Public []string
}

// Apply returns text with its secrets replaced by "[secret]".
func (m *Mask) Apply(text string) string {
	if m == nil || text == "" {
		return text
	}
	// Longest first, so that a secret within another does not leave the rest bare.
	secrets := slices.DeleteFunc(slices.Clone(m.Secrets), func(s string) bool { return strings.TrimSpace(s) == "" })
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, secret := range secrets {
		pairs = append(pairs, secret, "\x00")
	}
	cut := strings.NewReplacer(pairs...)
	text = cut.Replace(strings.ReplaceAll(text, "\x00", ""))

	// The text is short and the secrets may be long, so it is the text that is indexed.
	pieces := map[string]bool{}
	for i := 0; i+window <= len(text); i++ {
		if piece := text[i : i+window]; !strings.Contains(piece, "\x00") && strings.TrimSpace(piece) != "" {
			pieces[piece] = false
		}
	}
	for _, suspect := range m.Suspects {
		mark(pieces, cut.Replace(suspect), true)
	}
	for _, public := range m.Public {
		mark(pieces, public, false)
	}
	for _, secret := range secrets {
		mark(pieces, secret, true)
	}
	return cover(text, pieces)
}

func mark(pieces map[string]bool, source string, secret bool) {
	for i := 0; i+window <= len(source); i++ {
		if _, inText := pieces[source[i:i+window]]; inText {
			pieces[source[i:i+window]] = secret
		}
	}
}

func cover(text string, pieces map[string]bool) string {
	var out strings.Builder
	coveredTo, covering := 0, false
	for i := range len(text) {
		if i+window <= len(text) && pieces[text[i:i+window]] {
			coveredTo = i + window
		}
		secret := i < coveredTo || text[i] == 0
		if !secret {
			out.WriteByte(text[i])
		} else if !covering {
			out.WriteString(hidden)
		}
		covering = secret
	}
	return strings.ToValidUTF8(out.String(), "")
}
