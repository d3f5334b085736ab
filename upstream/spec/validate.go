package spec

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agext/levenshtein"
)

// maxDepth leaves room within the nesting that a job's text may have.
const maxDepth = 50

// Unknown stands in a spec for a value that is not known yet. It is valid anywhere.
type Unknown struct{}

// Mistake is something wrong with a spec. Its reason quotes no value, as that may be secret.
type Mistake struct {
	Path   Path
	Reason string
}

func (m Mistake) Error() string { return m.Path.String() + ": " + m.Reason }

// Validate checks a spec, given in the types that encoding/json decodes into. A null is unset.
func Validate(value any) []Mistake {
	var v validator
	v.check(value, Type{Kind: Object, Block: Types().Job}, nil)
	return v.mistakes
}

type validator struct{ mistakes []Mistake }

func (v *validator) refuse(at Path, format string, args ...any) {
	v.mistakes = append(v.mistakes, Mistake{at, fmt.Sprintf(format, args...)})
}

var expectations = map[Kind]string{
	String:   "a string",
	Duration: `a duration with its unit, such as "30s" or "1h30m"`,
	Int:      "a whole number",
	Number:   "a number",
	Bool:     "true or false",
	List:     "a list",
	Map:      "a map",
	FreeForm: "an object",
	Object:   "an object",
}

func (v *validator) check(value any, t Type, at Path) {
	if value == (Unknown{}) {
		return
	}
	if !fits(value, t.Kind) {
		v.refuse(at, "must be %s", expectations[t.Kind])
		return
	}
	switch t.Kind {
	case List:
		for i, item := range value.([]any) {
			v.check(item, *t.Element, at.With(i))
		}
	case Map:
		for key, item := range entries(value) {
			v.check(item, *t.Element, at.With(key))
		}
	case FreeForm:
		v.checkFreeForm(value, at)
	case Object:
		v.checkObject(value.(map[string]any), t.Block, at)
	}
}

// fits allows the conversions between scalars that HCL makes, since settings often come as text.
func fits(value any, kind Kind) bool {
	switch value := value.(type) {
	case string:
		var err error
		switch kind {
		case Duration:
			_, err = time.ParseDuration(value)
		case Int, Number:
			_, err = strconv.ParseInt(value, 10, 64)
		default:
			return kind == String || kind == Bool && (value == "true" || value == "false")
		}
		return err == nil
	case float64:
		return isFinite(value) && (kind == String || kind == Number || kind == Int && value == math.Trunc(value))
	case bool:
		return kind == String || kind == Bool
	case []any:
		return kind == List
	case map[string]any:
		return kind == Map || kind == FreeForm || kind == Object
	}
	return false
}

func isFinite(number float64) bool { return !math.IsNaN(number) && !math.IsInf(number, 0) }

// entries yields what is set in an object, by key.
func entries(value any) func(yield func(string, any) bool) {
	object, _ := value.(map[string]any)
	return func(yield func(string, any) bool) {
		for _, key := range slices.Sorted(maps.Keys(object)) {
			if object[key] != nil && !yield(key, object[key]) {
				return
			}
		}
	}
}

func (v *validator) checkObject(object map[string]any, b *Block, at Path) {
	for key := range entries(object) {
		if b.Field(key) == nil {
			v.refuse(at.With(key), "no such field%s", b.suggest(key))
		}
	}
	v.checkOneDriver(object, b, at)
	for _, f := range b.Fields {
		switch value := object[f.Name]; {
		case value != nil && (value != "" || !f.isLabel):
			v.check(value, f.Type, at.With(f.Name))
			v.checkNames(value, f, at.With(f.Name))
		case f.Required:
			v.refuse(at.With(f.Name), "is required")
		}
	}
}

// checkNames refuses what Nomad would quietly reduce to the last block of each name.
func (v *validator) checkNames(value any, f *Field, at Path) {
	items, _ := value.([]any)
	if !f.byLabel {
		return
	}
	first := map[string]int{}
	for i, item := range items {
		object, _ := item.(map[string]any)
		name, known := object["name"].(string)
		if earlier, taken := first[name]; known && taken {
			v.refuse(at.With(i).With("name"), "is also the name of %s", at.With(earlier))
		} else if known {
			first[name] = i
		}
	}
}

func (v *validator) checkFreeForm(value any, at Path) {
	if len(at) > maxDepth {
		v.refuse(at, "is nested more than %d levels deep", maxDepth)
		return
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			v.checkFreeForm(item, at.With(i))
		}
	case map[string]any:
		for key, item := range entries(value) {
			v.checkFreeForm(item, at.With(key))
		}
	case nil, Unknown:
	default:
		if !fits(value, String) {
			v.refuse(at, "must be a string, a number, a boolean, a list or an object")
		}
	}
}

// suggest names the field that a wrong key most likely means.
func (b *Block) suggest(key string) string {
	key = strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(key[:min(len(key), 100)]))
	best, bestDistance := "", min(len(key)/2, 3)+1
	for _, f := range b.Fields {
		for _, spelling := range []string{f.Name, camelCase(f.hclName), f.apiName} {
			if distance := levenshtein.Distance(key, strings.ToLower(spelling), nil); distance < bestDistance {
				best, bestDistance = f.Name, distance
			}
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}
