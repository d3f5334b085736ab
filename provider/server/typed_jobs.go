package server

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/pulumi/pulumi-terraform-bridge/v3/unstable/propertyvalue"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/puluminomad/pulumi-nomad/upstream/spec"
)

// specProperty is an object to the engine, and a JSON string to the layers below.
const specProperty = "spec"

// serveTypedJobs carries a job's spec through the bridge, whose schema has no free-form values.
func serveTypedJobs(ctx context.Context, c call, next handler) (result, error) {
	if !c.HasJobSpec {
		return next(ctx, c)
	}
	given, packed := c.inputs[specProperty], c
	// specs holds each one by its JSON. Where two differ only in their marks, the inputs' counts.
	specs := map[string]resource.PropertyValue{}
	for _, properties := range []*resource.PropertyMap{&packed.oldInputs, &packed.state, &packed.inputs} {
		if value := (*properties)[specProperty]; isSet(value) {
			*properties = with(*properties, specProperty, packSpec(value))
			specs[textOf(*properties, specProperty)] = value
		}
	}
	if c.method == check && isSet(given) {
		// The bridge checks inputs against the Pulumi schema, where only an unknown passes for an object.
		packed.inputs, specs[""] = with(packed.inputs, specProperty, unknownText()), given
	}
	// The engine has already put the old values at the ignored paths into a spec.
	packed.ignoreChanges = slices.DeleteFunc(slices.Clone(c.ignoreChanges), func(path string) bool {
		return topLevelName(path) == specProperty
	})

	r, err := next(ctx, packed)
	r.inputs, r.state = unpackSpec(r.inputs, specs), unpackSpec(r.state, specs)
	if isSet(r.state[specProperty]) && !isSet(r.state["jobspec"]) {
		// The SDKs declare this output as always there.
		r.state["jobspec"] = resource.NewProperty("")
	}
	if c.method == check && isSet(given) {
		r.failures = append(r.failures, checkSpec(given)...)
	}
	if r.diff != nil && isSet(given) {
		refineDiff(r.diff, c.state[specProperty], given)
		foreseeReplacement(r.diff, c.id, c.state, given)
	}
	return r, err
}

func unknownText() resource.PropertyValue { return resource.MakeComputed(resource.NewProperty("")) }

// packSpec returns the JSON of a spec, which is unknown or secret if any part of the spec is.
func packSpec(value resource.PropertyValue) resource.PropertyValue {
	packed := unknownText()
	if !value.ContainsUnknowns() {
		// What JSON cannot hold has failed the check.
		text, _ := json.Marshal(plainSpec(value))
		packed = resource.NewProperty(string(text))
	}
	return secretIf(value.ContainsSecrets(), packed)
}

func unpackSpec(properties resource.PropertyMap, specs map[string]resource.PropertyValue) resource.PropertyMap {
	if !isSet(properties[specProperty]) {
		return properties
	}
	if value, ok := specs[textOf(properties, specProperty)]; ok {
		return with(properties, specProperty, value)
	}
	// Nomad never supplies a spec, so this is the bridge's way to say that there is none.
	return without(properties, specProperty)
}

// plainSpec returns a value in the types of package spec, without secret marks and unset keys.
func plainSpec(value resource.PropertyValue) any {
	return propertyvalue.Transform(func(part resource.PropertyValue) resource.PropertyValue {
		if part.IsObject() {
			for key, entry := range part.ObjectValue() {
				if entry.IsNull() {
					delete(part.ObjectValue(), key)
				}
			}
		}
		return part
	}, propertyvalue.RemoveSecrets(value)).MapRepl(nil, func(part resource.PropertyValue) (any, bool) {
		return spec.Unknown{}, part.IsComputed()
	})
}

func checkSpec(given resource.PropertyValue) []*rpc.CheckFailure {
	var failures []*rpc.CheckFailure
	secrecy := spec.Secrecy(func(path ...string) bool { return secretAt(given, path) })
	for _, mistake := range spec.Validate(plainSpec(given)) {
		failures = append(failures, &rpc.CheckFailure{Reason: secrecy.Describe(mistake)})
	}
	return failures
}
