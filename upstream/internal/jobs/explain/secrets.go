package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/puluminomad/pulumi-nomad/upstream/redact"
)

// Origin is what is known of the live job's values.
type Origin int

const (
	// UnknownOrigin may be an earlier version of the job, with secrets that nobody remembers.
	UnknownOrigin Origin = iota
	// EditedOutside is the stack's last job, with somebody's changes.
	EditedOutside
	// Applied is the stack's last job.
	Applied
)

// Secrets decides which values the plan of a job with secrets shows.
//
// A job file can compute any value from a secret, so its plan shows only sizes. In a typed spec each value is known
// to be secret or not. That goes by field, since a password may well equal a user's name:
//
//  1. A value that was given in the clear for a field is shown there, unless it was also given as a secret there.
//  2. Any other value of a field that has a secret is hidden. It may be one that somebody has rotated.
//  3. So is a text that quotes a secret, as one that Nomad has derived may.
//  4. So is a live text of unknown origin, or one that somebody has added where the program has none.
type Secrets struct {
	redactor *redact.Redactor
	// isSecret is nil for a job file.
	isSecret  map[given]bool
	hasSecret map[string]bool
	live      Origin
}

type given struct{ field, text string }

// FileSecrets is for a job that comes, or last came, from a job file with secrets.
func FileSecrets(redactor *redact.Redactor) *Secrets { return &Secrets{redactor: redactor} }

// SpecSecrets is for a typed job. Add must be told the values of its spec, and of the one before.
func SpecSecrets(redactor *redact.Redactor, live Origin) *Secrets {
	return &Secrets{redactor: redactor, isSecret: map[given]bool{}, hasSecret: map[string]bool{}, live: live}
}

// Add notes a value of a spec, under the name of its field or key in the API's JSON.
func (s *Secrets) Add(field, text string, secret bool) {
	// The server spells a few names in another case.
	value := given{strings.ToLower(field), text}
	s.isSecret[value] = s.isSecret[value] || secret
	s.hasSecret[value.field] = s.hasSecret[value.field] || secret
}

// sizes are the fields whose values the plan of a job file shows even when it has secrets.
var sizes = []string{"Count", "Stop", "CPU", "Cores", "MemoryMB", "MemoryMaxMB", "Priority"}

func (s *Secrets) showsValues(f field) bool {
	if s == nil || s.isSecret != nil {
		return true
	}
	_, isText := f.Before.(string)
	_, becomesText := f.After.(string)
	return !isText && !becomesText && slices.Contains(sizes, f.name()) && (len(f.Path) == 1 || f.Path[0] == "Resources")
}

func (s *Secrets) sides(f field) (before, after side) {
	before, after = side{name: f.name(), value: f.Before}, side{name: f.name(), value: f.After}
	if s != nil && s.isSecret != nil {
		trusted := s.live == Applied || s.live == EditedOutside && f.After != nil
		before.hides = func(value any) bool { return s.hides(before.name, value, trusted) }
		after.hides = func(value any) bool { return s.hides(after.name, value, true) }
	}
	return before, after
}

func (s *Secrets) hides(field string, value any, trusted bool) bool {
	switch value := value.(type) {
	case nil:
		return false
	case map[string]any:
		return len(value) > 0
	case []any:
		return len(value) > 0
	}
	field = strings.ToLower(field)
	if secret, wasGiven := s.isSecret[given{field, fmt.Sprint(value)}]; wasGiven {
		return secret
	}
	text, _ := value.(string)
	return s.hasSecret[field] || text != "" && (!trusted || s.redactor.Quote(text) != text)
}

// destination returns that of the field's template, or "" if it may be a secret.
func (s *Secrets) destination(f field) string {
	switch {
	case s == nil || f.Template == "":
		return f.Template
	case s.isSecret == nil && s.redactor.IsPublic(f.Template):
		return f.Template
	case s.isSecret != nil && !s.hides("DestPath", f.Template, s.live == Applied):
		return f.Template
	}
	return ""
}
