package job_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestDestroyWaitsForSlowJobsAndTheirChildren(t *testing.T) {
	p := start(t)
	log := newJournal(t)
	slow := func(id, kind, job string) spec {
		return spec{
			id: id, kind: kind, job: job, task: `kill_timeout = "20s"`,
			script: "trap 'sleep 3; " + log.add(id) + "; exit 0' INT TERM; " + log.add("ready") + "; while true; do sleep 0.2; done",
		}
	}
	name := harness.Name("team")
	p.declare("space", "Namespace", object{"name": name})
	inSpace := object{"namespace": "${space.name}"}
	p.declare("data", "DynamicHostVolume", object{
		"name": name, "namespace": "${space.name}", "pluginId": "mkdir",
		"capabilities": []object{{"accessMode": "single-node-writer", "attachmentMode": "file-system"}},
	})
	mounting := slow("slow", "", quickly)
	mounting.top, mounting.group = `variable "volume" {}`, "volume \"data\" {\ntype = \"host\"\nsource = var.volume\n}"
	p.job("slow", mounting, inSpace, vars(object{"volume": "${data.name}"}))
	p.declare("pool", "NodePool", object{"name": name})
	p.job("pooled", spec{id: "pooled", top: `variable "pool" {}`, job: "node_pool = var.pool"}, inSpace, vars(object{"pool": "${pool.name}"}))
	p.job("purged", slow("purged", "", quickly), object{"purgeOnDestroy": true})
	p.job("periodic", slow("periodic", "batch", nightly), inSpace, object{"purgeOnDestroy": true})
	p.job("parameterized", slow("parameterized", "batch", takesDay))
	p.job("lenient", slow("lenient", "batch", takesDay), object{"keepChildren": true})
	p.job("kept", spec{id: "kept", job: never}, object{"deregisterOnDestroy": false})
	for _, parent := range []string{"periodic", "parameterized", "lenient"} {
		p.dispatch(parent+"Run", parent, object{"namespace": "${" + parent + ".namespace}", "waitFor": "start"})
	}
	p.Up()
	p.register(spec{id: "parameterized/unrelated", job: never}.hcl())
	lenientRun := p.output("lenientRun", "dispatchedJobId").(string)
	harness.Eventually(t, "every task has set its trap", func() bool { return len(log.runs()) == 5 })

	requireAll(t, p.Destroy().Output, "waiting for 1 allocation of slow to stop")
	require.ElementsMatch(t, []string{"slow", "purged", "periodic", "parameterized"}, log.runs()[5:])
	require.ElementsMatch(t, []string{"kept", "parameterized/unrelated", lenientRun}, p.ids())
	_, _, err := p.cluster.API.Namespaces().Info(name, nil)
	require.ErrorContains(t, err, "not found")
	require.Empty(t, p.State())
}
