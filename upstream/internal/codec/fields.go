// Package codec moves values between Terraform's untyped data and model structs.
//
// A model's fields carry `tf:"name"` tags, and embedded structs are flattened. A block is a pointer
// to a struct, and a list or set is a slice. A pointer to a scalar tells unset from zero. Fields
// that a schema lacks are passed over, so one model can serve a resource and its data sources.
//
// A field that is also tagged `from:"program"` is decoded from what the program wrote, and not from
// the plan. That is the only source of a write-only value, and it leaves out what Nomad filled in.
package codec

import (
	"fmt"
	"iter"
	"reflect"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// fields yields the tagged fields of a struct by attribute name.
func fields(model reflect.Value) iter.Seq2[string, reflect.Value] {
	return func(yield func(string, reflect.Value) bool) {
		for _, field := range reflect.VisibleFields(model.Type()) {
			if name := field.Tag.Get("tf"); name != "" && !yield(name, model.FieldByIndex(field.Index)) {
				return
			}
		}
	}
}

func nestedSchema(s *schema.Schema) (map[string]*schema.Schema, bool) {
	nested, ok := s.Elem.(*schema.Resource)
	if !ok {
		return nil, false
	}
	return nested.Schema, true
}

// elements returns the members of a list or set, and nothing for any other value.
func elements(value any) []any {
	if set, ok := value.(*schema.Set); ok {
		return set.List()
	}
	list, _ := value.([]any)
	return list
}

// Covers fails when the model M has no field for an attribute, which would be neither sent nor read.
func Covers[M any](attributes map[string]*schema.Schema) error {
	return covers(reflect.TypeFor[M](), attributes)
}

func covers(model reflect.Type, attributes map[string]*schema.Schema) error {
	types := map[string]reflect.Type{}
	for name, field := range fields(reflect.New(model).Elem()) {
		types[name] = field.Type()
	}
	for name, s := range attributes {
		field, ok := types[name]
		if !ok {
			return fmt.Errorf("%s has no field for the attribute %s", model, name)
		}
		if nested, ok := nestedSchema(s); ok {
			if err := covers(field.Elem(), nested); err != nil {
				return err
			}
		}
	}
	return nil
}
