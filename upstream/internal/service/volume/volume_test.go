package volume

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSizesKeepTheirBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		bytes := random.Int64N(1<<random.IntN(23)+1) * []int64{1, 1000, 1 << 10, 1e6, 1 << 20, 1e9, 1<<30 - 1}[random.IntN(7)]
		require.NoError(t, checkSize(formatSize(bytes)))
		require.Equal(t, bytes, parseSize(formatSize(bytes)))
	}
	for size, shown := range map[string]string{"1.0 GiB": "1 GiB", "1.5GB": "1500 MB", "1073741825": "1073741825 B", "0": ""} {
		assert.Equal(t, shown, formatSize(parseSize(size)))
	}
	for _, size := range []string{"big", "-1GiB", "1 GiBs", "8PiB", "1e30"} {
		assert.Error(t, checkSize(size), size)
	}
}

func TestMountOptionsOfTheFirstSchemaBecomeABlock(t *testing.T) {
	block := []any{map[string]any{"fs_type": "ext4"}}
	for _, stored := range []any{map[string]any{"fs_type": "ext4"}, block} {
		state, err := legacyVolume().StateUpgraders[0].Upgrade(t.Context(), map[string]any{"mount_options": stored}, nil)
		require.NoError(t, err)
		assert.Equal(t, block, state["mount_options"])
	}
}

func TestARangeMustNotBeUpsideDown(t *testing.T) {
	require.ErrorContains(t, sizeRange{Min: "2GiB", Max: "1GiB"}.check(0), "less than capacityMin")
	require.NoError(t, sizeRange{Min: "1GiB", Max: "1024 MiB"}.check(1<<30))
	require.NoError(t, sizeRange{Min: "1GiB"}.check(1<<31))
}
