package codec

import (
	"fmt"
	"reflect"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/verbatim"
)

// Encode stores a model. A string that is equivalent to the one it replaces keeps the old spelling.
// Write-only attributes are never stored.
func Encode(d *schema.ResourceData, attributes map[string]*schema.Schema, model any) error {
	for name, value := range encodeObject(reflect.Indirect(reflect.ValueOf(model)), attributes) {
		s := attributes[name]
		staysUnset := value == nil && s.Elem == nil && !s.Computed && isEmpty(d.Get(name))
		if s.WriteOnly || staysUnset {
			continue
		}
		if err := d.Set(name, keepSpelling(s, d.Get(name), value)); err != nil {
			return fmt.Errorf("cannot store %s: %w", name, err)
		}
	}
	return nil
}

// Values returns a model in the form that Terraform's Set and SetNew take.
func Values(attributes map[string]*schema.Schema, model any) map[string]any {
	return encodeObject(reflect.Indirect(reflect.ValueOf(model)), attributes)
}

func encodeObject(model reflect.Value, attributes map[string]*schema.Schema) map[string]any {
	object := map[string]any{}
	for name, field := range fields(model) {
		if s, ok := attributes[name]; ok {
			nested, _ := nestedSchema(s)
			object[name] = encode(field, nested)
		}
	}
	return object
}

func encode(value reflect.Value, nested map[string]*schema.Schema) any {
	switch value.Kind() {
	case reflect.Struct:
		return encodeObject(value, nested)
	case reflect.Pointer:
		if value.IsNil() {
			return nil
		}
		if nested != nil {
			return []any{encode(value.Elem(), nested)}
		}
		return encode(value.Elem(), nil)
	case reflect.Slice:
		list := make([]any, value.Len())
		for i := range list {
			list[i] = encode(value.Index(i), nested)
		}
		return list
	case reflect.Map:
		entries := make(map[string]any, value.Len())
		for key, entry := range value.Seq2() {
			entries[verbatim.EscapeKey(key.String())] = encode(entry, nil)
		}
		return entries
	case reflect.String:
		return verbatim.Escape(value.String())
	case reflect.Bool:
		return value.Bool()
	default:
		return int(value.Convert(reflect.TypeFor[int]()).Int())
	}
}

func keepSpelling(s *schema.Schema, before, after any) any {
	if equivalent(s, before, after) {
		return before
	}
	nested, ok := nestedSchema(s)
	if !ok || s.Type != schema.TypeList {
		return after
	}
	earlier, blocks := elements(before), elements(after)
	for i := range min(len(earlier), len(blocks)) {
		earlierBlock, _ := earlier[i].(map[string]any)
		block := blocks[i].(map[string]any)
		for name, value := range block {
			block[name] = keepSpelling(nested[name], earlierBlock[name], value)
		}
	}
	return after
}

// equivalent applies attr.Equivalent. An unset value is no spelling: what Nomad holds is stored.
func equivalent(s *schema.Schema, before, after any) bool {
	earlier, _ := before.(string)
	later, isString := after.(string)
	return isString && earlier != "" && s.DiffSuppressFunc != nil && s.DiffSuppressFunc("", earlier, later, nil)
}
