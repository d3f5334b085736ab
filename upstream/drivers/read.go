package drivers

import (
	"encoding/json"
	"reflect"
	"strconv"
)

// ReadsAlike tells whether two parsed configs differ at most in ways that the client removes before the driver sees
// them: a number or a boolean as text, and a block as an object or as a list of one. Numbers are json.Number.
func (d Driver) ReadsAlike(a, b map[string]any) bool {
	return reflect.DeepEqual(readBlock(a, d.Keys), readBlock(b, d.Keys))
}

// readBlock leaves as it is whatever the table does not describe.
func readBlock(value any, keys []Key) any {
	block, isBlock := value.(map[string]any)
	if !isBlock {
		return value
	}
	read := make(map[string]any, len(block))
	for name, given := range block {
		key, _ := FindKey(keys, name)
		read[name] = readValue(given, key)
	}
	return read
}

func readValue(value any, key Key) any {
	switch key.Type {
	case String, Number, Bool:
		return scalarText(value)
	case StringList:
		return eachItem(value, scalarText)
	case StringMaps, NumberMaps:
		// These are attributes, for which the client takes only a list.
		return eachItem(value, entriesAsText)
	case StringBlock:
		return eachItem(asBlocks(value), entriesAsText)
	case Block, BlockList:
		return eachItem(asBlocks(value), func(block any) any { return readBlock(block, key.Keys) })
	}
	return value
}

func asBlocks(value any) any {
	if _, isObject := value.(map[string]any); isObject {
		return []any{value}
	}
	return value
}

func eachItem(value any, read func(any) any) any {
	items, isList := value.([]any)
	if !isList {
		return value
	}
	all := make([]any, len(items))
	for i, item := range items {
		all[i] = read(item)
	}
	return all
}

func entriesAsText(value any) any {
	entries, isObject := value.(map[string]any)
	if !isObject {
		return value
	}
	all := make(map[string]any, len(entries))
	for name, entry := range entries {
		all[name] = scalarText(entry)
	}
	return all
}

func scalarText(value any) any {
	switch value := value.(type) {
	case bool:
		return strconv.FormatBool(value)
	case json.Number:
		// Nomad respells numbers, as in 1e+06.
		if number, err := value.Float64(); err == nil {
			return strconv.FormatFloat(number, 'f', -1, 64)
		}
	}
	return value
}
