package render

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"slices"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

func isMapping(t cty.Type) bool { return t.IsObjectType() || t.IsMapType() }

// setFromProgram sets the variable to one of Request.Vars. A null leaves it as it was.
func (v *variable) setFromProgram(given json.RawMessage, result *Result) error {
	var value ctyjson.SimpleJSONValue
	err := value.UnmarshalJSON(given)
	if err != nil {
		return fmt.Errorf("variable %q: %w", v.fullName, err)
	}
	if value.IsNull() {
		return nil
	}
	v.value, err = conversion{v.secret, result}.to(v.kind, v.withOptionals(value.Value), v.fullName)
	return err
}

// conversion brings a value to a declared type. An attribute too many or too few is only a warning:
// var files may have those, so public packs rely on attributes that their types leave out.
type conversion struct {
	// secret keeps the keys of the value out of messages.
	secret bool
	result *Result
}

func (c conversion) to(want cty.Type, value cty.Value, path string) (cty.Value, error) {
	switch have := value.Type(); {
	case value.IsNull():
		return value, nil
	case isMapping(want) && isMapping(have):
		return c.toMapping(want, value.AsValueMap(), path)
	case want.IsListType() && have.IsTupleType() && value.LengthInt() > 0:
		items := value.AsValueSlice()
		for i, item := range items {
			var err error
			if items[i], err = c.to(want.ElementType(), item, fmt.Sprintf("%s[%d]", path, i)); err != nil {
				return value, err
			}
		}
		return cty.TupleVal(items), nil
	}
	converted, err := convert.Convert(value, want)
	if err != nil {
		return value, fmt.Errorf("variable %q must be of type %s, which the given %s cannot become",
			path, typeexpr.TypeString(want), value.Type().FriendlyName())
	}
	return converted, nil
}

func (c conversion) toMapping(want cty.Type, given map[string]cty.Value, path string) (cty.Value, error) {
	attributes := map[string]cty.Value{}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		kind, inner := cty.DynamicPseudoType, path+"."+key
		if c.secret {
			inner = path + ".*"
		}
		switch {
		case want.IsMapType():
			kind = want.ElementType()
		case want.HasAttribute(key):
			kind, inner = want.AttributeType(key), path+"."+key
		default:
			c.result.warn("%q is not in the variable's type, so the pack may ignore it.", inner)
		}
		var err error
		if attributes[key], err = c.to(kind, given[key], inner); err != nil {
			return cty.NilVal, err
		}
	}
	if want.IsObjectType() {
		for _, key := range slices.Sorted(maps.Keys(want.AttributeTypes())) {
			switch _, present := given[key]; {
			case present:
			case want.AttributeOptional(key):
				attributes[key] = cty.NullVal(cty.DynamicPseudoType)
			case len(given) > 0:
				c.result.warn("%q is not set, though the variable's type has it. A value is not merged with the default.", path+"."+key)
			}
		}
	}
	return cty.ObjectVal(attributes), nil
}

// goValue returns a value with the Go types that nomad-pack gives it, on which the results of
// functions such as toStringList depend.
func goValue(value cty.Value) any {
	switch kind := value.Type(); {
	case value.IsNull():
		return nil
	case kind == cty.String:
		return value.AsString()
	case kind == cty.Bool:
		return value.True()
	case kind == cty.Number:
		if whole, accuracy := value.AsBigFloat().Int64(); accuracy == big.Exact {
			return int(whole)
		}
		number, _ := value.AsBigFloat().Float64()
		return number
	case isMapping(kind):
		mapping := map[string]any{}
		for key, item := range value.Elements() {
			mapping[key.AsString()] = goValue(item)
		}
		return mapping
	case holdsOnlyMappings(kind):
		mappings := []map[string]any{}
		for _, item := range value.Elements() {
			mapping, _ := goValue(item).(map[string]any)
			mappings = append(mappings, mapping)
		}
		return mappings
	}
	items := []any{}
	for _, item := range value.Elements() {
		items = append(items, goValue(item))
	}
	return items
}

func holdsOnlyMappings(sequence cty.Type) bool {
	if !sequence.IsTupleType() {
		return isMapping(sequence.ElementType())
	}
	kinds := sequence.TupleElementTypes()
	return len(kinds) > 0 && !slices.ContainsFunc(kinds, func(t cty.Type) bool { return !isMapping(t) })
}
