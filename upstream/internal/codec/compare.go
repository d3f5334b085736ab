package codec

import (
	"reflect"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// Differences returns the sorted names of the inputs in which live is not what want asks for.
func Differences(attributes map[string]*schema.Schema, want, live any) []string {
	return differences(attributes, Values(attributes, want), Values(attributes, live))
}

func differences(attributes map[string]*schema.Schema, want, live map[string]any) []string {
	var names []string
	for name, s := range attributes {
		isOutput := s.Computed && (!s.Optional || isEmpty(want[name]))
		if !isOutput && !same(s, want[name], live[name]) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func same(s *schema.Schema, want, live any) bool {
	if isEmpty(want) && isEmpty(live) || equivalent(s, want, live) || equivalent(s, live, want) {
		return true
	}
	sameElement := reflect.DeepEqual
	if nested, ok := nestedSchema(s); ok {
		sameElement = func(a, b any) bool {
			return len(differences(nested, a.(map[string]any), b.(map[string]any))) == 0
		}
	}
	wanted, found := elements(want), elements(live)
	switch s.Type {
	case schema.TypeList:
		return slices.EqualFunc(wanted, found, sameElement)
	case schema.TypeSet:
		return includes(found, wanted, sameElement) &&
			includes(wanted, found, func(a, b any) bool { return sameElement(b, a) })
	default:
		return reflect.DeepEqual(want, live)
	}
}

func includes(whole, part []any, same func(ofPart, ofWhole any) bool) bool {
	for _, member := range part {
		if !slices.ContainsFunc(whole, func(other any) bool { return same(member, other) }) {
			return false
		}
	}
	return true
}

func isEmpty(value any) bool {
	v := reflect.ValueOf(value)
	return value == nil || v.IsZero() || (v.Kind() == reflect.Slice || v.Kind() == reflect.Map) && v.Len() == 0
}

// KeepEmptyBlock returns the live block, or the known one when both say nothing, since Nomad does
// not tell an empty block from none.
func KeepEmptyBlock[B any](live, known *B) *B {
	saysNothing := func(block *B) bool { return block == nil || reflect.ValueOf(*block).IsZero() }
	if saysNothing(live) && saysNothing(known) {
		return known
	}
	return live
}
