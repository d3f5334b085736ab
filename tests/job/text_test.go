package job_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestTextArrivesByteForByteOrIsRefused(t *testing.T) {
	p := start(t)
	const decomposed = "cafe\u0301"
	items := object{"password": decomposed, "__meta": "m", "__defaults": "d", decomposed: "key"}
	p.declare("variable", "Variable", object{"namespace": p.namespace, "path": "text", "items": items})
	p.job("json", jsonJob("json", "true", decomposed))
	p.declare("typed", "Job", object{"namespace": p.namespace, "spec": object{
		"id": "typed", "datacenters": []string{"none"},
		"groups": []object{{"name": "app", "tasks": []object{{"name": "main", "driver": "raw_exec", "env": items}}}},
	}})
	p.job("remark", spec{id: "remark", top: "# " + decomposed, job: never})
	p.job("parent", spec{id: "parent", kind: "batch", job: lines(never, "parameterized {}")})
	p.declare("run", "JobDispatch", object{"namespace": p.namespace, "jobId": "${parent.id}", "payload": decomposed})
	p.job("inText", spec{id: "inText", job: never, task: `env { A = "` + decomposed + `" }`})
	p.job("inVar", spec{id: "inVar", top: `variable "a" {}`, job: never, task: "env { A = var.a }"}, vars(object{"a": decomposed}))
	up := p.upAll()
	up.RequireError(t, "inText", "NFC")
	up.RequireError(t, "inVar", "NFC")

	require.Equal(t, items, p.cluster.Get(t, "/v1/var/text?namespace="+p.namespace)["Items"])
	require.Equal(t, decomposed, mainTask(p.live("json")).Env["RELEASE"])
	require.Equal(t, fmt.Sprint(items), fmt.Sprint(mainTask(p.live("typed")).Env))
	require.Equal(t, decomposed, string(p.live(p.output("run", "dispatchedJobId").(string)).Payload))
	p.remove("inText", "inVar")
	p.Steady("--refresh")
}

func TestAStoredSourceServesAnImportAndTheCLIsStart(t *testing.T) {
	p := start(t)
	scaling := func(id string) spec { return idle(id, "scaling {\nmax = 3\n}") }
	withVars := func(id string) spec {
		job := scaling(id)
		job.top = "variable \"a\" {}\nvariable \"zones\" { type = list(string) }\nvariable \"n\" {\n  type = number # A remark.\n}"
		job.task = "env { A = \"${var.a}${var.zones[0]}${var.n}\" }"
		return job
	}
	p.job("plain", scaling("plain"))
	p.job("secret", secret(scaling("secret")))
	p.job("unstored", scaling("unstored"), object{"storeSource": false})
	p.job("vars", withVars("vars"), vars(object{"a": literal(`"${x}"`), "zones": `["z"]`, "n": "3"}))
	p.job("secretVar", withVars("secretVar"), vars(object{"a": secret("hunter2"), "zones": `["z"]`, "n": "3"}))
	p.WriteFile("values.hcl", "a = \"a\"\nzones = [\"z\"]\nn = 3\n")
	p.job("varFile", withVars("varFile"), object{"hcl2": object{"varFiles": []string{"values.hcl"}}})
	p.Env = append(p.Env, "NOMAD_VAR_a=a", `NOMAD_VAR_zones=["z"]`, "NOMAD_VAR_n=3")
	p.job("fromEnv", withVars("fromEnv"), object{"hcl2": object{"varsFromEnv": true}})
	reading := scaling("files")
	reading.top = "/* A remark. */"
	reading.task = `env { A = file("values.hcl") }`
	p.job("files", reading, object{"hcl2": object{"allowFs": true}})
	p.jobWithVarFiles("layered", "one")
	p.job("json", "\ufeff"+jsonJob("json", "true", "1"))
	p.declare("typed", "Job", object{"namespace": p.namespace, "spec": object{
		"id": "typed", "datacenters": []string{"none"},
		"groups": []object{{"name": "app", "tasks": []object{{"name": "main", "driver": "raw_exec", "env": object{"A": secret("hunter2")}}}}},
	}})
	p.Up()
	imported := p.cluster.Stack(t, "")
	imported.Import(harness.Import{Type: jobToken, Name: "layered", ID: "layered@" + p.namespace})
	require.Subset(t, imported.Resource("layered").Inputs["hcl2"].(object)["vars"], object{"image": "one", "tier": "given", "zones": `["a", "b"]`})

	var started sync.WaitGroup
	for id := range p.resources {
		p.stop(id)
		started.Go(func() {
			output, err := p.cluster.CLI(t, "job", "start", "-detach", "-namespace", p.namespace, id)
			assert.NoError(t, err, "%s: %s", id, output)
		})
	}
	started.Wait()
	require.Len(t, p.ids(), len(p.resources))
	// A scaling policy that stayed disabled would be drift.
	p.Steady("--refresh")
}
