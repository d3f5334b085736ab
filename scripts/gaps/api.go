package main

import (
	"encoding/json"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"
)

// property is a resource, an object type or one of their properties in a Pulumi schema.
type property struct {
	Ref                         string `json:"$ref"`
	Items                       *property
	Properties, InputProperties map[string]property
}

// coverage compares the types that Nomad takes with the inputs of a Pulumi schema.
type coverage struct {
	Resources, Types map[string]property
	// inputFor names the input for a "<type>.<field>" that is spelt differently, or is "" for a field
	// that needs none.
	inputFor map[string]string
}

func loadCoverage(schemaPath string) (coverage, error) {
	c := coverage{inputFor: exceptions()}
	text, err := os.ReadFile(schemaPath)
	if err == nil {
		err = json.Unmarshal(text, &c)
	}
	return c, err
}

// uncovered returns the sorted fields of bodies for which their resource has neither an input, nor an
// output, which marks a field that Nomad fills in.
func (c coverage) uncovered(bodies map[string][]any) (found []string) {
	for name, values := range bodies {
		for _, value := range values {
			for _, field := range c.lacking(reflect.TypeOf(value), c.resource(name)) {
				found = append(found, name+" lacks "+field)
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func (c coverage) resource(name string) property {
	return c.Resources["nomad:index/"+strings.ToLower(name[:1])+name[1:]+":"+name]
}

func (c coverage) lacking(body reflect.Type, object property) (found []string) {
	known := map[string]property{}
	for _, properties := range []map[string]property{object.Properties, object.InputProperties} {
		for name, p := range properties {
			known[plain(name)] = p
		}
	}
	for field := range body.Fields() {
		path := body.Name() + "." + field.Name
		name, excepted := c.inputFor[path]
		if !excepted {
			name = field.Name
		}
		if name == "" || field.Anonymous || !field.IsExported() || bookkeeping.MatchString(name) {
			continue
		}
		input, covered := known[plain(name)]
		if input.Items != nil {
			input = *input.Items
		}
		nested, isObject := c.Types[strings.TrimPrefix(input.Ref, "#/types/")]
		if inner := structIn(field.Type); !covered {
			found = append(found, path)
		} else if isObject && inner != nil {
			found = append(found, c.lacking(inner, nested)...)
		}
	}
	return found
}

// bookkeeping matches the fields that Nomad keeps on objects of any kind.
var bookkeeping = regexp.MustCompile(`^((Create|Modify)(Index|Time)|Hash)$`)

// plain evens out letter case and plurals, as Pulumi names a list in the plural.
func plain(name string) string {
	return strings.TrimSuffix(strings.ToLower(name), "s")
}

func structIn(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || t == reflect.TypeFor[time.Time]() {
		return nil
	}
	return t
}
