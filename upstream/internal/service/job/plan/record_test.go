package plan

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// Stacks hold records in this form, so it must stay readable.
func TestRecordKeepsItsStoredForm(t *testing.T) {
	const stored = "f=F&g=a%26b&g=c&i=42&j=J&o=ptnrRcisumg&r=7&s=S&t=T"
	r := Record{
		Index: 42, Stored: "J", Source: "S", Files: "F", Autoscaled: []string{"a&b", "c"}, Run: "7", Tags: []string{"T"},
		Pending: true, Template: true, NamespaceGiven: true, RegionGiven: true, RegionNamed: true,
		Unconfirmed: true, Imported: true, Succeeded: true, Unproven: true, Multiregion: true, GivenUp: true,
	}
	require.Equal(t, stored, r.Encode())
	require.Equal(t, r, DecodeRecord(stored+"&l=from-an-earlier-version&z=from-a-later-version"))
	require.Equal(t, Record{Index: 1, Pending: true, RegionNamed: true}, DecodeRecord("i=1&o=pR"))
	require.Equal(t, Record{}, DecodeRecord("%"))
}
