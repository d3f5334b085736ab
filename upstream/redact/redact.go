// Package redact hides secrets in text. It is the only place that does.
//
// Text that the program gave in the clear stays, even where it equals a secret or a part of one:
// hiding it would make a message unreadable, and tell its reader what the secret is.
package redact

import (
	"maps"
	"slices"
	"strings"
	"sync"
)

// Hidden stands in the place of a secret.
const Hidden = "[secret]"

// Withheld stands in the place of a text that may quote something computed from a secret, which no search would find.
const Withheld = "The details are hidden, as they may quote a secret"

const (
	// shortest is the length below which a secret is in every text.
	shortest = 3
	// piece is the length from which a run of characters is recognised within a word, and as part of
	// a longer secret.
	piece = 6
	// foreignPiece is the same for the secrets of other resources, of which there may be thousands.
	foreignPiece = 12
)

// Redactor knows the secrets of one resource or function call. A nil Redactor hides nothing. It is
// safe for concurrent use.
type Redactor struct {
	update *Redactor

	mu                        sync.Mutex
	secrets, suspects, public map[string]bool
	// quotes saves a wait, which describes the same state every second, from searching again.
	quotes map[string]string
}

// New returns a Redactor that passes its secrets on to update, which may be nil. That one so learns
// all that the running update knows.
func New(update *Redactor) *Redactor {
	return &Redactor{
		update: update, quotes: map[string]string{},
		secrets: map[string]bool{}, suspects: map[string]bool{}, public: map[string]bool{},
	}
}

// AddSecrets names values to hide wherever they stand whole.
func (r *Redactor) AddSecrets(texts ...string) {
	if r != nil {
		r.add(r.secrets, texts)
		r.update.AddSecrets(texts...)
	}
}

// AddSuspects names values that are or may hold secrets. Quotes hide every piece of them, since a
// password may be one word of a template, and a task may print a part of it.
func (r *Redactor) AddSuspects(texts ...string) {
	if r != nil {
		r.add(r.suspects, texts)
	}
}

// AddPublic names text that the program gave in the clear.
func (r *Redactor) AddPublic(texts ...string) {
	if r != nil {
		r.add(r.public, texts)
	}
}

func (r *Redactor) add(set map[string]bool, texts []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, text := range texts {
		if text = strings.TrimSpace(text); text != "" && !set[text] {
			set[text] = true
			clear(r.quotes)
		}
	}
}

// IsPublic tells whether the program gave a text in the clear, alone or within a longer one. Where values are computed
// from secrets, only such a text is sure to be none.
func (r *Redactor) IsPublic(text string) bool {
	if r == nil {
		return true
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for public := range r.public {
		if strings.Contains(public, strings.TrimSpace(text)) {
			return true
		}
	}
	return false
}

// Quotations hides all from the first double quote of a message to its last. It serves a message about a text that
// is secret as a whole, where any word may be the secret.
func Quotations(message string) string {
	first, last := strings.Index(message, `"`), strings.LastIndex(message, `"`)
	if first == last {
		return message
	}
	return message[:first] + Hidden + message[last+1:]
}

// Message hides whole secrets in a message of the provider's own.
func (r *Redactor) Message(text string) string {
	if r == nil {
		return text
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	s := newSearch(text, r.public)
	s.whole(slices.Collect(maps.Keys(r.secrets)), shortest)
	return s.result()
}

// Quote hides secrets and their pieces in text that Nomad wrote about the resource.
func (r *Redactor) Quote(text string) string {
	if r == nil {
		return text
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	quote, known := r.quotes[text]
	if !known {
		quote = r.search(text).result()
		r.quotes[text] = quote
	}
	return quote
}

// Output is Quote for what a task or a check printed, which can hold the secrets of any resource.
func (r *Redactor) Output(text string) string {
	if r == nil {
		return text
	}
	others := r.update.known()
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.search(text)
	s.whole(others, shortest)
	s.pieces(others, foreignPiece)
	return s.result()
}

func (r *Redactor) search(text string) *search {
	s := newSearch(text, r.public)
	s.whole(slices.Collect(maps.Keys(r.secrets)), 1)
	s.pieces(slices.Collect(maps.Keys(r.suspects)), piece)
	return s
}

func (r *Redactor) known() []string {
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Keys(r.secrets))
}
