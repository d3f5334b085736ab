package job_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestAChangeOfTypeNeverLeavesAJobStopped(t *testing.T) {
	p := start(t)
	proxy := p.proxy()
	retype := func(kind string, more ...string) {
		p.job("web", spec{id: "web", kind: kind, job: never, group: lines(more...)})
	}
	retype("service")
	p.Up()

	p.job("web", spec{id: "web", kind: "system", job: lines(never, `node_pool = "missing"`)})
	requireAll(t, p.Fail("up").Output, "it was not stopped", "nonexistent node pool")
	require.Equal(t, []string{"web"}, p.ids())

	// The create fails once the old job is stopped. The engine does not repeat the delete.
	failCreate := func(kind string) {
		proxy.Inject("PUT /v1/job/web/plan", harness.Always, func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
			if len(proxy.Requests("^DELETE /v1/job/web")) > 0 {
				harness.Reply(http.StatusInternalServerError, "a passing fault")(w, r, nomad)
			} else {
				nomad.ServeHTTP(w, r)
			}
		})
		retype(kind)
		p.Fail("up")
		require.Empty(t, p.ids())
		proxy.Reset()
	}
	failCreate("system")
	p.UpAfterPreview()
	require.Equal(t, []string{"web"}, p.ids())
	require.Equal(t, "system", *p.live("web").Type)

	proxy.Reset()
	failCreate("batch")
	retype("system")
	p.Up()
	require.Equal(t, []string{"web"}, p.ids(), "going back to the old type brings it back too")

	// Nomad cannot plan for a workload identity, and no plan checks the right to a volume.
	p.Setenv("NOMAD_TOKEN", p.workloadIdentity())
	retype("service", "volume \"v\" {\ntype = \"host\"\nsource = \"v\"\n}")
	requireAll(t, p.Fail("up").Output, "it was not stopped")
	require.Contains(t, p.ids(), "web")
	retype("service")
	p.Up()
	require.Contains(t, p.ids(), "web")
	require.Equal(t, "service", *p.live("web").Type)
}

// workloadIdentity runs a job that may manage the namespace's jobs, and returns its token.
func (p *project) workloadIdentity() string {
	_, err := p.cluster.API.ACLPolicies().Upsert(&api.ACLPolicy{
		Name: harness.Name("ci"), JobACL: &api.JobACL{Namespace: p.namespace, JobID: "ci"},
		Rules: fmt.Sprintf("namespace %q { policy = \"write\" }", p.namespace),
	}, nil)
	require.NoError(p.t, err)
	file := filepath.Join(p.t.TempDir(), "token")
	p.register(spec{id: "ci", task: "identity { env = true }", script: "printf %s $NOMAD_TOKEN > " + file + "; exec sleep 3600"}.hcl())
	var token []byte
	harness.Eventually(p.t, "the job has written its token", func() bool {
		token, _ = os.ReadFile(file)
		return len(token) > 0
	})
	return string(token)
}
