package attr

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// Option adjusts an attribute.
type Option func(*schema.Schema)

// Required makes the attribute mandatory.
func Required(s *schema.Schema) { s.Required, s.Optional = true, false }

// Computed makes the attribute an output only.
func Computed(s *schema.Schema) { s.Computed, s.Optional = true, false }

// OptionalComputed lets Nomad choose the value when the user does not.
func OptionalComputed(s *schema.Schema) { s.Computed, s.Optional = true, true }

// Replaces plans a change of the attribute as a replacement.
func Replaces(s *schema.Schema) { s.ForceNew = true }

// Sensitive makes the value a secret.
func Sensitive(s *schema.Schema) { s.Sensitive = true }

// Default gives the value of an unset attribute. Adding one later shows as a diff in stored stacks.
func Default(value any) Option {
	return func(s *schema.Schema) { s.Default = value }
}

// Deprecated warns users of the attribute with a message.
func Deprecated(message string) Option {
	return func(s *schema.Schema) { s.Deprecated = message }
}

// ConflictsWith forbids setting the attribute together with those at the given paths.
func ConflictsWith(paths ...string) Option {
	return func(s *schema.Schema) { s.ConflictsWith = paths }
}

// DefaultText is the Default of a string for which Nomad takes an empty one as that default too.
func DefaultText(value string) Option {
	return func(s *schema.Schema) {
		Default(value)(s)
		Equivalent(func(a, b string) bool { return a != "" && a == cmp.Or(b, value) })(s)
	}
}

// ExactlyOneOf demands one, and only one, of the attributes at the given paths.
func ExactlyOneOf(paths ...string) Option {
	return func(s *schema.Schema) { s.ExactlyOneOf = paths }
}

// RequiredWith demands the attributes at the given paths whenever this one is set.
func RequiredWith(paths ...string) Option {
	return func(s *schema.Schema) { s.RequiredWith = paths }
}

// Check validates a string. The error reads after the property's name, and must not quote a value
// that could be secret.
func Check(check func(string) error) Option {
	return func(s *schema.Schema) {
		s.ValidateDiagFunc = func(value any, path cty.Path) diag.Diagnostics {
			text, _ := value.(string)
			if err := check(text); err != nil {
				return diag.Diagnostics{{Severity: diag.Error, Summary: err.Error(), AttributePath: path}}
			}
			return nil
		}
	}
}

// OneOf limits a string to a closed set.
func OneOf(allowed ...string) Option {
	return Check(func(value string) error {
		if !slices.Contains(allowed, value) {
			return fmt.Errorf("%q is not one of: %s", value, strings.Join(allowed, ", "))
		}
		return nil
	})
}

// Equivalent names the spellings of a string that mean the same. They make no diff, and the state
// keeps the user's.
func Equivalent(same func(a, b string) bool) Option {
	return func(s *schema.Schema) {
		s.DiffSuppressFunc = func(_, before, after string, _ *schema.ResourceData) bool { return same(before, after) }
	}
}

// AnyLineEnding makes a text with CRLF equivalent to the same with LF, as Git turns one into the other.
func AnyLineEnding(s *schema.Schema) {
	lines := func(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }
	Equivalent(func(a, b string) bool { return lines(a) == lines(b) })(s)
}

// refuseCountKey refuses the key under which Terraform's SDK keeps a map's size, as it would be
// dropped without a word.
func refuseCountKey(s *schema.Schema) {
	next := s.ValidateDiagFunc
	s.ValidateDiagFunc = func(value any, path cty.Path) diag.Diagnostics {
		entries, _ := value.(map[string]any)
		if _, present := entries["%"]; present {
			return diag.Diagnostics{{Severity: diag.Error, Summary: `the key "%" is reserved: use another`, AttributePath: path}}
		}
		if next == nil {
			return nil
		}
		return next(value, path)
	}
}
