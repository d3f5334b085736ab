package document

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
)

// Declared returns a copy of a stored job without Nomad's bookkeeping and
// without nulls. What is left can be registered again as it is.
func Declared(stored Object) Object {
	job := withoutBookkeeping(stored)
	dropNulls(map[string]any(job))
	return job
}

func withoutBookkeeping(stored Object) Object {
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
// Stacks store its digest, so the result must stay as it is.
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
