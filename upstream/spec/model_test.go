package spec

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"
)

// The walk is independent of the model's, and fails for any tagged field that the model lacks.
func TestEveryFieldOfTheAPIIsCovered(t *testing.T) {
	require.Empty(t, Types().Gaps)
	count := 0
	var walk func(source reflect.Type, b *Block)
	walk = func(source reflect.Type, b *Block) {
		for field := range source.Fields() {
			tag, tagged := field.Tag.Lookup("hcl")
			hclName, _, _ := strings.Cut(tag, ",")
			if !tagged || leftOut[strings.TrimPrefix(b.Name, typePrefix)+"."+hclName] != "" {
				continue
			}
			i := slices.IndexFunc(b.Fields, func(f *Field) bool { return f.apiName == field.Name })
			require.GreaterOrEqual(t, i, 0, "%s.%s has no field in %s", source.Name(), field.Name, b.Name)
			count++
			inner, typed := field.Type, &b.Fields[i].Type
			for slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map}, inner.Kind()) {
				inner = inner.Elem()
			}
			for typed.Element != nil {
				typed = typed.Element
			}
			if inner.Kind() == reflect.Struct {
				walk(inner, typed.Block)
			}
		}
	}
	walk(reflect.TypeFor[api.Job](), Types().Job)
	require.Greater(t, count, 400)
}

func TestANewFieldNeedsNoHandWork(t *testing.T) {
	type Teleport struct {
		Target string  `hcl:",label"`
		Speed  float64 `hcl:"top_speed,optional"`
	}
	m := newModel(reflect.TypeFor[struct {
		Policies []*Teleport `hcl:"teleport_policy,block"`
		Odd      chan int    `hcl:"odd,optional"`
		Internal string
	}]())
	policies := m.Job.Field("teleportPolicies")
	require.Equal(t, "JobSpecTeleport", policies.Element.Block.Name)
	require.True(t, policies.Element.Block.Field("name").Required)
	require.Equal(t, "The `top_speed` setting of the `teleport_policy` block.", policies.Element.Block.Field("topSpeed").Description)
	require.Equal(t, []string{"Job.Odd"}, m.Gaps)
}

func TestTablesNameRealFields(t *testing.T) {
	known := map[string]bool{}
	for name, b := range Types().byName {
		known[name] = true
		for _, f := range b.Fields {
			require.False(t, known[f.key], "%s twice", f.key)
			known[f.key] = true
		}
	}
	var named []string
	for _, table := range []any{descriptions, deprecations, parserDefaults, alsoAttributes, parserFields} {
		for _, key := range reflect.ValueOf(table).MapKeys() {
			named = append(named, key.String())
		}
	}
	for _, e := range enums {
		named = append(named, e.fields...)
	}
	require.Empty(t, slices.DeleteFunc(named, func(name string) bool { return known[name] }))
}
