package pack

import (
	"encoding/json"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"
)

type object = map[string]any

func read(given object) (*inputs, error) { return readInputs(resource.NewPropertyMapFromMap(given)) }

func secret(value any) resource.PropertyValue {
	return resource.MakeSecret(resource.NewPropertyValue(value))
}

func TestSecretAndUnknownVariablesAreToldApart(t *testing.T) {
	in, err := read(object{"path": "p", "vars": object{
		"plain": []any{}, "deep": object{"a": []any{secret("x")}}, "later": []any{unknown()}, "both": secret(unknown()),
	}})
	require.NoError(t, err)
	require.Equal(t, map[string]json.RawMessage{"plain": []byte(`[]`), "deep": []byte(`{"a":["x"]}`)}, in.request.Vars)
	require.Equal(t, []string{"deep"}, in.request.Secret)
	require.Equal(t, []string{"both", "later"}, in.request.Unknown)
	require.True(t, in.secret)

	in, err = read(object{"path": "p", "vars": secret(object{"a": 1})})
	require.NoError(t, err)
	require.Equal(t, []string{"a"}, in.request.Secret)

	in, err = read(object{"source": secret("https://u:token@host/repo"), "vars": unknown()})
	require.NoError(t, err)
	require.True(t, in.request.AllUnknown)
	require.False(t, in.secret || in.packUnknown)

	in, err = read(object{"source": "host.com/repo", "ref": unknown()})
	require.NoError(t, err)
	require.True(t, in.packUnknown)
}

func TestEverySecretThatCanReachTheTextMakesItSecret(t *testing.T) {
	for _, given := range []object{
		{"path": secret("p")},
		{"path": "p", "deploymentName": secret("blue")},
		{"path": "p", "varFiles": []any{secret("a.hcl")}},
		{"source": secret("host.com/repo")},
		{"source": "host.com/repo", "ref": secret("v1")},
	} {
		in, err := read(given)
		require.NoError(t, err)
		require.True(t, in.secret, given)
		require.Equal(t, given["source"] != nil, in.secretRef, given)
	}
}

func TestBadInputsAreNamed(t *testing.T) {
	for want, given := range map[string]object{
		"set `path` to the pack's folder":    {},
		"not both":                           {"path": "p", "source": "s"},
		"`ref` belongs to a `source`":        {"path": "p", "ref": "v1"},
		"`syntax` is \"v3\"":                 {"path": "p", "syntax": "v3"},
		"`varFiles` must be a list of paths": {"path": "p", "varFiles": "a.hcl"},
		"`vars` must be a map":               {"path": "p", "vars": "a=1"},
		`variable "a" must be made of`:       {"path": "p", "vars": object{"a": &resource.Asset{Text: "x"}}},
	} {
		_, err := read(given)
		require.ErrorContains(t, err, want)
	}
}
