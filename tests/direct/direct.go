// Package direct calls a Terraform resource in the test's own process, with no engine.
// Properties are the members of a YAML flow mapping, under Terraform's names.
package direct

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	ctyjson "github.com/hashicorp/go-cty/cty/json"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"
)

// Error joins the errors among diagnostics.
func Error(diagnostics diag.Diagnostics) (err error) {
	for _, d := range diagnostics {
		if d.Severity == diag.Error {
			err = errors.Join(err, errors.New(strings.TrimSpace(d.Summary+" "+d.Detail)))
		}
	}
	return err
}

func configOf(t testing.TB, r *schema.Resource, properties string) cty.Value {
	var values map[string]any
	require.NoError(t, yaml.Unmarshal([]byte("{"+properties+"}"), &values), properties)
	encoded, err := json.Marshal(values)
	require.NoError(t, err)
	config, err := ctyjson.Unmarshal(encoded, r.CoreConfigSchema().ImpliedType())
	require.NoError(t, err, properties)
	return config
}

// Plan returns the change from a state to properties. meta is the configured provider's.
func Plan(t testing.TB, r *schema.Resource, meta any, state *terraform.InstanceState, properties string) (*terraform.InstanceDiff, error) {
	state.RawConfig = configOf(t, r, properties)
	diff, err := r.SimpleDiff(t.Context(), state, terraform.NewResourceConfigShimmed(state.RawConfig, r.CoreConfigSchema()), meta)
	if err != nil {
		return nil, err
	}
	diff.RawConfig = state.RawConfig
	timeouts := r.Timeouts
	if timeouts == nil {
		timeouts = &schema.ResourceTimeout{}
	}
	return diff, timeouts.DiffEncode(diff)
}

// Refusal returns why a new resource fails its validation or its plan, or nil.
func Refusal(t testing.TB, r *schema.Resource, meta any, properties string) error {
	config := terraform.NewResourceConfigShimmed(configOf(t, r, properties), r.CoreConfigSchema())
	if err := Error(r.Validate(config)); err != nil {
		return err
	}
	_, err := Plan(t, r, meta, &terraform.InstanceState{}, properties)
	return err
}
