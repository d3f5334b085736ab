package job

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/fake"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/nomadjob"
)

func TestAPurgeEndsOnceTheSchedulerHasTakenItUp(t *testing.T) {
	nomad := fake.NewNomad(t, client.Settings{}, fake.Replies{
		"DELETE /v1/job/web":          fake.OK(`{"EvalID": "stop"}`, `{"EvalID": "purge"}`),
		"GET /v1/job/web":             fake.Refuse(http.StatusNotFound, "job not found"),
		"GET /v1/job/web/allocations": fake.OK("[]"),
		"GET /v1/evaluation/stop":     fake.OK(`{"Status": "complete"}`),
		"GET /v1/evaluation/purge":    fake.OK(`{"Status": "pending"}`, `{"Status": "complete"}`),
	})
	require.NoError(t, stop(t.Context(), nomadjob.Job{Client: nomad.Client, ID: "web"}, stopping{purge: true}))
	assert.Len(t, nomad.Requests("GET /v1/evaluation/purge"), 2)
}
