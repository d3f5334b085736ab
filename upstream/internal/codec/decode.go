package codec

import (
	"reflect"

	"github.com/hashicorp/go-cty/cty"

	"github.com/puluminomad/pulumi-nomad/upstream/verbatim"
)

// Source is a *schema.ResourceData or a *schema.ResourceDiff.
type Source interface {
	GetChange(name string) (before, after any)
	Get(name string) any
	GetRawConfig() cty.Value
}

// Decode returns the current values: those planned in a create or update, else those stored.
// Unknown values are zero. An empty list is nil unless the program wrote it out.
func Decode[M any](source Source) M {
	var model M
	decodeFields(source.Get, source.GetRawConfig(), reflect.ValueOf(&model).Elem())
	return model
}

func decodeFields(get func(name string) any, config cty.Value, target reflect.Value) {
	for _, field := range reflect.VisibleFields(target.Type()) {
		name := field.Tag.Get("tf")
		if name == "" {
			continue
		}
		value, written := get(name), attribute(config, name)
		if field.Tag.Get("from") == "program" && isSet(config) {
			value = untyped(written)
		}
		decode(value, written, target.FieldByIndex(field.Index))
	}
}

// untyped returns a string, a boolean or an integer, or a list, map or block of those, in the form that Get would.
func untyped(config cty.Value) any {
	switch {
	case !isSet(config):
		return nil
	case config.Type() == cty.String:
		return config.AsString()
	case config.Type() == cty.Bool:
		return config.True()
	case config.Type() == cty.Number:
		number, _ := config.AsBigFloat().Int64()
		return int(number)
	case config.Type().IsMapType(), config.Type().IsObjectType():
		entries := map[string]any{}
		for key, entry := range config.AsValueMap() {
			if isSet(entry) {
				entries[key] = untyped(entry)
			}
		}
		return entries
	default:
		var list []any
		for _, item := range config.AsValueSlice() {
			list = append(list, untyped(item))
		}
		return list
	}
}

// Prior returns the values stored before the running create or update.
func Prior[M any](source Source) M {
	var model M
	for name, field := range fields(reflect.ValueOf(&model).Elem()) {
		before, _ := source.GetChange(name)
		decode(before, cty.NilVal, field)
	}
	return model
}

// decode consults config, the same place in the program, only to tell unset from empty.
func decode(value any, config cty.Value, target reflect.Value) {
	switch target.Kind() {
	case reflect.Struct:
		object, _ := value.(map[string]any)
		decodeFields(func(name string) any { return object[name] }, config, target)
	case reflect.Pointer:
		decodePointer(value, config, target)
	case reflect.Slice:
		list := elements(value)
		isBlocks := target.Type().Elem().Kind() == reflect.Struct
		if len(list) == 0 && (isBlocks || !isSet(config)) {
			return
		}
		target.Set(reflect.MakeSlice(target.Type(), len(list), len(list)))
		for i, item := range list {
			decode(item, element(config, i), target.Index(i))
		}
	case reflect.Map:
		entries, _ := value.(map[string]any)
		if len(entries) == 0 {
			return
		}
		target.Set(reflect.MakeMap(target.Type()))
		for key, entry := range entries {
			item := reflect.New(target.Type().Elem()).Elem()
			decode(entry, cty.NilVal, item)
			target.SetMapIndex(reflect.ValueOf(verbatim.Restore(key)), item)
		}
	default:
		if text, isText := value.(string); isText {
			value = verbatim.Restore(text)
		}
		if value != nil {
			target.Set(reflect.ValueOf(value).Convert(target.Type()))
		}
	}
}

func decodePointer(value any, config cty.Value, target reflect.Value) {
	pointer := reflect.New(target.Type().Elem())
	if pointer.Elem().Kind() == reflect.Struct {
		if list := elements(value); len(list) > 0 {
			decode(list[0], element(config, 0), pointer.Elem())
			target.Set(pointer)
		}
		return
	}
	decode(value, config, pointer.Elem())
	if isSet(config) || !pointer.Elem().IsZero() {
		target.Set(pointer)
	}
}

func isSet(config cty.Value) bool { return !config.IsNull() && config.IsKnown() }

func attribute(config cty.Value, name string) cty.Value {
	if !isSet(config) || !config.Type().IsObjectType() || !config.Type().HasAttribute(name) {
		return cty.NilVal
	}
	return config.GetAttr(name)
}

// element gives up on sets of several members, whose order differs between the two forms.
func element(config cty.Value, i int) cty.Value {
	if !isSet(config) || !config.CanIterateElements() || i >= config.LengthInt() {
		return cty.NilVal
	}
	if config.Type().IsSetType() && config.LengthInt() > 1 {
		return cty.NilVal
	}
	return config.AsValueSlice()[i]
}
