package spec

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMistakesHaveTheirPath(t *testing.T) {
	for text, want := range map[string]string{
		`[]`:                               "spec: must be an object",
		`{}`:                               "spec.id: is required",
		`{"id": ""}`:                       "spec.id: is required",
		`{"id": "j", "group": []}`:         `spec.group: no such field; did you mean "groups"?`,
		`{"id": "j", "zzz": 1}`:            "spec.zzz: no such field",
		`{"id": "j", "groups": {}}`:        "spec.groups: must be a list",
		`{"id": "j", "taskGroups": []}`:    `spec.taskGroups: no such field; did you mean "groups"?`,
		`{"id": "j", "groups": [{}]}`:      "spec.groups[0].name: is required",
		`{"id": "j", "groups": [null]}`:    "spec.groups[0]: must be an object",
		`{"id": "j", "priority": 1.5}`:     "spec.priority: must be a whole number",
		`{"id": "j", "allAtOnce": "yes"}`:  "spec.allAtOnce: must be true or false",
		`{"id": "j", "meta": {"a.b": []}}`: `spec.meta["a.b"]: must be a string`,
		`{"id": "j", "update": {"min_healthy_time": "5s"}}`:  `spec.update.min_healthy_time: no such field; did you mean "minHealthyTime"?`,
		`{"id": "j", "update": {"stagger": 5}}`:              `spec.update.stagger: must be a duration with its unit, such as "30s" or "1h30m"`,
		inTask(`"resources": {"memroy": 1}`):                 `spec.groups[0].tasks[0].resources.memroy: no such field; did you mean "memory"?`,
		inTask(`"lifecycle": {}`):                            "spec.groups[0].tasks[0].lifecycle.hook: is required",
		inGroup(`"volumes": [{"name": "a"}, {"name": "a"}]`): "spec.groups[0].volumes[1].name: is also the name of spec.groups[0].volumes[0]",
		"{": "spec is not JSON",
	} {
		_, err := Prepare(pool, text, noSecrets)
		require.EqualError(t, err, want)
	}
	_, err := Prepare(pool, inTask(`"config": `+strings.Repeat(`{"a": `, 200)+"1"+strings.Repeat("}", 200)), noSecrets)
	require.ErrorContains(t, err, "is nested more than 50 levels deep")
}

func TestUnknownsAreValidButDoNotHideMistakes(t *testing.T) {
	task := map[string]any{"name": Unknown{}, "env": Unknown{}, "drivr": Unknown{}, "config": map[string]any{"a": Unknown{}, "b": math.NaN()}}
	mistakes := Validate(map[string]any{"id": Unknown{}, "groups": []any{Unknown{}, map[string]any{"name": "g", "tasks": []any{task}}}})
	require.Len(t, mistakes, 2)
	require.EqualError(t, mistakes[0], `spec.groups[1].tasks[0].drivr: no such field; did you mean "driver"?`)
	require.ErrorContains(t, mistakes[1], "spec.groups[1].tasks[0].config.b: must be a string, a number")
}

func TestMistakesQuoteNoKeyOfASecret(t *testing.T) {
	_, err := Prepare(pool, `{"id": "j", "meta": {"hunter2": []}}`, secrets("meta"))
	require.EqualError(t, err, "spec.meta, within its secret value: must be a string")
}
