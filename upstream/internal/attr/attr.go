// Package attr builds Terraform schemas, a line an attribute. An attribute is optional unless an
// option says otherwise.
package attr

import (
	"maps"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// Schema maps Terraform names to attributes.
type Schema = map[string]*schema.Schema

func build(kind schema.ValueType, element any, description string, options []Option) *schema.Schema {
	s := &schema.Schema{Type: kind, Elem: element, Description: description, Optional: true}
	for _, option := range options {
		option(s)
	}
	return s
}

func of(kind schema.ValueType) *schema.Schema { return &schema.Schema{Type: kind} }

// String is a string.
func String(description string, options ...Option) *schema.Schema {
	return build(schema.TypeString, nil, description, options)
}

// Bool is a boolean.
func Bool(description string, options ...Option) *schema.Schema {
	return build(schema.TypeBool, nil, description, options)
}

// Int is an integer.
func Int(description string, options ...Option) *schema.Schema {
	return build(schema.TypeInt, nil, description, options)
}

// StringList is an ordered list of strings.
func StringList(description string, options ...Option) *schema.Schema {
	return build(schema.TypeList, of(schema.TypeString), description, options)
}

// IntList is an ordered list of integers.
func IntList(description string, options ...Option) *schema.Schema {
	return build(schema.TypeList, of(schema.TypeInt), description, options)
}

// StringSet is a list of strings whose order means nothing.
func StringSet(description string, options ...Option) *schema.Schema {
	return build(schema.TypeSet, of(schema.TypeString), description, options)
}

// StringMap maps strings to strings.
func StringMap(description string, options ...Option) *schema.Schema {
	s := build(schema.TypeMap, of(schema.TypeString), description, options)
	if s.Optional || s.Required {
		refuseCountKey(s)
	}
	return s
}

// BoolMap maps strings to booleans.
func BoolMap(description string, options ...Option) *schema.Schema {
	return build(schema.TypeMap, of(schema.TypeBool), description, options)
}

// StringMapList is a list of maps of strings.
func StringMapList(description string, options ...Option) *schema.Schema {
	return build(schema.TypeList, &schema.Schema{Type: schema.TypeMap, Elem: of(schema.TypeString)}, description, options)
}

// Block is at most one nested object. Pulumi shows it as an object, not as a list.
func Block(description string, fields Schema, options ...Option) *schema.Schema {
	s := Blocks(description, fields, options...)
	s.MaxItems = 1
	return s
}

// Blocks is an ordered list of nested objects.
func Blocks(description string, fields Schema, options ...Option) *schema.Schema {
	return build(schema.TypeList, &schema.Resource{Schema: fields}, description, options)
}

// BlockSet is a list of nested objects whose order means nothing.
func BlockSet(description string, fields Schema, options ...Option) *schema.Schema {
	return build(schema.TypeSet, &schema.Resource{Schema: fields}, description, options)
}

// Join merges schemas; a later attribute replaces an earlier one of the same name.
func Join(schemas ...Schema) Schema {
	joined := Schema{}
	for _, s := range schemas {
		maps.Copy(joined, s)
	}
	return joined
}

// Results copies a schema with every attribute computed, at any depth, as a data source returns it.
// Single blocks become lists, since Terraform allows no limit on a computed one.
func Results(source Schema) Schema {
	results := make(Schema, len(source))
	for name, s := range source {
		result := &schema.Schema{
			Type: s.Type, Elem: s.Elem, Description: s.Description, Sensitive: s.Sensitive, Computed: true,
		}
		if nested, ok := s.Elem.(*schema.Resource); ok {
			result.Elem = &schema.Resource{Schema: Results(nested.Schema)}
		}
		results[name] = result
	}
	return results
}
