package document

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"
)

// Lean is the reverse of WithDefaults: it returns a stored job without the values that it would get anyway.
//
// A default can depend on other fields, and groups and tasks inherit. So the result starts from the job's
// name, and in each round gains the outermost fields that its defaults still get wrong.
func Lean(stored Object) Object {
	job := Declared(stored)
	lean := Object{"ID": job.Get("ID")}
	if job.Text("Type") != api.JobTypeService {
		lean["Type"] = job.Get("Type")
	}
	// A job is stored with an update block of zeros both if it has none and if it turns deployments off.
	if withoutEmpty(clone(job.Get("Update"))) == nil {
		job.Remove("Update")
		if slices.ContainsFunc(job.Children("TaskGroups"), func(group Object) bool { return group.Child("Update") != nil }) {
			lean["Update"] = map[string]any{"MaxParallel": json.Number("0")}
			job["Update"] = lean["Update"]
		}
	}
	want := WithDefaults(job)
	for _, deferred := range []string{"TaskGroups", "Tasks", ""} {
		for gained := true; gained; {
			gained = gain(reflect.TypeFor[api.Job](), lean, WithDefaults(lean), want, deferred)
		}
	}
	return lean
}

// gain adds to lean, a block of the type t, the fields in which have is not yet what is wanted. A block
// is added empty, and gets its fields in the next round.
func gain(t reflect.Type, lean, have, want Object, deferred string) (gained bool) {
	for key, wanted := range want {
		field, known := t.FieldByName(key)
		// Without its own minimum, a scaling policy would follow the group's count.
		always := key == "Min" && t == reflect.TypeFor[api.ScalingPolicy]() && lean[key] == nil
		if !known || key == deferred || wanted == nil || !always && same(key, have[key], wanted) {
			continue
		}
		block, isBlock := blockType(field.Type)
		switch items, isList := wanted.([]any); {
		case lean[key] == nil && !isBlock:
			lean[key], gained = wanted, true
		case lean[key] == nil && isList:
			lean[key], gained = emptyBlocks(len(items)), true
		case lean[key] == nil:
			lean[key], gained = map[string]any{}, true
		case isBlock && isList:
			own, filled := lean.Children(key), have.Children(key)
			for i, item := range want.Children(key)[:min(len(own), len(filled), len(want.Children(key)))] {
				gained = gain(block, own[i], filled[i], item, deferred) || gained
			}
		case isBlock:
			gained = gain(block, lean.Child(key), have.Child(key), want.Child(key), deferred) || gained
		}
	}
	return gained
}

// same takes a field that is zero for one that is unset, as a server does.
func same(key string, a, b any) bool {
	if isUnset(key, a) && isUnset(key, b) {
		return true
	}
	fieldsA, isObjectA := a.(map[string]any)
	fieldsB, isObjectB := b.(map[string]any)
	if !isObjectA || !isObjectB || slices.Contains(freeForm, key) {
		return reflect.DeepEqual(a, b)
	}
	return !slices.ContainsFunc(union(fieldsA, fieldsB), func(key string) bool { return !same(key, fieldsA[key], fieldsB[key]) })
}

// blockType returns the struct of a field that holds one block or a list of them.
func blockType(t reflect.Type) (reflect.Type, bool) {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	return t, t.Kind() == reflect.Struct
}

func emptyBlocks(count int) []any {
	blocks := make([]any, count)
	for i := range blocks {
		blocks[i] = map[string]any{}
	}
	return blocks
}

// WithoutImplied returns a stored job without what a server seems to have added: Connect's sidecars with
// their ports, and the constraints that follow from the job's needs. Only a plan can confirm that.
func WithoutImplied(stored Object) Object {
	job := stored.Clone()
	drop := func(from Object, field string, isImplied func(Object) bool) {
		if items, isList := from.Get(field).([]any); isList {
			from.Set(field, slices.DeleteFunc(items, func(item any) bool {
				block, _ := item.(map[string]any)
				return isImplied(block)
			}))
		}
	}
	isImpliedConstraint := func(constraint Object) bool {
		attribute := constraint.Text("LTarget")
		// People constrain the kernel far more often than a server does.
		return attribute != "${attr.kernel.name}" &&
			slices.ContainsFunc(impliedAttributes, func(prefix string) bool { return strings.HasPrefix(attribute, prefix) })
	}
	for _, group := range job.Children("TaskGroups") {
		drop(group, "Constraints", isImpliedConstraint)
		drop(group, "Tasks", func(task Object) bool { return strings.HasPrefix(task.Text("Kind"), "connect-proxy:") })
		for _, task := range group.Children("Tasks") {
			drop(task, "Constraints", isImpliedConstraint)
		}
		for _, network := range group.Children("Networks") {
			drop(network, "DynamicPorts", func(port Object) bool { return strings.HasPrefix(port.Text("Label"), "connect-proxy-") })
		}
	}
	return job
}
