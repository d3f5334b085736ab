// Package document holds a job as the JSON that Nomad reads and writes.
//
// api.Job drops the fields that it does not know, so a job is edited, compared
// and sent in this form, and decoded into api.Job only to be read.
package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/nomad/api"
)

// Object is a JSON object: a job, or any part of one.
type Object map[string]any

// Stored is a version of a job as Nomad holds it, in both forms.
type Stored struct {
	*api.Job
	Document Object
}

// Decode reads a JSON object, keeping every digit of its numbers.
func Decode(raw []byte) (Object, error) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	var o Object
	if err := decoder.Decode(&o); err != nil {
		return nil, fmt.Errorf("the job is not a JSON object: %w", err)
	}
	if o == nil {
		return nil, errors.New("the job is empty")
	}
	return o, nil
}

// Typed returns the fields of a job that this build knows.
func (o Object) Typed() (*api.Job, error) {
	raw, err := json.Marshal(o)
	if err != nil {
		return nil, err
	}
	var job api.Job
	err = json.Unmarshal(raw, &job)
	if mistyped := (*json.UnmarshalTypeError)(nil); errors.As(err, &mistyped) {
		found, _, _ := strings.Cut(mistyped.Value, " ")
		return nil, fmt.Errorf("the job's field %s cannot hold this %s", mistyped.Field, found)
	}
	return &job, err
}

// Clone returns a copy that shares nothing with o.
func (o Object) Clone() Object {
	return clone(map[string]any(o)).(map[string]any)
}

func clone(value any) any {
	switch v := value.(type) {
	case map[string]any:
		out := make(map[string]any, len(v))
		for key, item := range v {
			out[key] = clone(item)
		}
		return out
	case []any:
		out := make([]any, len(v))
		for i, item := range v {
			out[i] = clone(item)
		}
		return out
	}
	return value
}

// key finds how o spells a field. Nomad ignores the case of field names, so
// hand-written JSON has "id" and "taskGroups" as well as "ID" and "TaskGroups".
func (o Object) key(field string) string {
	if _, exact := o[field]; !exact {
		for key := range o {
			if strings.EqualFold(key, field) {
				return key
			}
		}
	}
	return field
}

// Get returns a field's value, or nil.
func (o Object) Get(field string) any { return o[o.key(field)] }

// Set replaces a field's value. An Object must be given as a plain map.
func (o Object) Set(field string, value any) { o[o.key(field)] = value }

// Remove deletes fields.
func (o Object) Remove(fields ...string) {
	for _, field := range fields {
		delete(o, o.key(field))
	}
}

// Text returns a string field, or "".
func (o Object) Text(field string) string {
	text, _ := o.Get(field).(string)
	return text
}

// Number returns an integer field, and whether it is set.
func (o Object) Number(field string) (int64, bool) {
	number, _ := o.Get(field).(json.Number)
	n, err := number.Int64()
	return n, err == nil
}

// Child returns an object field, or nil. Edits to it change o.
func (o Object) Child(field string) Object {
	child, _ := o.Get(field).(map[string]any)
	return child
}

// Children returns the objects of a list field. Edits to them change o.
func (o Object) Children(field string) []Object {
	items, _ := o.Get(field).([]any)
	var children []Object
	for _, item := range items {
		if child, ok := item.(map[string]any); ok {
			children = append(children, child)
		}
	}
	return children
}

// Named indexes the objects of a list field by their Name.
func (o Object) Named(field string) map[string]Object {
	named := map[string]Object{}
	for _, child := range o.Children(field) {
		named[child.Text("Name")] = child
	}
	return named
}

// Ensure returns an object field, which it makes if need be.
func (o Object) Ensure(field string) Object {
	if o.Child(field) == nil {
		o.Set(field, map[string]any{})
	}
	return o.Child(field)
}

// Strings returns every string value in o, at any depth.
func (o Object) Strings() []string {
	return appendStrings(nil, map[string]any(o))
}

func appendStrings(found []string, value any) []string {
	switch v := value.(type) {
	case string:
		return append(found, v)
	case map[string]any:
		for _, item := range v {
			found = appendStrings(found, item)
		}
	case []any:
		for _, item := range v {
			found = appendStrings(found, item)
		}
	}
	return found
}
