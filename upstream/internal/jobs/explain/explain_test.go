package explain

import (
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
)

func decode(t *testing.T, text string) document.Object {
	o, err := document.Decode([]byte(text))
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
		before, after := document.Essence(decode(t, stored), document.Floating{}), document.Essence(decode(t, live), document.Floating{})
		var words []string
		for _, change := range document.Changes(before, after) {
			words = append(words, Drift(change))
		}
		require.Equal(t, want, words)
		require.Equal(t, want == nil, document.Digest(before) == document.Digest(after))
	}
}

func TestChanges(t *testing.T) {
	changes := document.Changes(decode(t, `{"TaskGroups": [{"Name": "a"}, {"Name": "web", "Count": 1, "Tasks": [
		{"Name": "main", "KillTimeout": 5000000000, "Env": {"Count": "1"}, "Config": {"Count": 1}, "Templates": [{"Data": "a"}]}]}]}`,
	), decode(t, `{"Spreads": [{"Weight": 5}], "TaskGroups": [{"Name": "new"}, {"Name": "web", "Count": 2, "Tasks": [
		{"Name": "main", "KillTimeout": 90000000000, "Config": {"Count": 2}, "Templates": [{"Data": "\n"}]}]}, {"Name": "a"}]}`))
	require.Equal(t, []string{
		`~ Spread`, `+ Spread.Weight: 5`, `+ group "new"`, `~ group "web" Count: 1 => 2`,
		`~ group "web" task "main" Config.Count: 1 => 2`, `- group "web" task "main" Env[Count]: "1"`,
		`~ group "web" task "main" KillTimeout: 5s => 1m30s`,
		`~ group "web" task "main" Template.Data: "a" => "\n"`,
		`~ order of groups: ["a","web"] => ["web","a"]`,
	}, texts(Changes(changes, nil, nil)))
	require.Equal(t, []string{
		`~ Spread`, `+ Spread.Weight`, `+ group "new"`, `~ group "web" Count: 1 => 2`, `~ group "web" task "main" Config.Count`,
		`- group "web" task "main" Env[Count]`, `~ group "web" task "main" KillTimeout`, `~ group "web" task "main" Template.Data`,
		`~ order of groups`,
	}, texts(Changes(changes, nil, FileSecrets(nil))))
}

func TestGroupsTellTheWholeRollout(t *testing.T) {
	plan := &api.JobPlanResponse{
		Annotations:    &api.PlanAnnotations{DesiredTGUpdates: map[string]*api.DesiredUpdates{"web": {Place: 3, DestructiveUpdate: 1, Ignore: 2}}},
		FailedTGAllocs: map[string]*api.AllocationMetric{"web": {CoalescedFailures: 1, DimensionExhausted: map[string]int{"cpu": 1}}},
	}
	full := GroupPlan{Group: "web", Placed: 3, Destructive: 3, Unplaceable: 2, Reason: "cpu is exhausted on 1 node"}
	require.Equal(t, []GroupPlan{full}, Groups(plan, "service", nil))
	require.Equal(t, `group "web": 2 placed, 1 replaced (destructive), 2 left as is`, Groups(plan, "system", nil)[0].String())
}
