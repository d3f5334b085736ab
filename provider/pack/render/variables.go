package render

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

// variableSet holds the variables of a pack and its dependencies, by their full names.
type variableSet struct {
	root   *pack
	byName map[string]*variable
	// ignoreMissing skips a value whose name is not in byName.
	ignoreMissing bool
}

// setVariables gives every variable its final value, and checks it.
func setVariables(root *pack, request Request, files *files, result *Result) error {
	set := variableSet{root, map[string]*variable{}, request.IgnoreMissingVars}
	for _, p := range root.all() {
		for _, v := range p.variables {
			set.byName[v.fullName], v.unknown = v, request.AllUnknown
		}
	}
	var problems []error
	for _, name := range request.VarFiles {
		problems = append(problems, set.applyFile(files, files.absolute(name), request.Syntax, result))
	}
	for _, name := range slices.Sorted(maps.Keys(request.Vars)) {
		v, err := set.findForProgram(name, result)
		if v != nil {
			v.secret = slices.Contains(request.Secret, name)
			err = v.setFromProgram(request.Vars[name], result)
		}
		problems = append(problems, err)
	}
	for _, name := range request.Unknown {
		v, err := set.findForProgram(name, result)
		if v != nil {
			v.unknown = true
		}
		problems = append(problems, err)
	}
	if err := errors.Join(problems...); err != nil {
		return err
	}
	return set.check(request.AllowUnsetVars)
}

func (s variableSet) applyFile(files *files, name, syntax string, result *Result) error {
	text, err := files.readAnywhere(name)
	if err != nil {
		return err
	}
	var assignments []assignment
	if syntax == V1 {
		assignments, err = parseVarFileV1(files.display(name), withoutBOM(text), s.root)
	} else {
		assignments, err = parseVarFile(files.display(name), withoutBOM(text))
	}
	problems := []error{err}
	for _, a := range assignments {
		v, err := s.find(a.name)
		switch {
		case err == nil && a.value.Type().IsObjectType():
			// nomad-pack fills in optional attributes only here, and never converts a var file's value.
			v.value = v.withOptionals(a.value)
		case err == nil:
			v.value = a.value
		case s.ignoreMissing:
		case s.ownerOf(a.name) == nil:
			result.warn("%s: %q is skipped, since it names no enabled dependency.", position(a.where), a.name)
		default:
			problems = append(problems, fmt.Errorf("%s: %w. %s", position(a.where), err, ignoreMissingHint))
		}
	}
	return errors.Join(problems...)
}

// ownerOf returns the pack that the part of a name before its last dot leads to, or nil.
func (s variableSet) ownerOf(name string) *pack {
	prefix := name[:strings.LastIndex(name, ".")+1]
	for _, p := range s.root.all() {
		if p.variablePrefix == prefix {
			return p
		}
	}
	return nil
}

const ignoreMissingHint = "To skip names that the pack does not declare, set `ignoreMissingVars`"

// findForProgram returns the variable for a key of the program's `vars`, or nil. A key that is skipped
// gets a warning, as it is more likely misspelt than one in a var file that packs share.
func (s variableSet) findForProgram(name string, result *Result) (*variable, error) {
	v, err := s.find(name)
	switch {
	case err == nil:
		return v, nil
	case s.ignoreMissing:
		result.warn("A value in `vars` is skipped: %s.", err)
		return nil, nil
	}
	return nil, fmt.Errorf("%w. %s", err, ignoreMissingHint)
}

func (s variableSet) find(name string) (*variable, error) {
	if v := s.byName[name]; v != nil {
		return v, nil
	}
	problem := fmt.Sprintf("pack %q declares no variable %q", s.root.metadata.Pack.Name, name)
	first, _, _ := strings.Cut(name, ".")
	switch {
	case len(s.byName) == 0:
		return nil, fmt.Errorf("%s, nor any other", problem)
	case first == s.root.metadata.Pack.Name && s.byName[first] == nil:
		return nil, fmt.Errorf("%s. A pack's own variables go by their bare names. Set `syntax` to %q if this is a v1 var file", problem, V1)
	case s.ownerOf(name+".") != nil:
		return nil, fmt.Errorf("%s. That is a dependency, whose variables are set one by one, as \"%s.<name>\"", problem, name)
	case s.byName[first] != nil:
		return nil, fmt.Errorf("%s. A dot cannot reach into a value: set all of %q", problem, first)
	}
	return nil, fmt.Errorf("%s. The nearest name is %q", problem, nearest(name, slices.Sorted(maps.Keys(s.byName))))
}

func nearest(name string, candidates []string) string {
	distance := func(candidate string) int {
		return levenshtein.Distance(strings.ToLower(name), strings.ToLower(candidate), nil)
	}
	return slices.MinFunc(candidates, func(a, b string) int { return distance(a) - distance(b) })
}

// check reports the variables that lack a value, or fail their validation.
func (s variableSet) check(allowUnset bool) error {
	var problems []error
	anyUnset := false
	for _, name := range slices.Sorted(maps.Keys(s.byName)) {
		switch v := s.byName[name]; {
		case v.unknown:
		case v.value.IsNull() && allowUnset && v.Default == nil:
			// nomad-pack validates a default of null, but not a variable that has nothing at all.
		case v.value.IsNull() && !allowUnset:
			anyUnset = true
			problem := fmt.Sprintf("variable %q needs a value, in `vars` or a var file", name)
			if description := strings.Join(strings.Fields(v.Description), " "); description != "" {
				problem += ": " + description
			}
			problems = append(problems, errors.New(problem))
		default:
			problems = append(problems, v.validate())
		}
	}
	if anyUnset {
		problems = append(problems, errors.New("if the pack takes a variable without a value as switched off, set `allowUnsetVars`"))
	}
	return errors.Join(problems...)
}
