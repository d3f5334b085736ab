package document

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func decode(t *testing.T, text string) Object {
	o, err := Decode([]byte(text))
	require.NoError(t, err)
	return o
}

func TestWhatCountsAsDrift(t *testing.T) {
	stored := `{"Version": 1, "TaskGroups": [{"Name": "g", "Count": 2, "Scaling": {"ID": "a", "Max": 3},
		"Tasks": [{"Name": "t", "Env": {"A": "1"}}]}]}`
	for live, want := range map[string][]string{
		`{"Version": 7, "FromNomad9": {"Off": false}, "TaskGroups": [{"Name": "g", "Count": 2, "Scaling": {"ID": "b", "Max": 3},
			"Tasks": [{"Name": "t", "Env": {"A": "1"}, "Meta": {}}]}]}`: nil,
		`{"FromNomad9": {"On": true}, "TaskGroups": [{"Name": "g", "Count": 0, "Scaling": {"Max": 3},
			"Tasks": [{"Name": "t", "Env": {"A": "1", "B": ""}}, {"Name": "u"}]}]}`: {
			"FromNomad9.On", `group "g" Count 2 => 0`, `group "g" task "t" Env.B`, `group "g" task "u" added`,
		},
		`{"Stop": true, "TaskGroups": [{"Name": "h"}]}`: {"stopped", `group "g" removed`, `group "h" added`},
	} {
		before, after := Essence(decode(t, stored), Floating{}), Essence(decode(t, live), Floating{})
		require.Equal(t, want, Changes(before, after))
		require.Equal(t, want == nil, Digest(before) == Digest(after))
	}
}

func TestCarryKeepsTheSpellingOfHandWrittenJSON(t *testing.T) {
	job := decode(t, `{"taskGroups": [{"name": "g", "count": 1, "tasks": [{"name": "t"}, {"name": "new"}]}, {"name": "new", "count": 1}]}`)
	live := decode(t, `{"TaskGroups": [{"Name": "g", "Count": 5, "Tasks": [{"Name": "t", "Resources": {"CPU": 7, "MemoryMB": 8, "DiskMB": 9}}]}]}`)
	Floating{AllCounts: true, Resources: true}.Carry(job, live)
	require.Equal(t, decode(t, `{"taskGroups": [{"name": "g", "count": 5, "tasks": [
		{"name": "t", "Resources": {"CPU": 7, "MemoryMB": 8}}, {"name": "new"}]}, {"name": "new", "count": 1}]}`), Declared(job))
}
