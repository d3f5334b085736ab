package document

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLeanUndoesTheDefaults(t *testing.T) {
	const task = `"Name": "t", "Driver": "docker"`
	for name, job := range map[string]string{
		"nothing but names":        `{"ID": "a", "TaskGroups": [{"Name": "g", "Tasks": [{` + task + `}]}]}`,
		"the defaults of batch":    `{"ID": "a", "Type": "batch", "TaskGroups": [{"Name": "g", "RestartPolicy": {"Attempts": 2}}]}`,
		"zero, which is not unset": `{"ID": "a", "TaskGroups": [{"Name": "g", "Count": 0, "Meta": {"empty": ""}}]}`,
		"what a task inherits": `{"ID": "a", "TaskGroups": [{"Name": "g", "RestartPolicy": {"Attempts": 7}, "Tasks": [
			{` + task + `}, {"Name": "u", "RestartPolicy": {"Attempts": 2}}]}]}`,
		"a minimum that equals the count": `{"ID": "a", "TaskGroups": [{"Name": "g", "Count": 3, "Scaling": {"Min": 3, "Max": 5}}]}`,
		"an empty block":                  `{"ID": "a", "TaskGroups": [{"Name": "g", "Services": [{"Name": "s", "Connect": {"SidecarService": {}}}]}]}`,
		"no deployments":                  `{"ID": "a", "Update": {"MaxParallel": 0}, "TaskGroups": [{"Name": "g"}]}`,
	} {
		parsed, err := Decode([]byte(job))
		require.NoError(t, err)
		lean, err := json.Marshal(Lean(WithDefaults(parsed)))
		require.NoError(t, err)
		require.JSONEq(t, job, string(lean), name)
	}
}
