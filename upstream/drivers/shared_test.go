//go:build shared

package drivers

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheTablesAgreeWithTheReference(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(os.Getenv("SHARED"), "nomad", "task-facts.json"))
	require.NoError(t, err)
	var reference struct{ Drivers map[string]any }
	require.NoError(t, json.Unmarshal(text, &reference))

	tables := map[string]any{}
	for _, driver := range All() {
		tables[driver.Name] = inReferenceForm(driver.Keys)
	}
	assert.Equal(t, reference.Drivers, tables)
}

func inReferenceForm(keys []Key) map[string]any {
	form := map[string]any{}
	for _, key := range keys {
		switch {
		case key.Type == Block:
			form[key.Name] = inReferenceForm(key.Keys)
		case key.Type == BlockList:
			form[key.Name] = []any{inReferenceForm(key.Keys)}
		case key.Required:
			form[key.Name] = string(key.Type) + "!"
		default:
			form[key.Name] = string(key.Type)
		}
	}
	return form
}
