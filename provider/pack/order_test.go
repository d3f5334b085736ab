package pack

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheOrderOfTemplates(t *testing.T) {
	templates := []string{"shop/a", "shop/b", "shop/c", "shop/d"}
	o, err := newOrder(map[string][]string{"a": {"shop/b"}, "shop/b": {"c", "c"}}, templates, "shop/")
	require.NoError(t, err)
	require.Equal(t, order{"shop/a": {"shop/b", "shop/c"}, "shop/b": {"shop/c"}, "shop/c": nil, "shop/d": nil}, o)
	require.True(t, o.isAwaited("shop/c"))
	require.False(t, o.isAwaited("shop/a"))

	for want, given := range map[string]map[string][]string{
		`names "e", which is no job template of the pack. It has shop/a, shop/b`: {"e": {"a"}},
		`names "f"`:                      {"a": {"f"}},
		"cycle: shop/a waits for shop/a": {"a": {"a"}},
		"cycle: shop/b waits for shop/c waits for shop/b": {"a": {"b"}, "b": {"c"}, "c": {"b"}},
	} {
		_, err := newOrder(given, templates, "shop/")
		require.ErrorContains(t, err, want)
	}
}
