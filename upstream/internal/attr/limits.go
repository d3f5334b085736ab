package attr

import (
	"errors"
	"fmt"
	"regexp"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-uuid"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// These options repeat checks of Nomad's, so that a preview refuses what the update would. They
// quote no value, and let an empty one pass unless the attribute is required.

const maxLabelBytes = 256

var (
	nameForm     = regexp.MustCompile(`^[a-zA-Z0-9-]{1,128}$`)
	poolNameForm = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,128}$`)
)

// Name is the form of the name of a namespace, a quota, or an ACL or Sentinel object.
func Name(s *schema.Schema) {
	form(s, nameForm.MatchString, "a name has 1 to 128 letters, digits and hyphens")
}

// PoolName is the form of a node pool's name.
func PoolName(s *schema.Schema) {
	form(s, poolNameForm.MatchString, "a node pool's name has 1 to 128 letters, digits, hyphens and underscores")
}

// UUID is the form of the IDs that Nomad gives.
func UUID(s *schema.Schema) {
	form(s, func(text string) bool {
		_, err := uuid.ParseUUID(text)
		return err == nil
	}, "it must be a whole UUID, of 36 characters; the short form that Nomad's CLI prints will not do")
}

// NotEmpty refuses the empty string, which Required lets pass.
func NotEmpty(s *schema.Schema) {
	form(s, func(text string) bool { return text != "" }, "it must not be empty")
}

func form(s *schema.Schema, matches func(string) bool, rule string) {
	Check(func(text string) error {
		if matches(text) || text == "" && !s.Required {
			return nil
		}
		return errors.New(rule)
	})(s)
}

// Label is the limit on a description, or on a token's name.
func Label(s *schema.Schema) {
	Check(func(text string) error {
		if len(text) > maxLabelBytes {
			return fmt.Errorf("it takes %d bytes, and Nomad allows %d: shorten it", len(text), maxLabelBytes)
		}
		return nil
	})(s)
}

// AtLeast limits an integer.
func AtLeast(least int) Option {
	return func(s *schema.Schema) {
		s.ValidateDiagFunc = func(value any, path cty.Path) diag.Diagnostics {
			if number, _ := value.(int); number < least {
				return diag.Diagnostics{{Severity: diag.Error, Summary: fmt.Sprint("it must be at least ", least), AttributePath: path}}
			}
			return nil
		}
	}
}
