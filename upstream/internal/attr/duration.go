package attr

import (
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// Duration is a string such as "90s" or "1h". Spellings of one length of time are equivalent, and
// unset equals zero.
func Duration(description string, options ...Option) *schema.Schema {
	check := Check(func(value string) error {
		if parsed, err := time.ParseDuration(value); value != "" && (err != nil || parsed < 0) {
			return fmt.Errorf("%q is not a duration: write it like 30s, 10m or 1h30m", value)
		}
		return nil
	})
	same := Equivalent(func(a, b string) bool {
		return isDuration(a) && isDuration(b) && ParseDuration(a) == ParseDuration(b)
	})
	return String(description, append([]Option{check, same}, options...)...)
}

// ParseDuration reads the value of a Duration attribute, which was validated before. Unset is zero.
func ParseDuration(value string) time.Duration {
	parsed, _ := time.ParseDuration(value)
	return parsed
}

// isDuration keeps the placeholder of an unknown value from passing for zero.
func isDuration(value string) bool {
	_, err := time.ParseDuration(value)
	return value == "" || err == nil
}
