package codec_test

import (
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/codec"
)

// withoutSets makes values comparable, as a set holds a function.
func withoutSets(value any) any {
	switch value := value.(type) {
	case *schema.Set:
		return withoutSets(value.List())
	case []any:
		for i := range value {
			value[i] = withoutSets(value[i])
		}
	case map[string]any:
		for key := range value {
			value[key] = withoutSets(value[key])
		}
	}
	return value
}

func TestListsStoredApartEqualThoseInTheState(t *testing.T) {
	type listing struct {
		Prefix string   `tf:"prefix"`
		Given  []string `tf:"given"`
		Names  []string `tf:"names"`
		None   []model  `tf:"none"`
		List   []model  `tf:"list"`
		Set    []model  `tf:"set"`
	}
	results := func(kind schema.ValueType) *schema.Schema {
		return &schema.Schema{Type: kind, Computed: true, Elem: &schema.Resource{Schema: attributes}}
	}
	all := attr.Schema{
		"prefix": attr.String(""), "given": attr.StringList(""), "names": attr.StringList("", attr.Computed),
		"none": results(schema.TypeList), "list": results(schema.TypeList), "set": results(schema.TypeSet),
	}
	items := []model{{}, {}}
	for i := range 20 {
		items = append(items, model{labelled{map[string]string{"a.b": fmt.Sprint(i), "": ""}}, []string{"y", "x", "y"}, &limits{"", 1 << 40}, "gpu"})
	}
	result := listing{Prefix: "p", Given: []string{"g"}, Names: []string{"b", "", "b"}, List: items, Set: items}

	whole, rest, lists := (&schema.Resource{Schema: all}).Data(nil), (&schema.Resource{Schema: all}).Data(nil), map[string]any{}
	require.NoError(t, codec.Encode(whole, all, result))
	require.NoError(t, codec.EncodeApart(rest, all, result, lists))
	for _, name := range []string{"names", "none", "list", "set"} {
		require.Equal(t, withoutSets(whole.Get(name)), withoutSets(lists[name]), name)
		require.Empty(t, withoutSets(rest.Get(name)), name)
	}
	require.Equal(t, listing{Prefix: "p", Given: []string{"g"}}, codec.Decode[listing](rest))
}
