package job_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestTagsPriorityLegacyTokensAndShutdownDelay(t *testing.T) {
	onBothVersions(t, func(t *testing.T, p *project) {
		tag := func(name string) object {
			return object{"versionTag": object{"name": name, "description": "of " + name}}
		}
		tags := func(id string) (names []string) {
			versions, _, _, err := p.cluster.API.Jobs().Versions(id, false, p.reading())
			require.NoError(t, err)
			for _, version := range versions {
				if names = append(names, ""); version.VersionTag != nil {
					names[len(names)-1] = version.VersionTag.Name
				}
			}
			return names
		}
		// Without noShutdownDelay, the destroy would outlast the test.
		p.job("slow", spec{id: "slow", job: quickly, task: `shutdown_delay = "1h"`}, waited, object{"noShutdownDelay": true, "evalPriority": 77})
		for _, id := range []string{"moving", "next", "renamed", "dropped"} {
			p.job(id, spec{id: id, job: never}, tag("v 1"))
		}
		sent := recordBodies(p.proxy())
		p.Configure("consulToken", "consul-of-provider")
		p.Configure("vaultToken", "vault-of-provider")
		p.set("slow", object{"vaultToken": "vault-of-job"})
		up := p.Up()
		if strings.HasSuffix(t.Name(), "old") {
			requireAll(t, sent(), `"ConsulToken":"consul-of-provider"`, `"VaultToken":"vault-of-job"`)
			requireNone(t, up.Output, "is not sent")
		} else {
			requireNone(t, sent(), "-of-")
			requireAll(t, up.Output, "consulToken is not sent", "vaultToken is not sent")
		}
		requireNone(t, up.Output+p.StateText(), "vault-of-job")
		evaluations, _, err := p.cluster.API.Jobs().Evaluations("slow", p.reading())
		require.NoError(t, err)
		require.Equal(t, 77, evaluations[len(evaluations)-1].Priority)

		p.job("moving", spec{id: "moving", job: lines(never, "priority = 60")}, tag("v 1"))
		p.job("next", spec{id: "next", job: lines(never, "priority = 60")}, tag("v2"))
		p.set("renamed", tag("v2"))
		p.set("dropped", object{"versionTag": nil})
		p.Up("--refresh")
		for id, want := range map[string][]string{"moving": {"v 1", ""}, "next": {"v2", "v 1"}, "renamed": {"v2"}, "dropped": {""}} {
			assert.Equal(t, want, tags(id), id)
		}
		p.Destroy()
		require.Empty(t, p.allocations("slow", "running"))
	})
}

// Multiregion jobs need Enterprise, so the proxy fakes them: it stores one region's form of the job in the real
// agent, as Enterprise would, and gives the block back on reads.
func TestAMultiregionJobKeepsEachRegionsCountAndIsStoppedEverywhere(t *testing.T) {
	p := start(t)
	proxy := p.proxy()
	var last, block atomic.Value
	proxy.Inject("^PUT /v1/jobs$", harness.Always, func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		var request struct {
			Job            object
			PreserveCounts bool
		}
		body, _ := io.ReadAll(r.Body)
		assert.NoError(t, json.Unmarshal(body, &request))
		last.Store(string(body))
		block.Store(request.Job["Multiregion"])
		request.Job["Multiregion"], request.Job["TaskGroups"].([]any)[0].(object)["Count"] = nil, 2
		body, _ = json.Marshal(request)
		r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		nomad.ServeHTTP(w, r)
	})
	proxy.Inject("^GET /v1/job/wide$", harness.Always, harness.Rewrite(func(job object) { job["Multiregion"] = block.Load() }))
	var stop atomic.Value
	proxy.Inject("^DELETE", harness.Always, func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		stop.Store(r.URL.RawQuery)
		nomad.ServeHTTP(w, r)
	})
	job := idle("wide", "count = 0")
	job.job += "\nmultiregion {\nregion \"global\" { count = 2 }\nregion \"west\" { count = 5 }\n}"
	p.job("wide", job, object{"preserveCounts": true})
	p.Up()

	p.scale("wide", 4)
	job.task = env("MODE", "next")
	p.set("wide", object{"jobspec": job})
	p.Up()
	requireAll(t, last.Load().(string), `"PreserveCounts":true`, `"Count":0`, `"Count":5`)
	requireNone(t, last.Load().(string), `"Count":4`, "EnforceIndex")
	require.Equal(t, 4, *p.live("wide").TaskGroups[0].Count)

	p.Destroy()
	require.Contains(t, stop.Load(), "global=true")
}
