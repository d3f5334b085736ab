package acl

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/direct"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
	"github.com/puluminomad/pulumi-nomad/upstream"
)

// provider calls the Terraform provider in this process, which makes the same requests as under
// Pulumi and costs no run of the CLI. Properties are YAML, under Terraform's names.
type provider struct {
	t *testing.T
	*schema.Provider
}

func withToken(t *testing.T, c *harness.Cluster, token string) provider {
	p := provider{t, upstream.Provider()}
	ignored := map[string]any{}
	for _, name := range []string{"TOKEN", "REGION", "NAMESPACE", "HTTP_AUTH", "CACERT", "CAPATH", "CLIENT_CERT", "CLIENT_KEY"} {
		ignored["NOMAD_"+name] = true
	}
	settings := map[string]any{"address": c.Address, "secret_id": token, "ignore_env_vars": ignored}
	require.NoError(t, direct.Error(p.Configure(t.Context(), terraform.NewResourceConfigRaw(settings))))
	return p
}

func (p provider) apply(kind string, state *terraform.InstanceState, properties string) (*terraform.InstanceState, error) {
	r := p.ResourcesMap["nomad_"+kind]
	diff, err := direct.Plan(p.t, r, p.Meta(), state, properties)
	if err != nil {
		return nil, err
	}
	state, diagnostics := r.Apply(p.t.Context(), state, diff, p.Meta())
	return state, direct.Error(diagnostics)
}

func (p provider) create(kind, properties string) (*terraform.InstanceState, error) {
	return p.apply(kind, &terraform.InstanceState{}, properties)
}

func (p provider) refresh(kind string, state *terraform.InstanceState) *terraform.InstanceState {
	state, diagnostics := p.ResourcesMap["nomad_"+kind].RefreshWithoutUpgrade(p.t.Context(), state, p.Meta())
	require.NoError(p.t, direct.Error(diagnostics))
	require.NotNil(p.t, state, "the object is not found")
	return state
}

func (p provider) importID(kind, id string) {
	states, err := p.ImportState(p.t.Context(), &terraform.InstanceInfo{Type: "nomad_" + kind}, id)
	require.NoError(p.t, err)
	p.refresh(kind, states[0])
}

func (p provider) destroy(kind string, state *terraform.InstanceState) error {
	_, diagnostics := p.ResourcesMap["nomad_"+kind].Apply(p.t.Context(), state, &terraform.InstanceDiff{Destroy: true}, p.Meta())
	return direct.Error(diagnostics)
}

// query returns a data source's results, flattened to keys such as "jobs.0.id".
func (p provider) query(kind, arguments string) (map[string]string, error) {
	r := p.DataSourcesMap["nomad_"+kind]
	diff, err := direct.Plan(p.t, r, p.Meta(), &terraform.InstanceState{}, arguments)
	require.NoError(p.t, err)
	state, diagnostics := r.ReadDataApply(p.t.Context(), diff, p.Meta())
	if err := direct.Error(diagnostics); err != nil {
		return nil, err
	}
	return state.Attributes, nil
}
