// Package schemadiff compares two Pulumi package schemas, to find what would break a program
// written against the older one and what the newer one adds.
package schemadiff

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
)

// Schema is the part of a Pulumi package schema that programs and stored state depend on.
type Schema struct {
	Name   string
	Config struct {
		Variables map[string]Property
		Required  []string `json:"defaults"`
	}
	Provider  Resource
	Resources map[string]Resource
	Functions map[string]Function
	Types     map[string]Object
}

// Object is a set of properties, or an enum.
type Object struct {
	Properties map[string]Property
	Required   []string
	Enum       []struct{ Value any }
}

// Resource has inputs, and outputs in its embedded Object.
type Resource struct {
	Object
	InputProperties map[string]Property
	RequiredInputs  []string
}

func (r Resource) inputs() Object {
	return Object{Properties: r.InputProperties, Required: r.RequiredInputs}
}

// Function has arguments and a result.
type Function struct {
	Inputs, Outputs Object
}

// Property is a typed field of an object.
type Property struct {
	Type                 string
	Ref                  string `json:"$ref"`
	Items                *Property
	AdditionalProperties *Property
	OneOf                []Property
	Secret               bool
}

const typeRefPrefix = "#/types/"

// typeName spells a type in full, so that two types are the same when their names are.
func (p Property) typeName() string {
	switch {
	case p.Ref != "":
		return strings.TrimPrefix(p.Ref, typeRefPrefix)
	case len(p.OneOf) > 0:
		var names []string
		for _, choice := range p.OneOf {
			names = append(names, choice.typeName())
		}
		return strings.Join(names, " or ")
	case p.Items != nil:
		return "list of " + p.Items.typeName()
	case p.AdditionalProperties != nil:
		return "map of " + p.AdditionalProperties.typeName()
	case p.Type == "object":
		return "map of string"
	}
	return p.Type
}

// reachable adds to found the tokens of the types that the properties use, at any depth.
func (s *Schema) reachable(properties map[string]Property, found map[string]bool) {
	var visit func(p *Property)
	visit = func(p *Property) {
		if p == nil {
			return
		}
		if token, local := strings.CutPrefix(p.Ref, typeRefPrefix); local && !found[token] {
			found[token] = true
			s.reachable(s.Types[token].Properties, found)
		}
		visit(p.Items)
		visit(p.AdditionalProperties)
		for _, choice := range p.OneOf {
			visit(&choice)
		}
	}
	for _, p := range properties {
		visit(&p)
	}
}

// Parse reads the text of a schema.json.
func Parse(text []byte) (*Schema, error) {
	var s Schema
	if err := json.Unmarshal(text, &s); err != nil {
		return nil, fmt.Errorf("not a Pulumi schema: %w", err)
	}
	if s.Name == "" || len(s.Resources)+len(s.Functions) == 0 {
		return nil, errors.New("not a Pulumi schema: it needs a name, and resources or functions")
	}
	return &s, nil
}

// Load reads a schema.json.
func Load(path string) (*Schema, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	s, err := Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}
