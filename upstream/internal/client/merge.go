package client

import (
	"bytes"
	"encoding/json"
)

// Merge applies to a live JSON object the step from what a resource declared before to what it
// declares now. A field that is empty on both sides is not the resource's, and keeps its live value;
// so do fields that this build does not know. Objects merge key by key, and lists are replaced,
// except that a list's objects merge with those that have the same value in one of the label fields.
func Merge(live json.RawMessage, before, after any, labels ...string) (json.RawMessage, error) {
	var trees [3]any
	for i, value := range []any{live, before, after} {
		encoded, err := json.Marshal(value)
		if err != nil {
			return nil, err
		}
		decoder := json.NewDecoder(bytes.NewReader(encoded))
		// Sizes and durations exceed what a float holds exactly.
		decoder.UseNumber()
		if err := decoder.Decode(&trees[i]); err != nil {
			return nil, err
		}
	}
	return json.Marshal(merge(trees[0], trees[1], trees[2], labels))
}

func merge(live, before, after any, labels []string) any {
	if list, isList := after.([]any); isList {
		for i, item := range list {
			list[i] = merge(namesake(item, live, labels), namesake(item, before, labels), item, labels)
		}
		return list
	}
	liveFields, liveIsObject := live.(map[string]any)
	beforeFields, _ := before.(map[string]any)
	afterFields, afterIsObject := after.(map[string]any)
	if !liveIsObject || !afterIsObject {
		if isEmpty(before) && isEmpty(after) && live != nil {
			return live
		}
		return after
	}
	for name := range beforeFields {
		if _, kept := afterFields[name]; !kept {
			delete(liveFields, name)
		}
	}
	for name, value := range afterFields {
		liveFields[name] = merge(liveFields[name], beforeFields[name], value, labels)
	}
	return liveFields
}

// namesake returns the object in list that has the label of item, or nil.
func namesake(item, list any, labels []string) any {
	fields, _ := item.(map[string]any)
	candidates, _ := list.([]any)
	for _, candidate := range candidates {
		other, _ := candidate.(map[string]any)
		for _, label := range labels {
			if name, labelled := fields[label].(string); labelled && other[label] == name {
				return candidate
			}
		}
	}
	return nil
}

// isEmpty takes an empty list or object as declared, since Nomad gives some of them a meaning.
func isEmpty(value any) bool {
	return value == nil || value == "" || value == false || value == json.Number("0")
}
