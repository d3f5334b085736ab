package server

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/puluminomad/pulumi-nomad/upstream/spec"
)

// specOf returns the spec among properties, or nil when it is unset.
func specOf(properties *structpb.Struct) *structpb.Value {
	if value := properties.GetFields()[specProperty]; isSet(value) {
		return value
	}
	return nil
}

func isSet(value *structpb.Value) bool {
	_, isNull := unmarked(value).GetKind().(*structpb.Value_NullValue)
	return value != nil && !isNull
}

// unmarked takes off a value's own secret mark, and leaves those within.
func unmarked(value *structpb.Value) *structpb.Value {
	for isSecret(value) {
		value = children(value)[0]
	}
	return value
}

func withSpec(properties *structpb.Struct, value *structpb.Value) *structpb.Struct {
	fields := map[string]*structpb.Value{}
	maps.Copy(fields, properties.GetFields())
	fields[specProperty] = value
	return &structpb.Struct{Fields: fields}
}

// packSpec returns the JSON of a spec, which is unknown or secret if any part of the spec is.
func packSpec(value *structpb.Value) *structpb.Value {
	packed := unknownString()
	if !holdsUnknown(value) {
		// What JSON cannot hold has failed the check.
		text, _ := json.Marshal(plainValue(value))
		packed = structpb.NewStringValue(string(text))
	}
	if holdsSecret(value) {
		return makeSecret(packed)
	}
	return packed
}

func unknownString() *structpb.Value { return structpb.NewStringValue(plugin.UnknownStringValue) }

func isUnknown(value *structpb.Value) bool {
	switch value.GetStringValue() {
	case plugin.UnknownBoolValue, plugin.UnknownNumberValue, plugin.UnknownStringValue, plugin.UnknownArrayValue,
		plugin.UnknownAssetValue, plugin.UnknownArchiveValue, plugin.UnknownObjectValue:
		return true
	}
	return false
}

func holdsUnknown(value *structpb.Value) bool {
	return isUnknown(value) || slices.ContainsFunc(children(value), holdsUnknown)
}

// foreign is an asset, an archive or a resource, none of which a spec can hold.
type foreign struct{}

// plainValue returns a value in the types of package spec, without secret marks and unset keys.
func plainValue(value *structpb.Value) any {
	switch value = unmarked(value); {
	case isUnknown(value):
		return spec.Unknown{}
	case value.GetStructValue().GetFields()[resource.SigKey] != nil:
		return foreign{}
	case value.GetStructValue() != nil:
		object := map[string]any{}
		for key, item := range value.GetStructValue().GetFields() {
			if isSet(item) {
				object[key] = plainValue(item)
			}
		}
		return object
	case value.GetListValue() != nil:
		list := []any{}
		for _, item := range value.GetListValue().GetValues() {
			list = append(list, plainValue(item))
		}
		return list
	}
	if number, ok := value.GetKind().(*structpb.Value_NumberValue); ok {
		return number.NumberValue // AsInterface would turn NaN into a string
	}
	return value.AsInterface()
}
