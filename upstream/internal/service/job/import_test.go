package job

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/fake"
)

func TestABadImportIDGetsTheRightForm(t *testing.T) {
	nomad := fake.NewNomad(t, client.Settings{}, fake.Replies{"GET /v1/job/default/web": fake.Refuse(http.StatusNotFound, "job not found")})
	for _, bad := range []string{"web@", "default/web"} {
		assert.ErrorContains(t, importJob(t.Context(), nomad.Client, resource().Data(nil), bad), "The import ID is <id>@<namespace>")
	}
}
