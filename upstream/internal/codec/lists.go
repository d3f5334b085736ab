package codec

import (
	"maps"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// EncodeApart is Encode, except that the lists and sets that are only results go into lists, as
// reading them back from the state would give them. Its time is linear in their length.
func EncodeApart(d *schema.ResourceData, attributes map[string]*schema.Schema, model any, lists map[string]any) error {
	apart, rest := map[string]*schema.Schema{}, maps.Clone(attributes)
	for name, s := range attributes {
		if (s.Type == schema.TypeList || s.Type == schema.TypeSet) && s.Computed && !s.Optional {
			apart[name] = s
			delete(rest, name)
		}
	}
	for name, value := range Values(apart, model) {
		lists[name] = asStored(apart[name], value)
	}
	return Encode(d, rest, model)
}

// asStored gives a value the SDK's sets, and its zero values for what is missing.
func asStored(s *schema.Schema, value any) any {
	switch {
	case value == nil:
		return s.ZeroValue()
	case s.Type != schema.TypeList && s.Type != schema.TypeSet:
		return value
	}
	items := elements(value)
	for i, item := range items {
		switch element := s.Elem.(type) {
		case *schema.Schema:
			items[i] = asStored(element, item)
		case *schema.Resource:
			given, _ := item.(map[string]any)
			block := make(map[string]any, len(element.Schema))
			for name, field := range element.Schema {
				block[name] = asStored(field, given[name])
			}
			items[i] = block
		}
	}
	if set, ok := s.ZeroValue().(*schema.Set); ok {
		return schema.NewSet(set.F, items)
	}
	return items
}
