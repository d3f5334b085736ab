package render

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"text/template"
)

// scope is the dot of a v2 template: its pack's dependencies by alias, and the pack's own data.
type scope map[string]packContext

const selfKey = "_self"

// packContext is what functions such as `var` take. As it has a method, a missing key of a scope is
// a nil that prints as <nil> and has no fields, just as in nomad-pack.
type packContext interface{ data() *packData }

// packData holds a pack's values. Templates may change its maps, with sprig's `set`.
type packData struct {
	pack        *pack
	vars, metas map[string]any
}

// self keeps a pack's values behind a function, where nothing that prints the dot can see them.
type self struct {
	name string
	get  func() *packData
}

func (s self) data() *packData { return s.get() }

func (s self) String() string { return s.name }

func (s scope) data() *packData {
	if s[selfKey] == nil {
		return nil
	}
	return s[selfKey].data()
}

// Name is the template's `.Name`.
func (s scope) Name() string { return s.data().pack.metadata.Pack.Name }

func newPackData(p *pack) *packData {
	d := &packData{pack: p, vars: map[string]any{}, metas: p.metadata.forTemplates(p.dir)}
	for name, v := range p.variables {
		d.vars[name] = goValue(v.value)
	}
	return d
}

// addDots records the dot of the templates of a pack and of its dependencies.
func addDots(dots map[*pack]any, p *pack) scope {
	own := newPackData(p)
	s := scope{selfKey: self{p.metadata.Pack.Name, func() *packData { return own }}}
	for _, d := range p.dependencies {
		s[d.id] = addDots(dots, d)
	}
	dots[p] = s
	return s
}

// addDotsV1 does so for v1, where the dot is plain data.
func addDotsV1(dots map[*pack]any, root *pack) {
	var rootDot map[string]any
	for _, p := range root.all() {
		d, name := newPackData(p), p.metadata.Pack.Name
		dot := map[string]any{"my": d.vars, name: d.vars, "nomad_pack": d.metas}
		if dots[p] = dot; p == root {
			rootDot = dot
		} else {
			rootDot[p.id] = d.vars
		}
	}
}

func dataOf(context packContext) (*packData, error) {
	if context == nil || context.data() == nil {
		return nil, packFault("its last argument must be a pack: the template's dot, or an enabled dependency in it")
	}
	return context.data(), nil
}

// lookup descends through maps along the dots of a key.
func lookup(values map[string]any, key string) (value any, found bool) {
	for step := range strings.SplitSeq(key, ".") {
		if value, found = values[step]; !found {
			return "", false
		}
		values, _ = value.(map[string]any)
	}
	return value, true
}

// errUnknown ends a template that needs a value which only the update will have.
var errUnknown = errors.New("a variable is not known yet")

// use notes that the running template sees the values of some variables.
func (r *renderer) use(variables ...*variable) error {
	for _, v := range variables {
		if v != nil && v.unknown {
			return errUnknown
		}
		r.sawSecret = r.sawSecret || v != nil && v.secret
	}
	return nil
}

func (r *renderer) variable(must bool) func(string, packContext) (any, error) {
	return func(key string, context packContext) (any, error) {
		d, err := dataOf(context)
		if err != nil {
			return nil, err
		}
		value, found := lookup(d.vars, key)
		name, _, _ := strings.Cut(key, ".")
		if err = r.use(d.pack.variables[name]); err == nil && must && !found {
			err = fmt.Errorf("there is no variable %q", key)
		}
		return value, err
	}
}

func metadataText(must bool) func(string, packContext) (string, error) {
	return func(key string, context packContext) (string, error) {
		d, err := dataOf(context)
		if err != nil {
			return "", err
		}
		value, found := lookup(d.metas, key)
		text, isText := value.(string)
		if must && (!found || !isText) {
			err = fmt.Errorf("the metadata has no text at %q", key)
		}
		return text, err
	}
}

// scopeFunctions are those that take a pack's context, which only v2 has.
func (r *renderer) scopeFunctions() template.FuncMap {
	return template.FuncMap{
		"var": r.variable(false), "must_var": r.variable(true),
		"meta": metadataText(false), "must_meta": metadataText(true),
		"vars": func(context packContext) (map[string]any, error) {
			d, err := dataOf(context)
			if err != nil {
				return nil, err
			}
			return d.vars, r.use(slices.Collect(maps.Values(d.pack.variables))...)
		},
		"metas": func(context packContext) (map[string]any, error) {
			d, err := dataOf(context)
			if err != nil {
				return nil, err
			}
			return d.metas, nil
		},
		"fileRelative": func(name string, context packContext) (string, error) {
			d, err := dataOf(context)
			if err != nil {
				return "", err
			}
			return r.files.read(filepath.Join(d.pack.dir, name))
		},
		"deps":      dependenciesOf,
		"deps_tree": func(s scope) []string { return dependencyPaths(s, "") },
	}
}

func dependenciesOf(s scope) scope {
	dependencies := maps.Clone(s)
	delete(dependencies, selfKey)
	return dependencies
}

func dependencyPaths(s scope, parent string) []string {
	paths := []string{}
	for _, id := range slices.Sorted(maps.Keys(dependenciesOf(s))) {
		path := parent + "." + id
		if parent != "" {
			parent = path // Below the first level, nomad-pack puts a dependency under its earlier sibling.
		}
		inner, _ := s[id].(scope)
		paths = append(append(paths, path), dependencyPaths(inner, path)...)
	}
	return paths
}
