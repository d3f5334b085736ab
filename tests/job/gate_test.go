package job_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestAPipelineReadsThePlanAndGatesOnIt(t *testing.T) {
	p := start(t)
	web := spec{id: "web", job: quickly, group: "count = 2", task: env("MODE", "old")}
	p.job("web", web, waited, object{"failPreviewOn": []string{"destructive", "unplaceable"}})
	p.UpAfterPreview()
	require.Empty(t, p.output("web", "plannedGroups"))

	web.group = "count = 3"
	p.job("web", web, waited)
	p.job("picky", spec{id: "picky", job: never, group: "count = 2"})
	preview := p.Run("preview", "--json")
	const planned = `[{group: app, placed: 1, inPlace: 2, destructive: 0, stopped: 0, canaries: 0, unplaceable: 0}]`
	harness.RequireHolds(t, preview.Outputs["web"]["plannedGroups"], planned)
	var digest struct{ Diagnostics []struct{ Message string } }
	require.NoError(t, json.Unmarshal([]byte(preview.Output), &digest), preview.Output)
	plans := object{}
	for _, diagnostic := range digest.Diagnostics {
		if text, isPlan := strings.CutPrefix(diagnostic.Message, "nomad-plan: "); isPlan {
			var plan object
			require.NoError(t, json.Unmarshal([]byte(text), &plan))
			plans[plan["job"].(string)] = plan["groups"]
		}
	}
	harness.RequireHolds(t, plans, `{web: `+planned+`, picky: [{unplaceable: 2,
		unplaceableReason: 'constraint "${attr.kernel.name} = plan9" rules out 1 node'}]}`)

	gated := object{"failPreviewOn": []string{"destructive", "unplaceable"}}
	p.set("picky", gated)
	requireAll(t, p.Fail("preview", "--target", "**::picky").Output, `failPreviewOn stops the preview of job "picky": group "app" cannot be placed`)

	p.remove("picky")
	web.task = env("MODE", "new")
	p.job("web", web, gated)
	requireAll(t, p.Fail("up", "--skip-preview=false").Output, `group "app" has 2 allocations replaced`)
	require.Equal(t, 0, p.version("web"))

	p.job("web", spec{id: "renamed"}, gated)
	requireAll(t, p.Fail("preview").Output, "the job is replaced")
	p.Setenv("NOMAD_TOKEN", p.cluster.TokenFor(t, `namespace "*" { policy = "read" }`))
	requireAll(t, p.Fail("preview").Output, "failPreviewOn needs a plan")
}

func TestAPreviewGoesOnWhenOnlyThePlanCannotBeHad(t *testing.T) {
	p := start(t)
	space := func(driver string) {
		p.declare("space", "Namespace", object{"name": p.namespace + "-own", "capabilities": object{"enabledTaskDrivers": []string{driver}}})
	}
	space("docker")
	p.Up()

	space("raw_exec")
	p.job("app", spec{id: "app", job: never}, object{"namespace": "${space.name}"})
	// This is injected: it is what Nomad before 2.0.4 answers to a workload identity.
	p.job("workload", spec{id: "workload", job: never})
	p.proxy().Inject("/workload/plan$", harness.Always, harness.Reply(http.StatusInternalServerError, "index error: UUID must be 36 characters"))
	requireAll(t, p.UpAfterPreview().Output, `"raw_exec" is not allowed`, "cannot plan for a workload identity")
	require.Len(t, p.State(), 3)
}
