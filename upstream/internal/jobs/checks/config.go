package checks

import (
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/puluminomad/pulumi-nomad/upstream/drivers"
)

// A client reads a config as HCL's JSON syntax, against the driver's keys. This file follows that syntax.

// commentKey is what HCL's JSON syntax ignores in a block.
const commentKey = "//"

// block is a config, or a block inside one, beside the keys that it may have.
type block struct {
	// name is that of the key under which the block stands.
	name, place string
	keys        []drivers.Key
	values      map[string]any
}

// blocks returns the task's config and every block in it, and nothing for a driver that is not checked.
func (t task) blocks() []block {
	if t.table.Keys == nil {
		return nil
	}
	return block{"config", "config", t.table.Keys, t.Config}.withInner()
}

func (b block) withInner() []block {
	all := []block{b}
	for _, key := range b.keys {
		for _, inner := range b.inner(key) {
			all = append(all, inner.withInner()...)
		}
	}
	return all
}

// inner returns the blocks under a key, and nothing if the key is an attribute.
func (b block) inner(key drivers.Key) []block {
	if key.Keys == nil {
		return nil
	}
	bodies, _ := bodiesOf(b.values[key.Name])
	var blocks []block
	for i, body := range bodies {
		blocks = append(blocks, block{key.Name, itemPlace(b.placeOf(key.Name), i, len(bodies)), key.Keys, body})
	}
	return blocks
}

func (b block) placeOf(name string) string { return b.place + "." + shortened(name) }

func (b block) names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(b.values)), func(name string) bool { return name == commentKey })
}

// itemPlace gives no index to the only block of its name, which a job file does not write as a list.
func itemPlace(place string, index, count int) string {
	if count == 1 {
		return place
	}
	return fmt.Sprintf("%s[%d]", place, index)
}

// bodiesOf reads a value as blocks: an object is one, and so is each item of a list.
func bodiesOf(raw any) (bodies []map[string]any, areBlocks bool) {
	for _, item := range asList(raw) {
		// A block can itself be a list of objects, which are merged.
		body := map[string]any{}
		for _, part := range asList(item) {
			object, isObject := part.(map[string]any)
			if !isObject {
				return nil, false
			}
			maps.Copy(body, object)
		}
		bodies = append(bodies, body)
	}
	return bodies, true
}

func asList(raw any) []any {
	if list, isList := raw.([]any); isList || raw == nil {
		return list
	}
	return []any{raw}
}

// valueOf returns what the client makes of a string, a number or a boolean, and null for anything else. The
// result of an interpolation is unknown.
func valueOf(raw any) cty.Value {
	switch raw := raw.(type) {
	case string:
		return interpret(raw).value
	case float64:
		return cty.NumberFloatVal(raw)
	case bool:
		return cty.BoolVal(raw)
	}
	return cty.NullVal(cty.DynamicPseudoType)
}

// knownAs converts a value as the client does. It fails for one that is absent, interpolated or of another type.
func knownAs(raw any, want cty.Type) (cty.Value, bool) {
	converted, err := convert.Convert(valueOf(raw), want)
	return converted, err == nil && converted.IsKnown() && !converted.IsNull()
}

func knownText(raw any) (string, bool) {
	text, known := knownAs(raw, cty.String)
	if !known {
		return "", false
	}
	return text.AsString(), true
}

// isUnset is true for a string that is absent or empty, which to a driver is the same.
func isUnset(raw any) bool { return raw == nil || raw == "" }
