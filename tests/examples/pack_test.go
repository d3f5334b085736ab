package examples

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPack(t *testing.T) {
	t.Parallel()
	s := open(t, "pack")
	s.Up()
	requireServed(t, "pack-front", "Hello from a pack")
	requireServed(t, "pack-status", "version 1.0.0")
	require.Contains(t, s.Outputs()["message"], "the address of site")

	s.Up("--config", "statusPage=false")
	require.Equal(t, map[string]any{"site/templates/front.nomad.tpl": "pack-front"}, s.Outputs()["jobs"])
	requireServed(t, "pack-status")
	s.Destroy()
	requireServed(t, "pack-front")
}
