package enterprise

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

const (
	accessor = "11111111-2222-3333-4444-555555555555"
	secret   = "99999999-8888-7777-6666-555555555555"
)

// usesNomad2 takes the token's TTL.
const usesNomad2 = `
resources:
  namespace:
    type: nomad:Namespace
    properties: {name: claims, requiredExtraClaims: {team: a}, optionalExtraClaims: {tier: b}}
  scheduler: {type: "nomad:SchedulerConfig", properties: {nodeLimitForFeasibilityChecks: 20}}
  token:
    type: nomad:AclToken
    properties: {type: client, policies: [p], accessorId: ` + accessor + `, secretId: ` + secret + `, expirationTtl: %s}
`

func TestInputsOfNomad2NameTheVersionOnAnOlderCluster(t *testing.T) {
	t.Parallel()
	s := community(t).Stack(t, usesNomad2, "1h")
	result := s.Fail("up", "--continue-on-error")
	for name, input := range map[string]string{"namespace": "ExtraClaims", "scheduler": "FeasibilityChecks", "token": "secretId"} {
		result.RequireError(t, name, input+` needs Nomad 2\.0\.0 or newer, and this cluster runs 1\.`)
	}
	require.Empty(t, s.State())
}

// No Nomad 2 is at hand, so what it adds is faked on nomad/api's types.
func TestInputsOfNomad2OnAFake(t *testing.T) {
	t.Parallel()
	behind := harness.Start(t, sandbox.AgentConfig{Role: sandbox.Server})
	proxy := behind.Proxy(t)
	proxy.Inject("GET /v1/agent/self", harness.Always, harness.Reply(http.StatusOK, `{"member": {"Tags": {"build": "2.0.4"}}}`))
	serve(proxy, "namespace", "Namespace", func(n *api.Namespace) string { return n.Name }, nil)
	serve(proxy, "acl/token/"+accessor, "ACL token", func(token *api.ACLToken) string { return token.AccessorID }, nil)
	var limit atomic.Uint64
	proxy.Inject("PUT /v1/operator/scheduler", harness.Always, func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		body, _ := io.ReadAll(r.Body)
		var sent api.SchedulerConfiguration
		_ = json.Unmarshal(body, &sent)
		limit.Store(uint64(sent.NodeLimitForFeasibilityChecks))
		r.Body = io.NopCloser(bytes.NewReader(body))
		nomad.ServeHTTP(w, r)
	})
	proxy.Inject("GET /v1/operator/scheduler", harness.Always, harness.Rewrite(func(reply map[string]any) {
		reply["SchedulerConfig"].(map[string]any)["NodeLimitForFeasibilityChecks"] = limit.Load()
	}))
	c := through(t, behind, proxy)

	s := c.Stack(t, usesNomad2, "1h")
	s.Up()
	c.RequireLive(t, "/v1/namespace/claims", `{RequiredExtraClaims: {team: a}, OptionalExtraClaims: {tier: b}}`)
	require.EqualValues(t, 20, limit.Load())
	require.NotContains(t, s.StateText(), secret)

	s.Program(strings.Replace(usesNomad2, ", optionalExtraClaims: {tier: b}", "", 1), "2h")
	require.Equal(t, map[string][]string{
		"namespace": {"update"}, "token": {"delete-replaced", "replace", "create-replacement"},
	}, s.Up("--refresh").Steps)
	c.RequireLive(t, "/v1/namespace/claims", `{RequiredExtraClaims: {team: a}, OptionalExtraClaims: null}`)
	c.RequireLive(t, "/v1/acl/token/"+accessor, `{SecretID: `+secret+`, ExpirationTTL: 2h0m0s}`)
}
