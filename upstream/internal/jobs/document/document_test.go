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

func TestCarryKeepsTheSpellingOfHandWrittenJSON(t *testing.T) {
	job := decode(t, `{"taskGroups": [{"name": "g", "count": 1, "tasks": [{"name": "t"}, {"name": "new"}]}, {"name": "new", "count": 1}]}`)
	live := decode(t, `{"TaskGroups": [{"Name": "g", "Count": 5, "Tasks": [{"Name": "t", "Resources": {"CPU": 7, "MemoryMB": 8, "DiskMB": 9}}]}]}`)
	Floating{AllCounts: true, Resources: true}.Carry(job, live)
	require.Equal(t, decode(t, `{"taskGroups": [{"name": "g", "count": 5, "tasks": [
		{"name": "t", "Resources": {"CPU": 7, "MemoryMB": 8}}, {"name": "new"}]}, {"name": "new", "count": 1}]}`), Declared(job))
}

func TestCarryTakesIgnoredPaths(t *testing.T) {
	job := decode(t, `{"TaskGroups": [{"Name": "b", "Count": 1}, {"Name": "a", "Count": 1, "Meta": {"x": "1", "y": "1"}}, {"Name": "new", "Count": 1}]}`)
	live := decode(t, `{"Meta": {"by": "ci"}, "TaskGroups": [{"Name": "a", "Count": 2, "Meta": {"y": "2"}}, {"Name": "b", "Count": 3}]}`)
	Floating{Paths: [][]string{{"TaskGroups", "*", "Count"}, {"TaskGroups", "1", "Meta", "x"}, {"Meta", "by"}}}.Carry(job, live)
	require.Equal(t, decode(t, `{"Meta": {"by": "ci"}, "TaskGroups": [
		{"Name": "b", "Count": 3}, {"Name": "a", "Count": 2, "Meta": {"y": "1"}}, {"Name": "new", "Count": 1}]}`), job)
}

// Stacks hold this digest, so a job that they have applied must keep giving it.
func TestTheDigestOfAnEssenceStays(t *testing.T) {
	stored := decode(t, `{"Version": 3, "Priority": 50, "Stop": false, "TaskGroups": [{"Name": "g", "Meta": {"a": ""}, "Tasks": null}]}`)
	require.Equal(t, Digest(decode(t, `{"Priority": 50, "TaskGroups": [{"Meta": {"a": ""}, "Name": "g"}]}`)), Digest(Essence(stored, Floating{})))
}
