package spec

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/jobspec"
	"github.com/puluminomad/pulumi-nomad/upstream/redact"
)

// Secrecy reports whether the value at a path of keys and list indexes is, holds or lies inside a secret.
type Secrecy func(path ...string) bool

func (s Secrecy) at(path Path) bool {
	steps := make([]string, len(path))
	for i, step := range path {
		steps[i] = fmt.Sprint(step)
	}
	return s(steps...)
}

// inside reports whether a list or an object is secret as a whole, and not just some of what it holds.
func (s Secrecy) inside(path Path) bool { return s.at(path.With("\x00 no such key")) }

// visiblePart cuts a path short where its keys become part of a secret.
func (s Secrecy) visiblePart(path Path) Path {
	for i := range path {
		if s.inside(path[:i]) {
			return path[:i]
		}
	}
	return path
}

// Describe words a mistake without the keys of a secret.
func (s Secrecy) Describe(m Mistake) string {
	if visible := s.visiblePart(m.Path); len(visible) < len(m.Path) {
		return fmt.Sprintf("%s, within its secret value: %s", visible, m.Reason)
	}
	return m.Error()
}

// Submission is the spec as HCL, for Nomad's UI. Each secret in it is a variable that has no value.
// Where a secret is a label, a list or an object, no variable could hide it, and the source is empty.
func (p *Prepared) Submission() api.JobSubmission {
	if p.hasSecretShape() {
		return jobspec.HCLSubmission("")
	}
	var variables strings.Builder
	count := 0
	w := newWriter()
	w.hide = func(at Path) (string, bool) {
		if !p.secret.at(at) {
			return "", false
		}
		count++
		fmt.Fprintf(&variables, "variable \"secret_%d\" {\n  description = %s\n}\n\n", count, quote(at.String()))
		return fmt.Sprintf("var.secret_%d", count), true
	}
	job := w.job(p.value)
	return jobspec.HCLSubmission(variables.String() + job)
}

func (p *Prepared) hasSecretShape() (found bool) {
	visit(p.value, nil, func(value any, at Path) {
		if _, isList := value.([]any); isList || isObject(value) {
			found = found || p.secret.inside(at)
		} else if f := fieldAt(at); f != nil && f.isLabel {
			found = found || p.secret.at(at)
		}
	})
	return found
}

// Value is a string, a number or a boolean of a spec.
type Value struct {
	// Field is the name in the API's JSON of the field or the key that holds it, alone or in a list.
	Field, Text string
	Secret      bool
}

// Values returns those of a spec that is given as JSON, and none for any other text.
func Values(text string, secret Secrecy) []Value {
	var job any
	_ = json.Unmarshal([]byte(text), &job)
	var values []Value
	visit(job, nil, func(value any, at Path) {
		if fits(value, String) {
			values = append(values, Value{apiField(at), plainText(value), secret.at(at)})
		}
	})
	return values
}

func apiField(at Path) string {
	for i, step := range slices.Backward(at) {
		key, isKey := step.(string)
		if !isKey {
			continue
		}
		if f := fieldAt(at[:i+1]); f != nil {
			return cmp.Or(f.apiName, f.hclName)
		}
		return key
	}
	return ""
}

// Teach tells a redactor which texts of the spec are secret. A spec computes nothing, so that is all of them.
func (p *Prepared) Teach(redactor *redact.Redactor) {
	visit(p.value, nil, func(value any, at Path) {
		switch text, isText := value.(string); {
		case !isText:
		case p.secret.at(at):
			redactor.AddSecrets(text)
			redactor.AddSuspects(text)
		default:
			redactor.AddPublic(text)
		}
	})
}

// hide takes the spec's secrets out of what the parser says of it. The parser sees numbers and keys as well.
func (p *Prepared) hide(message string) string {
	redactor := redact.New(nil)
	p.Teach(redactor)
	visit(p.value, nil, func(value any, at Path) {
		if number, isNumber := value.(float64); isNumber && p.secret.at(at) {
			redactor.AddSecrets(plainText(number))
		}
		if isObject(value) && p.secret.inside(at) {
			for key := range entries(value) {
				redactor.AddSecrets(key)
			}
		}
	})
	return redactor.Quote(message)
}

func visit(value any, at Path, each func(any, Path)) {
	each(value, at)
	items, _ := value.([]any)
	for i, item := range items {
		visit(item, at.With(i), each)
	}
	for key, item := range entries(value) {
		visit(item, at.With(key), each)
	}
}

// fieldAt returns the field that a path of a valid spec ends at, or nil when it ends within one.
func fieldAt(path Path) *Field {
	var f *Field
	t := Type{Kind: Object, Block: Types().Job}
	for _, step := range path {
		switch t.Kind {
		case Object:
			name, _ := step.(string)
			f = t.Block.Field(name)
			if f == nil {
				return nil
			}
			t = f.Type
		case List, Map:
			f, t = nil, *t.Element
		default:
			return nil
		}
	}
	return f
}
