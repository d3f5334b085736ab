package codegen

import (
	"maps"
	"slices"

	"github.com/puluminomad/pulumi-nomad/upstream/spec"
)

// node is a value with its type, and with its parts in the order to write them.
type node struct {
	key   string
	value any
	// t is nil within a free-form value.
	t     *spec.Type
	parts []node
}

func newNode(key string, value any, t *spec.Type) node {
	n := node{key: key, value: value, t: t}
	var element *spec.Type
	if t != nil {
		element = t.Element
	}
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			n.parts = append(n.parts, newNode("", item, element))
		}
	case map[string]any:
		if n.is(spec.Object) {
			for _, f := range t.Block.InReadingOrder() {
				if item, set := value[f.Name]; set {
					n.parts = append(n.parts, newNode(f.Name, item, &f.Type))
				}
			}
			break
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			n.parts = append(n.parts, newNode(key, value[key], element))
		}
	}
	return n
}

func (n node) is(kind spec.Kind) bool { return n.t != nil && n.t.Kind == kind }

func (n node) isList() bool { _, ok := n.value.([]any); return ok }

func (n node) isMap() bool { _, ok := n.value.(map[string]any); return ok }

// each writes the parts.
func (n node) each(write func(part node) string) []string { return mapped(n.parts, write) }
