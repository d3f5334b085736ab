package checks

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/puluminomad/pulumi-nomad/upstream/drivers"
)

func wrongTypes(t task) []mistake {
	var found []mistake
	for _, b := range t.blocks() {
		for _, key := range b.keys {
			if raw := b.values[key.Name]; raw != nil {
				if message := explainType(key, raw); message != "" {
					found = append(found, mistake{b.placeOf(key.Name), message})
				}
			}
		}
	}
	return found
}

// explainType returns "" for a value that the client can convert. It quotes none.
func explainType(key drivers.Key, raw any) string {
	const asBlock = "Write it as %s { ... }."
	switch key.Type {
	case drivers.String:
		return explainConversion(raw, cty.String, "one string", "Write one quoted value.")
	case drivers.Number:
		return explainConversion(raw, cty.Number, "a number", "Write digits alone, with no unit.")
	case drivers.Bool:
		return explainConversion(raw, cty.Bool, "true or false", "Write one of the two.")
	case drivers.StringList:
		return explainConversion(raw, cty.List(cty.String), "a list of strings", fmt.Sprintf(`Write it as %s = ["...", "..."].`, key.Name))
	case drivers.StringMaps:
		return explainMaps(key.Name, raw, cty.String)
	case drivers.NumberMaps:
		return explainMaps(key.Name, raw, cty.Number)
	case drivers.Any:
		return ""
	}
	bodies, areBlocks := bodiesOf(raw)
	switch {
	case !areBlocks:
		return fmt.Sprintf("the driver needs a block, and this is %s. "+asBlock, kindOf(raw), key.Name)
	case key.Type != drivers.BlockList && len(bodies) > 1:
		return fmt.Sprintf("the driver takes one such block, and there are %d. Merge them.", len(bodies))
	case key.Type == drivers.StringBlock && len(bodies) == 1:
		return explainMaps(key.Name, []any{bodies[0]}, cty.String)
	}
	return ""
}

func explainMaps(name string, raw any, element cty.Type) string {
	list := cty.List(cty.Map(element))
	// HCL turns a block or an object in braces into a list of one, but not a map that a variable holds.
	if _, isMap := raw.(map[string]any); isMap && converts([]any{raw}, list) {
		return fmt.Sprintf("the driver needs a list of maps, and this is a bare map. Put it in brackets: %s = [ ... ].", name)
	}
	return explainConversion(raw, list, "a block of "+element.FriendlyName()+"s",
		fmt.Sprintf("Write it as %s { name = value }, with one %s for each name.", name, element.FriendlyName()))
}

func explainConversion(raw any, want cty.Type, inWords, wayOut string) string {
	if converts(raw, want) {
		return ""
	}
	if _, isList := raw.([]any); isList && want.IsListType() {
		return fmt.Sprintf("the driver needs %s, and this holds something else. %s", inWords, wayOut)
	}
	return fmt.Sprintf("the driver needs %s, and this is %s. %s", inWords, kindOf(raw), wayOut)
}

// converts judges a list or a map item by item. That gives the same answer, and cty takes quadratic time
// to unify the items' types.
func converts(raw any, want cty.Type) bool {
	var items []any
	list, isList := raw.([]any)
	object, isObject := raw.(map[string]any)
	switch {
	case isList && want.IsListType():
		items = list
	case isObject && want.IsMapType():
		for _, item := range object {
			items = append(items, item)
		}
	case isList || isObject:
		return false
	default:
		_, err := convert.Convert(valueOf(raw), want)
		return err == nil
	}
	for _, item := range items {
		if !converts(item, want.ElementType()) {
			return false
		}
	}
	return true
}

func kindOf(raw any) string {
	switch raw := raw.(type) {
	case string:
		return "a string"
	case float64:
		return "a number"
	case bool:
		return "a boolean"
	case []any:
		if bodies, areBlocks := bodiesOf(raw); !areBlocks || len(bodies) == 0 {
			return "a list"
		}
	}
	return "a block"
}
