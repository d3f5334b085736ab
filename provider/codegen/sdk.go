package codegen

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/puluminomad/pulumi-nomad/upstream/spec"
)

// SDK is what a program must know of the published package: its names, its version and its types.
type SDK struct {
	// Repository is the URL of the project's home.
	Repository string

	version string
	names   publishedNames
	// inputs is keyed by the last part of a resource's token.
	inputs map[string]*spec.Type
}

type publishedNames struct {
	Nodejs, Python struct{ PackageName string }
	Go             struct{ ImportBasePath string }
	Csharp         struct{ RootNamespace string }
	Java           struct{ BasePackage string }
}

// packageSchema is the part of Pulumi's package schema that programs depend on.
type packageSchema struct {
	Repository string
	Language   publishedNames
	Resources  map[string]struct{ InputProperties map[string]schemaType }
	Types      map[string]struct{ Properties map[string]schemaType }
}

type schemaType struct {
	Type                        string
	Ref                         string `json:"$ref"`
	Items, AdditionalProperties *schemaType
}

// NewSDK reads the package's schema.
func NewSDK(schema []byte, version string) (*SDK, error) {
	var published packageSchema
	if err := json.Unmarshal(schema, &published); err != nil {
		return nil, err
	}
	s := &SDK{Repository: published.Repository, version: version, names: published.Language, inputs: map[string]*spec.Type{}}
	for token, resource := range published.Resources {
		s.inputs[typeName(token)] = published.object(typeName(token), resource.InputProperties)
	}
	return s, nil
}

// Released is false for a build from git, whose SDKs are in no registry.
func (s *SDK) Released() bool { return s.version != "" && !strings.Contains(s.version, "+") }

func typeName(token string) string { return token[strings.LastIndex(token, ":")+1:] }

// leading are the properties that say which object a resource is.
var leading = []string{"name", "volumeId", "path", "namespace", "description"}

func (p packageSchema) object(name string, properties map[string]schemaType) *spec.Type {
	block := &spec.Block{Name: name}
	for property, t := range properties {
		block.Fields = append(block.Fields, &spec.Field{Name: property, Type: *p.typeOf(t)})
	}
	rank := func(f *spec.Field) int {
		if i := slices.Index(leading, f.Name); i >= 0 {
			return i - len(leading)
		}
		// Values that take one line come before those that hold others.
		return int(max(f.Kind, spec.Bool))
	}
	slices.SortFunc(block.Fields, func(a, b *spec.Field) int { return cmp.Or(rank(a)-rank(b), strings.Compare(a.Name, b.Name)) })
	return &spec.Type{Kind: spec.Object, Block: block}
}

func (p packageSchema) typeOf(t schemaType) *spec.Type {
	token, isObject := strings.CutPrefix(t.Ref, "#/types/")
	switch {
	case isObject && typeName(token) == spec.Types().Job.Name:
		// The schema has lost the order of a job's fields.
		return &spec.Type{Kind: spec.Object, Block: spec.Types().Job}
	case isObject:
		return p.object(typeName(token), p.Types[token].Properties)
	case t.Items != nil:
		return &spec.Type{Kind: spec.List, Element: p.typeOf(*t.Items)}
	case t.AdditionalProperties != nil:
		return &spec.Type{Kind: spec.Map, Element: p.typeOf(*t.AdditionalProperties)}
	}
	return &spec.Type{Kind: map[string]spec.Kind{"integer": spec.Int, "number": spec.Number, "boolean": spec.Bool}[t.Type]}
}
