package cluster

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

const bootstrapProgram = `
resources:
  cluster: {type: "nomad:AclBootstrap", properties: {%s}}
  admin: {type: "pulumi:providers:nomad", properties: {secretId: "${cluster.secretId}"}}
  team: {type: "nomad:Namespace", properties: {name: team}, options: {provider: "${admin}"}}
outputs:
  token: ${cluster.secretId}
`

func newCluster(t *testing.T, program string) *harness.Cluster {
	return harness.Start(t, sandbox.AgentConfig{Program: program, Role: sandbox.Server, Unbootstrapped: true})
}

// requireManages requires that the stack's token is the cluster's only one, and has made the namespace.
func requireManages(t *testing.T, c *harness.Cluster, s *harness.Stack, token string) {
	t.Helper()
	c.API.SetSecretID(token)
	tokens, _, err := c.API.ACLTokens().List(nil)
	require.NoError(t, err)
	require.Len(t, tokens, 1)
	require.Equal(t, tokens[0].AccessorID, s.Resource("cluster").Outputs["accessorId"])
	require.True(t, c.Has(t, "/v1/namespace/team"))
	require.NotContains(t, s.StateText(), token)
}

func TestBootstrapSurvivesALostReply(t *testing.T) {
	t.Parallel()
	c := newCluster(t, "nomad")
	proxy := c.Proxy(t)
	proxy.Inject("PUT /v1/acl/bootstrap", 1, harness.LoseReply)
	s := c.Stack(t, bootstrapProgram, "")
	s.Setenv("NOMAD_ADDR", proxy.Address)
	require.Equal(t, []string{"create"}, s.Preview().Steps["cluster"])
	require.Empty(t, proxy.Requests("PUT"))
	s.Up()
	token := s.Outputs()["token"].(string)
	requireManages(t, c, s, token)
	require.Empty(t, s.Up("--refresh").Steps)

	other := c.Stack(t, bootstrapProgram, "")
	require.Contains(t, other.Fail("up").Output, "already bootstrapped")
	require.Empty(t, other.State())
	other.Setenv("NOMAD_TOKEN", token)
	other.Import(harness.Import{
		Type: s.Resource("cluster").Type, Name: "cluster", ID: s.Resource("cluster").Expand("{accessorId}"),
	})
	other.Steady("--refresh")

	require.Contains(t, s.Destroy().Output, "its token stays valid")
	require.False(t, c.Has(t, "/v1/namespace/team"))
}

func TestBootstrapKeepsTheTokenThroughAnOutage(t *testing.T) {
	t.Parallel()
	c := newCluster(t, "nomad")
	proxy := c.Proxy(t)
	proxy.Inject("PUT /v1/acl/bootstrap", 1, func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		proxy.Inject(".", harness.Always, harness.ResetConnection)
		harness.LoseReply(w, r, nomad)
	})
	s := c.Stack(t, bootstrapProgram, "")
	s.Setenv("NOMAD_ADDR", proxy.Address)
	s.Configure("retryTimeout", "500ms")
	require.Contains(t, s.Fail("up").Output, "the stack keeps it")
	require.True(t, harness.IsSecret(s.Resource("cluster").Outputs["secretId"]))

	proxy.Reset()
	s.Up()
	requireManages(t, c, s, s.Outputs()["token"].(string))
}

func TestBootstrapWithAGivenToken(t *testing.T) {
	t.Parallel()
	const given = "0f3a6c1e-5b7d-4e92-8a40-c6d1b2e3f475"
	c := newCluster(t, "nomad-old")
	s := c.Stack(t, bootstrapProgram, "bootstrapToken: "+given)
	s.Up()
	requireManages(t, c, s, given)

	s.Program(bootstrapProgram, "bootstrapToken: "+strings.Replace(given, "0", "1", 1))
	require.Contains(t, s.Fail("up").Output, "already bootstrapped")

	// The stack still has the first token, and gives it to a cluster that was built anew.
	rebuilt := newCluster(t, "nomad-old")
	s.Setenv("NOMAD_ADDR", rebuilt.Address)
	s.Program(bootstrapProgram, "")
	require.Contains(t, s.Refresh("--target", s.Resource("cluster").URN).Output, "Nomad does not know the bootstrap token")
	s.Up()
	s.Up("--refresh")
	requireManages(t, rebuilt, s, given)
}
