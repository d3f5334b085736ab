package spec

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"
)

// FromJob returns the spec of a job in any form that encodes to the API's JSON, as far as a spec can say it.
func FromJob(job any) (map[string]any, error) {
	text, err := json.Marshal(job)
	if err != nil {
		return nil, err
	}
	var decoded map[string]any
	if err := json.Unmarshal(text, &decoded); err != nil {
		return nil, err
	}
	return fromObject(decoded, Types().Job), nil
}

func fromObject(source map[string]any, b *Block) map[string]any {
	source = undoParser(maps.Clone(source), b)
	object := map[string]any{}
	for _, f := range b.Fields {
		// The parser's own fields have no name in the API, except the label that undoParser gives.
		value := source[cmp.Or(f.apiName, f.key)]
		isZero := value == false || value == "" || value == 0.0
		if value == nil || isZero && !f.keepsZero && !f.Required {
			continue
		}
		value = fromValue(value, f.Type, f.isPolicy())
		items, _ := value.([]any)
		if f.Kind < List && value == parserDefaults[f.key] || f.Kind == List && f.isBlock && len(items) == 0 {
			continue
		}
		object[f.Name] = value
	}
	typeDriver(object, source["Config"], b)
	return object
}

// undoParser moves back what the parser has moved.
func undoParser(source map[string]any, b *Block) map[string]any {
	list := func(name string) []any { items, _ := source[name].([]any); return items }
	switch strings.TrimPrefix(b.Name, typePrefix) {
	case "":
		if source["Name"] == source["ID"] {
			delete(source, "Name")
		}
	case "Network":
		source["DynamicPorts"] = slices.Concat(list("ReservedPorts"), list("DynamicPorts"))
	case "Task":
		if source["Identity"] != nil {
			source["Identities"] = append([]any{source["Identity"]}, list("Identities")...)
		}
	case "TaskScaling":
		kind, _ := source["Type"].(string)
		source["TaskScaling.name"] = strings.TrimPrefix(kind, "vertical_")
	}
	return source
}

func fromValue(value any, t Type, isPolicy bool) any {
	object, _ := value.(map[string]any)
	switch t.Kind {
	case Duration:
		nanoseconds, _ := value.(float64)
		return durationText(time.Duration(nanoseconds))
	case List:
		items, _ := value.([]any)
		for _, labelled := range entries(object) {
			items = append(items, labelled)
		}
		return mapItems(items, func(item any) any { return fromValue(item, *t.Element, false) })
	case Map:
		return mapEntries(object, func(_ string, item any) any { return fromValue(item, *t.Element, false) })
	case FreeForm:
		if isPolicy {
			return fromPolicy(object, true)
		}
		return fromFreeForm(object)
	case Object:
		if object == nil {
			object = map[string]any{}
		}
		return fromObject(object, t.Block)
	}
	return value
}

func mapItems(items []any, change func(any) any) []any {
	changed := make([]any, len(items))
	for i, item := range items {
		changed[i] = change(item)
	}
	return changed
}

func mapEntries(object any, change func(key string, value any) any) map[string]any {
	changed := map[string]any{}
	for key, value := range entries(object) {
		changed[key] = change(key, value)
	}
	return changed
}

// fromFreeForm turns each block back into an object, unless it holds a plain map, which only a list keeps.
func fromFreeForm(object any) map[string]any {
	return mapEntries(object, func(_ string, value any) any {
		if items, ok := objectsOf(value); ok && len(items) == 1 && !holdsObject(items[0]) {
			return fromFreeForm(items[0])
		}
		return value
	})
}

func fromPolicy(object any, isTop bool) map[string]any {
	return mapEntries(object, func(key string, value any) any {
		items, ok := objectsOf(value)
		if !ok {
			return value
		}
		items = mapItems(items, func(item any) any { return fromPolicy(item, false) })
		// Several labels in one check would be read as several checks.
		if only := items[0].(map[string]any); len(items) == 1 && (!isTop || key != policyCheck || len(only) == 1) {
			return only
		}
		return items
	})
}

// durationText writes 5m, where Go writes 5m0s.
func durationText(d time.Duration) string {
	text := d.String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}
