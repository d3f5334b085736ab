package server

import (
	"maps"
	"strings"

	"github.com/pulumi/pulumi-terraform-bridge/v3/unstable/propertyvalue"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// with returns a copy of properties in which one has a new value.
func with(properties resource.PropertyMap, name string, value resource.PropertyValue) resource.PropertyMap {
	changed := properties.Copy()
	changed[resource.PropertyKey(name)] = value
	return changed
}

// without returns a copy of properties that lacks some.
func without(properties resource.PropertyMap, names ...string) resource.PropertyMap {
	rest := maps.Clone(properties)
	for _, name := range names {
		delete(rest, resource.PropertyKey(name))
	}
	return rest
}

func isSecret(value resource.PropertyValue) bool {
	return value.IsSecret() || value.IsOutput() && value.OutputValue().Secret
}

// secretIf marks a value as secret, unless it is already.
func secretIf(secret bool, value resource.PropertyValue) resource.PropertyValue {
	if secret && !value.IsSecret() {
		return resource.MakeSecret(value)
	}
	return value
}

// revealed returns a copy of properties without secret marks.
func revealed(properties resource.PropertyMap) resource.PropertyMap {
	if !properties.ContainsSecrets() {
		return properties
	}
	return propertyvalue.RemoveSecrets(resource.NewProperty(properties)).ObjectValue()
}

// textOf returns a property that is a string, secret or not, and "" for any other.
func textOf(properties resource.PropertyMap, name string) string {
	text, _ := propertyvalue.RemoveSecrets(properties[resource.PropertyKey(name)]).V.(string)
	return text
}

// texts returns the strings among properties, at any depth.
func texts(properties resource.PropertyMap) (public, secret []string) {
	collect := func(into *[]string) func(resource.PropertyValue) resource.PropertyValue {
		return func(value resource.PropertyValue) resource.PropertyValue {
			if value.IsString() {
				*into = append(*into, value.StringValue())
			}
			return value
		}
	}
	inTheClear := propertyvalue.Transform(func(value resource.PropertyValue) resource.PropertyValue {
		if !isSecret(value) {
			return value
		}
		propertyvalue.Transform(collect(&secret), value)
		return resource.NewNullProperty()
	}, resource.NewProperty(properties))
	propertyvalue.Transform(collect(&public), inTheClear)
	return public, secret
}

// topLevelName returns the property that a path such as a.b[0] starts with.
func topLevelName(path string) string {
	if end := strings.IndexAny(path, ".["); end >= 0 {
		return path[:end]
	}
	return path
}
