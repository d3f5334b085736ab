package spec

import (
	"fmt"
	"regexp"
	"slices"
)

// Path leads from a spec to a value in it. Each step is a key or an int.
type Path []any

// With returns the path one step further.
func (p Path) With(step any) Path { return append(slices.Clip(p), step) }

var plainKey = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// String writes the path as Pulumi does: spec.groups[0].meta["a.b"].
func (p Path) String() string {
	text := "spec"
	for _, step := range p {
		switch key, isKey := step.(string); {
		case !isKey:
			text += fmt.Sprintf("[%d]", step)
		case plainKey.MatchString(key):
			text += "." + key
		default:
			text += fmt.Sprintf("[%q]", key)
		}
	}
	return text
}
