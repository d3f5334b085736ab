package codec

import (
	"fmt"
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
		stored, err := asStored(apart[name], elements(value))
		if err != nil {
			return fmt.Errorf("cannot store %s: %w", name, err)
		}
		lists[name] = stored
	}
	return Encode(d, rest, model)
}

// asStored passes each item through a state of its own, so that it gets the SDK's types and zero values.
func asStored(s *schema.Schema, items []any) ([]any, error) {
	only, address := map[string]*schema.Schema{"list": {Type: schema.TypeList, Elem: s.Elem}}, []string{"list"}
	stored := make([]any, 0, len(items))
	for _, item := range items {
		writer := schema.MapFieldWriter{Schema: only}
		if err := writer.WriteField(address, []any{item}); err != nil {
			return nil, err
		}
		reader := schema.MapFieldReader{Schema: only, Map: schema.BasicMapReader(writer.Map())}
		read, err := reader.ReadField(address)
		if err != nil {
			return nil, err
		}
		stored = append(stored, elements(read.Value)...)
	}
	if set, ok := s.ZeroValue().(*schema.Set); ok {
		return schema.NewSet(set.F, stored).List(), nil
	}
	return stored, nil
}
