package sdk

import (
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
	"github.com/puluminomad/pulumi-nomad/tests/program"
)

func TestPulumisPublishedPythonSDKDrivesThePlugin(t *testing.T) {
	t.Parallel()
	cluster, name := harness.Nomad(t), harness.Name("published")
	s := program.Open(t, cluster, "testdata/published-python", "PYTHONPATH="+program.Built(t, "sdk-published"))
	s.PutBinOnPath() // That SDK asks for the plugin of its own version.

	s.Up("--config", "name="+name)
	outputs := s.Outputs()
	accessor := outputs["accessor"].(string)
	require.Equal(t, map[string]any{
		"sdk": "2.6.1", "accessor": accessor, "deployment": "successful", "driver": "raw_exec",
		"jobType": "service", "regions": []any{"global"},
	}, outputs)
	variable, _, err := cluster.API.Variables().Read("app/config", &api.QueryOptions{Namespace: name})
	require.NoError(t, err)
	require.Equal(t, "green", variable.Items["colour"])
	s.Steady()

	s.Destroy()
	_, _, err = cluster.API.Namespaces().Info(name, nil)
	require.ErrorContains(t, err, "404")
	_, _, err = cluster.API.ACLTokens().Info(accessor, nil)
	require.ErrorContains(t, err, "404")
}
