package schemadiff

import (
	"fmt"
	"maps"
	"slices"
)

// Kind says how a schema changed.
type Kind string

// Every kind but Added breaks programs or stored state.
const (
	Missing        Kind = "missing"
	ChangedType    Kind = "changed type"
	NewlyRequired  Kind = "newly required input"
	NewlyOptional  Kind = "output may now be absent"
	NoLongerSecret Kind = "no longer secret"
	Added          Kind = "added"
)

// Change is one difference between two schemas.
type Change struct {
	Kind Kind
	// Path is a token, then for a property its side and name: "nomad:index/job:Job input detach".
	Path   string
	Detail string
}

func (c Change) String() string {
	if c.Detail == "" {
		return fmt.Sprintf("%s: %s", c.Path, c.Kind)
	}
	return fmt.Sprintf("%s: %s (%s)", c.Path, c.Kind, c.Detail)
}

// Report holds the differences between two schemas, in a stable order.
type Report struct {
	Breaking, Additions []Change
}

// Compare reports how the newer schema differs from the older.
func Compare(older, newer *Schema) Report {
	var r Report
	r.object("config", input,
		Object{Properties: older.Config.Variables, Required: older.Config.Required},
		Object{Properties: newer.Config.Variables, Required: newer.Config.Required})
	r.resource("provider", older.Provider, newer.Provider)
	pair(&r, "", older.Resources, newer.Resources, r.resource)
	pair(&r, "", older.Functions, newer.Functions, func(path string, was, is Function) {
		r.object(path+" input", input, was.Inputs, is.Inputs)
		r.object(path+" output", output, was.Outputs, is.Outputs)
	})
	inputs, outputs := older.typeUses()
	pair(&r, "", older.Types, newer.Types, func(token string, was, is Object) {
		r.object(token, use{inputs[token], outputs[token]}, was, is)
	})
	return r
}

// use says whether programs write an object, read it, or both.
type use struct{ written, read bool }

var input, output = use{written: true}, use{read: true}

func (s *Schema) typeUses() (inputs, outputs map[string]bool) {
	inputs, outputs = map[string]bool{}, map[string]bool{}
	s.reachable(s.Config.Variables, inputs)
	for _, resource := range append(slices.Collect(maps.Values(s.Resources)), s.Provider) {
		s.reachable(resource.InputProperties, inputs)
		s.reachable(resource.Properties, outputs)
	}
	for _, function := range s.Functions {
		s.reachable(function.Inputs.Properties, inputs)
		s.reachable(function.Outputs.Properties, outputs)
	}
	return inputs, outputs
}

func (r *Report) resource(path string, was, is Resource) {
	r.object(path+" input", input, was.inputs(), is.inputs())
	r.object(path+" output", output, was.Object, is.Object)
}

func (r *Report) object(path string, u use, was, is Object) {
	pair(r, path+" ", was.Properties, is.Properties, func(path string, was, is Property) {
		if was.typeName() != is.typeName() {
			r.add(ChangedType, path, was.typeName()+" became "+is.typeName())
		}
		if was.Secret && !is.Secret {
			r.add(NoLongerSecret, path, "")
		}
	})
	pair(r, path+" value ", was.enumValues(), is.enumValues(), func(string, bool, bool) {})
	for _, name := range slices.Sorted(maps.Keys(is.Properties)) {
		wasRequired, isRequired := slices.Contains(was.Required, name), slices.Contains(is.Required, name)
		switch {
		case u.written && isRequired && !wasRequired:
			r.add(NewlyRequired, path+" "+name, "")
		case u.read && wasRequired && !isRequired:
			r.add(NewlyOptional, path+" "+name, "")
		}
	}
}

func (o Object) enumValues() map[string]bool {
	values := map[string]bool{}
	for _, member := range o.Enum {
		values[fmt.Sprint(member.Value)] = true
	}
	return values
}

// pair reports the keys that only one map has, and compares the values of the others.
func pair[T any](r *Report, prefix string, was, is map[string]T, compare func(path string, was, is T)) {
	for _, key := range slices.Sorted(maps.Keys(was)) {
		if kept, ok := is[key]; ok {
			compare(prefix+key, was[key], kept)
		} else {
			r.add(Missing, prefix+key, "")
		}
	}
	for _, key := range slices.Sorted(maps.Keys(is)) {
		if _, ok := was[key]; !ok {
			r.add(Added, prefix+key, "")
		}
	}
}

func (r *Report) add(kind Kind, path, detail string) {
	list := &r.Breaking
	if kind == Added {
		list = &r.Additions
	}
	*list = append(*list, Change{kind, path, detail})
}
