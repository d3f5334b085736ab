package client

import (
	"bytes"
	"encoding/json"
)

// Merge applies to a live JSON object the step from what a resource declared before to what it
// declares now. A field that is empty on both sides is not the resource's, and keeps its live value;
// so do fields that this build does not know. Objects merge key by key, and lists are replaced.
func Merge(live json.RawMessage, before, after any) (json.RawMessage, error) {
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
	return json.Marshal(merge(trees[0], trees[1], trees[2]))
}

func merge(live, before, after any) any {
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
		liveFields[name] = merge(liveFields[name], beforeFields[name], value)
	}
	return liveFields
}

// isEmpty takes an empty list or object as declared, since Nomad gives some of them a meaning.
func isEmpty(value any) bool {
	return value == nil || value == "" || value == false || value == json.Number("0")
}
