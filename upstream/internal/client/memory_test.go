package client

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyASuccessIsRemembered(t *testing.T) {
	var keyed Keyed[string, Once[int]]
	_, err := keyed.At("a").Get(func() (int, error) { return 1, errors.New("down") })
	require.Error(t, err)
	get := func(key string, found int) int {
		value, err := keyed.At(key).Get(func() (int, error) { return found, nil })
		require.NoError(t, err)
		return value
	}
	assert.Equal(t, []int{0, 0, 3}, []int{get("a", 0), get("a", 2), get("b", 3)})
}
