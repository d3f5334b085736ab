package job

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// Stacks hold records in this form, so it must stay readable.
func TestRecordKeepsItsStoredForm(t *testing.T) {
	const stored = "f=F&g=a%26b&g=c&i=42&j=J&l=L&o=ptnrR&r=7&s=S"
	r := record{
		Index: 42, Stored: "J", Source: "S", Files: "F", Autoscaled: []string{"a&b", "c"}, Run: "7", Left: "L",
		Pending: true, Template: true, NamespaceGiven: true, RegionGiven: true, RegionNamed: true,
	}
	require.Equal(t, stored, r.encode())
	require.Equal(t, r, decodeRecord(stored+"&z=from-a-later-version"))
	require.Equal(t, record{}, decodeRecord("%"))
}
