package client

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMerge(t *testing.T) {
	for name, c := range map[string]struct{ live, before, after, want string }{
		"an unknown field survives":  {`{"A":"x","New":{"K":1}}`, `{"A":"x"}`, `{"A":"y"}`, `{"A":"y","New":{"K":1}}`},
		"an undeclared one survives": {`{"A":"theirs","B":true}`, `{"A":"","B":false}`, `{"A":"","B":false}`, `{"A":"theirs","B":true}`},
		"a dropped one is cleared":   {`{"A":"x","B":[1]}`, `{"A":"x","B":[1]}`, `{"A":"","B":null}`, `{"A":"","B":null}`},
		"a declared one is put back": {`{"A":"drifted"}`, `{"A":"x"}`, `{"A":"x"}`, `{"A":"x"}`},
		"maps merge by key":          {`{"M":{"a":"1","b":"2","c":"3"}}`, `{"M":{"a":"1","b":"2"}}`, `{"M":{"a":"9"}}`, `{"M":{"a":"9","c":"3"}}`},
		"an empty list is declared":  {`{"L":["a"]}`, `{"L":null}`, `{"L":[]}`, `{"L":[]}`},
		"large numbers keep digits":  {`{"N":9007199254740993}`, `{}`, `{}`, `{"N":9007199254740993}`},
		"a new block is written":     {`{"B":null}`, `{"B":null}`, `{"B":{"A":"x"}}`, `{"B":{"A":"x"}}`},
		"a dropped block is cleared": {`{"B":{"A":"x"}}`, `{"B":{"A":"x"}}`, `{"B":null}`, `{"B":null}`},
	} {
		t.Run(name, func(t *testing.T) {
			merged, err := Merge(json.RawMessage(c.live), json.RawMessage(c.before), json.RawMessage(c.after))
			require.NoError(t, err)
			require.Equal(t, c.want, string(merged))
		})
	}
}

func TestMergePairsListMembersByLabel(t *testing.T) {
	merged, err := Merge(
		json.RawMessage(`[{"Name":"gone","New":1},{"Name":"kept","New":2,"A":"x"}]`),
		json.RawMessage(`[{"Name":"kept","A":"x"},{"Name":"gone"}]`),
		json.RawMessage(`[{"Name":"kept","A":""},{"Name":"added"}]`), "Name")
	require.NoError(t, err)
	require.JSONEq(t, `[{"Name":"kept","New":2,"A":""},{"Name":"added"}]`, string(merged))
}
