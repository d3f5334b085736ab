//go:build shared

package templates

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheFunctionsAgreeWithTheReference(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(os.Getenv("SHARED"), "nomad", "task-facts.json"))
	require.NoError(t, err)
	var reference struct{ TemplateFunctions []string }
	require.NoError(t, json.Unmarshal(text, &reference))
	require.ElementsMatch(t, reference.TemplateFunctions,
		slices.Concat(keyFunctions, catalogFunctions, vaultFunctions, nomadFunctions, helperFunctions))
}
