package adopt

import (
	"reflect"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	shimv2 "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim/sdk-v2"

	"github.com/puluminomad/pulumi-nomad/upstream/verbatim"
)

// inputsOf returns an imported state as a program's inputs: under Pulumi's names, and without outputs,
// defaults and secrets.
func inputsOf(attributes map[string]*schema.Schema, get func(attribute string) any) map[string]any {
	inputs := map[string]any{}
	for attribute, s := range attributes {
		if s.Sensitive || !s.Required && !s.Optional {
			continue
		}
		if value := get(attribute); s.Required || !isDefault(s, value) {
			inputs[tfbridge.TerraformToPulumiNameV2(attribute, shimv2.NewSchemaMap(attributes), nil)] = inputOf(s, value)
		}
	}
	return inputs
}

func isDefault(s *schema.Schema, value any) bool {
	switch value := value.(type) {
	case *schema.Set:
		return value.Len() == 0
	case []any:
		return len(value) == 0
	case map[string]any:
		return len(value) == 0
	}
	if s.Default != nil {
		return value == s.Default || value == ""
	}
	return value == nil || reflect.ValueOf(value).IsZero()
}

func inputOf(s *schema.Schema, value any) any {
	switch value := value.(type) {
	case *schema.Set:
		return inputOf(s, value.List())
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			if block, ok := s.Elem.(*schema.Resource); ok {
				fields, _ := item.(map[string]any)
				items[i] = inputsOf(block.Schema, func(attribute string) any { return fields[attribute] })
			} else {
				items[i] = inputOf(s, item)
			}
		}
		if s.MaxItems == 1 && len(items) == 1 {
			return items[0]
		}
		return items
	case map[string]any:
		entries := map[string]any{}
		for key, item := range value {
			entries[verbatim.Restore(key)] = inputOf(s, item)
		}
		return entries
	case string:
		return verbatim.Restore(value)
	case int:
		return float64(value)
	}
	return value
}

// dropFilledIn removes the inputs that have the value which Nomad would choose.
func dropFilledIn(inputs, filledIn map[string]any) {
	for name, chosen := range filledIn {
		given, isObject := inputs[name].(map[string]any)
		if isObject {
			dropFilledIn(given, chosen.(map[string]any))
		}
		if isObject && len(given) == 0 || !isObject && inputs[name] == chosen {
			delete(inputs, name)
		}
	}
}
