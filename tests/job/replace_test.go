package job_test

import (
	"slices"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

var (
	createFirst = []string{"create-replacement", "replace", "delete-replaced"}
	deleteFirst = []string{"delete-replaced", "replace", "create-replacement"}
)

func TestWhatReplacesAJob(t *testing.T) {
	p := start(t)
	other := p.cluster.Namespace(t)
	byVar := func(name string) spec {
		return spec{id: name, top: `variable "id" {}`, job: lines(never, "id = var.id", `name = "same"`)}
	}
	p.job("byText", spec{id: "text1", job: never})
	p.job("byVar", byVar("byVar"), vars(object{"id": "var1"}))
	p.WriteFile("id", "file1")
	p.job("byFile", spec{id: "byFile", job: lines(never, `id = file("id")`)}, object{"hcl2": object{"allowFs": true}})
	p.job("source", spec{id: "source", job: never})
	p.job("byUnknown", byVar("byUnknown"), vars(object{"id": "unknown${source.version}"}))
	p.job("moved", spec{id: "moved", job: never})
	homebound := harness.Name("homebound")
	p.job("homebound", spec{id: homebound, job: never}, object{"purgeOnDestroy": true})
	p.job("retyped", spec{id: "retyped", job: never})
	p.job("scheduled", spec{id: "scheduled", kind: "batch", job: never})
	p.job("parameterized", spec{id: "parameterized", kind: "batch", job: takesDay})
	p.job("spared", spec{id: "spared1", job: never}, object{"deregisterOnIdChange": false})
	p.Up()

	p.job("byText", spec{id: "text2", job: never})
	p.set("byVar", vars(object{"id": "var2"}))
	p.WriteFile("id", "file2")
	p.job("source", spec{id: "source", job: lines(never, "priority = 60")})
	p.set("moved", object{"namespace": other})
	p.set("homebound", object{"namespace": nil})
	p.job("retyped", spec{id: "retyped", kind: "batch", job: never})
	p.job("scheduled", spec{id: "scheduled", kind: "batch", job: nightly})
	p.job("parameterized", spec{id: "parameterized", kind: "batch", job: never})
	p.set("spared", object{"jobspec": spec{id: "spared2", job: never}})
	steps := updates("source", "byUnknown")
	for _, name := range []string{"byText", "byVar", "byFile", "moved", "homebound", "spared"} {
		steps[name] = createFirst
	}
	for _, name := range []string{"retyped", "scheduled", "parameterized"} {
		steps[name] = deleteFirst
	}
	preview := p.Preview()
	require.Equal(t, steps, preview.Steps)
	requireNone(t, preview.Output, "already exists", "__meta")

	steps["byUnknown"] = createFirst
	require.Equal(t, steps, p.Up().Steps)
	require.ElementsMatch(t, []string{
		"text2", "var2", "file2", "source", "unknown1", "retyped", "scheduled", "parameterized", "spared1", "spared2",
	}, p.ids())
	require.Equal(t, other, p.output("moved", "namespace"))
	require.Equal(t, "default", p.output("homebound", "namespace"))
	require.Equal(t, "batch", *p.live("retyped").Type)
	p.Steady("--refresh")

	p.job("retyped", `job "retyped" { type = "system" }`)
	p.Fail("up")
	require.Contains(t, p.ids(), "retyped", "an invalid job does not cost the old one")
	p.Destroy()
	require.Equal(t, []string{"spared1"}, p.ids())
}

func TestReplacingOrRenamingLeavesTheJobRunning(t *testing.T) {
	p := start(t)
	jobs := map[string]spec{
		"web":    {id: "web", job: quickly},
		"scaled": idle("scaled", "scaling {\nmin = 1\nmax = 5\n}"),
		"random": {id: "random", job: lines(never, "meta { nonce = uuidv4() }")},
	}
	for name, job := range jobs {
		p.job(name, job)
	}
	p.set("web", waited)
	p.job("eager", spec{id: "eager", job: never})
	p.options("eager", object{"replaceOnChanges": []string{"jobspec"}})
	p.job("spared", spec{id: "spared1", job: never}, object{"deregisterOnIdChange": false})
	p.Up()
	serving := p.allocations("web", "running")

	for _, name := range []string{"scaled", "random"} {
		p.remove(name)
		p.job(name+"Renamed", jobs[name])
	}
	p.set("eager", object{"jobspec": spec{id: "eager", job: lines(never, "priority = 60")}})
	p.Up("--replace", "**::web")
	require.ElementsMatch(t, []string{"web", "scaled", "random", "eager", "spared1"}, p.ids())
	require.Equal(t, serving, p.allocations("web", "running"))
	require.Equal(t, 0, p.version("scaled"))
	require.Equal(t, 60, *p.live("eager").Priority)

	// The run fails between the create and the delete, and a later one finishes it.
	p.set("spared", object{"jobspec": spec{id: "spared2", job: never}, "detach": false})
	p.options("spared", timeout("3s"))
	p.Fail("up")
	require.True(t, slices.ContainsFunc(p.State(), func(r harness.Resource) bool { return r.Delete }))
	p.set("spared", object{"detach": true})
	p.Up()
	require.Subset(t, p.ids(), []string{"spared1", "spared2"})
	require.Len(t, p.State(), len(p.resources))
}

func TestCreateNeverOverwritesADifferentJob(t *testing.T) {
	p := start(t)
	proxy := p.proxy()
	ours := func(id string) spec { return spec{id: id, job: never, task: env("MODE", "ours")} }
	p.register(ours("equal").hcl())
	p.register(spec{id: "theirs", job: never, task: env("MODE", "their-value")}.hcl())
	p.register(spec{id: "subtle", job: lines(never, `spread { attribute = "${node.datacenter}" }`), task: env("MODE", "ours")}.hcl())
	p.register(spec{id: "stopped", kind: "batch", job: never}.hcl())
	p.stop("stopped")
	for _, id := range []string{"equal", "theirs", "subtle", "stopped", "unanswered"} {
		p.job(id, ours(id))
	}
	preview := p.Fail("preview", "--target", "**::theirs")
	requireAll(t, preview.Output, `another job "theirs" of that name already exists`)
	requireNone(t, preview.Output, "their-value")

	proxy.Inject("PUT /v1/jobs$", 5, harness.LoseReply)
	up := p.upAll()
	requireAll(t, up.Output, `Env[MODE]`, "differs in Spread", "import", "alias", "adoptExisting")
	requireNone(t, up.Output, "their-value")
	require.Len(t, p.State(), 3)
	require.Equal(t, "their-value", mainTask(p.live("theirs")).Env["MODE"])
	require.Equal(t, 0, p.version("equal"))
	require.Equal(t, 0, p.version("unanswered"))
	require.Equal(t, "service", *p.live("stopped").Type)

	p.Configure("adoptExisting", true)
	p.Up()
	require.Equal(t, "ours", mainTask(p.live("theirs")).Env["MODE"])
}

func TestAJobStaysInItsOwnRegion(t *testing.T) {
	t.Parallel()
	home := harness.Start(t, sandbox.AgentConfig{Role: sandbox.Server, Region: "home"})
	harness.Start(t, sandbox.AgentConfig{
		Role: sandbox.Server, Region: "west", Join: []*sandbox.Agent{home.Agent},
		ExtraHCL: "server { authoritative_region = \"home\" }\nacl { replication_token = \"" + home.Token + "\" }",
	})
	p := newProject(t, home)
	in := func(region string) []string {
		jobs, _, err := home.API.Jobs().List(&api.QueryOptions{Region: region, Namespace: p.namespace, Filter: "Stop == false"})
		require.NoError(t, err)
		var ids []string
		for _, job := range jobs {
			ids = append(ids, job.ID)
		}
		return ids
	}
	harness.Eventually(t, "the namespace reaches the west", func() bool {
		_, _, err := home.API.Namespaces().Info(p.namespace, &api.QueryOptions{Region: "west"})
		return err == nil
	})
	p.job("byInput", spec{id: "byInput"}, object{"region": "west"})
	p.job("byFile", spec{id: "byFile", job: `region = "west"`})
	p.job("global", spec{id: "global", job: `region = "global"`})
	p.job("pinned", spec{id: "pinned"}, object{"region": "home"})
	p.job("leaving", spec{id: "leaving"})
	p.Up()
	require.Equal(t, []string{"byFile", "byInput"}, in("west"))
	require.Equal(t, []string{"global", "leaving", "pinned"}, in("home"))
	p.Steady("--refresh")

	p.set("byInput", object{"region": nil})
	p.set("pinned", object{"region": nil})
	p.set("leaving", object{"region": "west"})
	p.job("byFile", spec{id: "byFile", job: lines(`region = "west"`, "priority = 60")})
	p.job("global", spec{id: "global", job: lines(`region = "global"`, "priority = 60")})
	steps := updates("byFile", "global")
	steps["byInput"], steps["leaving"] = createFirst, createFirst
	require.Equal(t, steps, p.Up().Steps)
	require.Equal(t, []string{"byFile", "leaving"}, in("west"))
	require.Equal(t, []string{"byInput", "global", "pinned"}, in("home"))

	p.Destroy()
	require.Empty(t, append(in("west"), in("home")...))
}

func TestDeregisterOnIDChangeHoldsUnderReplace(t *testing.T) {
	p := start(t)
	for _, name := range []string{"spared", "first"} {
		p.job(name, spec{id: name + "1", job: never}, object{"deregisterOnIdChange": false})
	}
	p.options("first", object{"deleteBeforeReplace": true})
	p.Up()
	for _, name := range []string{"spared", "first"} {
		p.set(name, object{"jobspec": spec{id: name + "2", job: never}})
	}
	requireAll(t, p.Up("--replace", "**::spared", "--replace", "**::first").Output, `job "spared1" keeps running`)
	require.ElementsMatch(t, []string{"spared1", "spared2", "first1", "first2"}, p.ids())
}

// In a register, Nomad reads "global" as the region of the agent, and in every other call as a name.
func TestGlobalThroughAnAgentOfAnotherRegion(t *testing.T) {
	t.Parallel()
	global := harness.Start(t, sandbox.AgentConfig{Role: sandbox.Server})
	eu := harness.Start(t, sandbox.AgentConfig{
		Role: sandbox.Server, Region: "eu", Join: []*sandbox.Agent{global.Agent},
		ExtraHCL: "server { authoritative_region = \"global\" }\nacl { replication_token = \"" + global.Token + "\" }",
	})
	harness.Eventually(t, "the token reaches the other region", func() bool {
		_, _, err := eu.API.ACLTokens().Self(nil)
		return err == nil
	})
	p := newProject(t, global)
	p.namespace, p.cluster = "default", eu
	p.Setenv("NOMAD_ADDR", eu.Address)
	p.job("inFile", spec{id: "inFile", job: `region = "global"`})
	p.job("byInput", spec{id: "byInput"}, object{"region": "global"})
	p.upAll().RequireError(t, "byInput", "use the address of an agent in that region")
	require.Equal(t, []string{"inFile"}, p.ids())
	require.Equal(t, "eu", p.output("inFile", "region"))

	p.remove("byInput")
	p.Steady("--refresh")
	p.Destroy()
	require.Empty(t, p.ids())
}
