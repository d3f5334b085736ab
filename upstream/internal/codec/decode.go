package codec

import (
	"reflect"

	"github.com/hashicorp/go-cty/cty"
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
	config := source.GetRawConfig()
	for name, field := range fields(reflect.ValueOf(&model).Elem()) {
		decode(source.Get(name), attribute(config, name), field)
	}
	return model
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
		for name, field := range fields(target) {
			decode(object[name], attribute(config, name), field)
		}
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
			target.SetMapIndex(reflect.ValueOf(key), item)
		}
	default:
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
