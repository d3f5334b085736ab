package document

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
)

// Declared returns a copy of a stored job without Nomad's bookkeeping and
// without nulls. What is left can be registered again as it is.
func Declared(stored Object) Object {
	job := stored.Clone()
	job.Remove("Status", "StatusDescription", "Stable", "Version", "VersionTag", "SubmitTime",
		"CreateIndex", "ModifyIndex", "JobModifyIndex", "NomadTokenID", "ConsulToken", "VaultToken")
	for _, group := range job.Children("TaskGroups") {
		policies := []Object{group.Child("Scaling")}
		for _, task := range group.Children("Tasks") {
			policies = append(policies, task.Children("ScalingPolicies")...)
		}
		for _, policy := range policies {
			policy.Remove("ID", "Target", "CreateIndex", "ModifyIndex")
		}
	}
	dropNulls(map[string]any(job))
	return job
}

func dropNulls(value any) {
	switch v := value.(type) {
	case map[string]any:
		maps.DeleteFunc(v, func(_ string, item any) bool { return item == nil })
		for _, item := range v {
			dropNulls(item)
		}
	case []any:
		for _, item := range v {
			dropNulls(item)
		}
	}
}

// Essence reduces a stored job to what decides whether it has drifted. Empty
// fields are left out, so those that a newer Nomad adds change nothing.
func Essence(stored Object, floating Floating) Object {
	essence, _ := withoutEmpty(map[string]any(floating.Without(Declared(stored)))).(map[string]any)
	return essence
}

// freeForm are the fields whose keys are the user's: there, empty is a value.
var freeForm = []string{"Config", "Env", "Meta", "Policy"}

func withoutEmpty(value any) any {
	switch v := value.(type) {
	case map[string]any:
		for key, item := range v {
			if own, ok := item.(map[string]any); ok && len(own) > 0 && slices.Contains(freeForm, key) {
				continue
			}
			if v[key] = withoutEmpty(item); v[key] == nil {
				delete(v, key)
			}
		}
		if len(v) == 0 {
			return nil
		}
	case []any:
		for i, item := range v {
			v[i] = withoutEmpty(item)
		}
		if len(v) == 0 {
			return nil
		}
	case string, bool, json.Number:
		if v == "" || v == false || v == json.Number("0") {
			return nil
		}
	}
	return value
}

// Digest is a short name for a value's JSON, whatever the order of its keys.
func Digest(value any) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(value) // Decoded JSON always encodes, and a hash takes every write.
	return base64.RawURLEncoding.EncodeToString(hash.Sum(nil)[:12])
}

// Changes names the fields in which two essences differ, in a stable order. Only
// counts come with their values, because any other value may be a secret.
func Changes(before, after Object) []string {
	return appendChanges(nil, "", map[string]any(before), map[string]any(after))
}

func appendChanges(found []string, path string, before, after any) []string {
	if reflect.DeepEqual(before, after) {
		return found
	}
	was, _ := before.(map[string]any)
	now, _ := after.(map[string]any)
	if was == nil && now == nil {
		return append(found, path)
	}
	for _, key := range union(was, now) {
		switch field := join(path, key); {
		case key == "TaskGroups" && path == "":
			found = appendNamed(found, "group", was, now, key)
		case key == "Tasks" && Object(was).Children(key) != nil:
			found = appendNamed(found, path+" task", was, now, key)
		case key == "Count" && was["Tasks"] != nil && was[key] != now[key]:
			from, _ := Object(was).Number(key)
			to, _ := Object(now).Number(key)
			found = append(found, fmt.Sprintf("%s %d => %d", field, from, to))
		case key == "Stop" && path == "" && now[key] == true && was[key] != true:
			found = append(found, "stopped")
		default:
			found = appendChanges(found, field, was[key], now[key])
		}
	}
	return found
}

func appendNamed(found []string, kind string, before, after Object, field string) []string {
	was, now := before.Named(field), after.Named(field)
	for _, name := range union(was, now) {
		switch path := fmt.Sprintf("%s %q", kind, name); {
		case was[name] == nil:
			found = append(found, path+" added")
		case now[name] == nil:
			found = append(found, path+" removed")
		default:
			found = appendChanges(found, path, map[string]any(was[name]), map[string]any(now[name]))
		}
	}
	return found
}

func join(path, key string) string {
	switch {
	case path == "":
		return key
	case path[len(path)-1] == '"':
		return path + " " + key
	}
	return path + "." + key
}

func union[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Steady returns job with the values of live wherever job differs from again, a
// second parse of the same source. Those are the results of uuidv4 and bcrypt,
// which say nothing about whether two jobs are the same.
func Steady(job, again, live Object) Object {
	return steady(map[string]any(job.Clone()), map[string]any(again), map[string]any(live)).(map[string]any)
}

func steady(value, again, live any) any {
	switch v := value.(type) {
	case map[string]any:
		second, _ := again.(map[string]any)
		stored, _ := live.(map[string]any)
		for key, item := range v {
			v[key] = steady(item, second[key], stored[key])
		}
	case []any:
		second, _ := again.([]any)
		stored, _ := live.([]any)
		for i := range min(len(v), len(second), len(stored)) {
			v[i] = steady(v[i], second[i], stored[i])
		}
	case string:
		if stored, ok := live.(string); ok && again != v {
			return stored
		}
	}
	return value
}
