package scale

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// The list is made up by a proxy, since registering so many jobs would take minutes.
func TestALongListArrivesWhole(t *testing.T) {
	t.Parallel()
	stubs := make([]api.JobListStub, 1000)
	for i := range stubs {
		stubs[i] = api.JobListStub{ID: fmt.Sprintf("job%04d", i), Priority: i, Meta: map[string]string{"snake_case.key": "e\u0301"}}
	}
	cluster := harness.Nomad(t)
	proxy := cluster.Proxy(t)
	proxy.Inject("^GET /v1/jobs$", harness.Always, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		_ = json.NewEncoder(w).Encode(stubs)
	})
	s := cluster.Stack(t, "variables:\n  all: {fn::invoke: {function: 'nomad:getJobs', arguments: {prefix: job}}}\noutputs:\n  all: ${all}\n")
	s.Setenv("NOMAD_ADDR", proxy.Address)
	s.Up()

	all := s.Outputs()["all"].(map[string]any)
	require.Equal(t, "job", all["prefix"])
	require.Len(t, all["jobs"], len(stubs))
	for i, job := range all["jobs"].([]any) {
		require.Subset(t, job, map[string]any{
			"id": stubs[i].ID, "priority": float64(i), "parentId": "", "stop": false, "datacenters": []any{},
			"meta": map[string]any{"snake_case.key": "e\u0301"},
		})
	}
}
