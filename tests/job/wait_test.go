package job_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// impatient makes a deployment fail soon after its task has. On a busy machine a task that crashes at
// once can be running for seconds, and must not pass for healthy.
func impatient(more string) string {
	return "update {\nmin_healthy_time = \"6s\"\nhealthy_deadline = \"24s\"\nprogress_deadline = \"25s\"\n" + more + "\n}"
}

const crash = "echo cannot reach the database >&2; exit 3"

func timeout(duration string) object {
	return object{"customTimeouts": object{"create": duration, "update": duration}}
}

func TestFailuresExplainThemselves(t *testing.T) {
	onBothVersions(t, func(t *testing.T, p *project) {
		final := lines(once, noReschedule)
		p.job("service", spec{id: "service", script: crash, job: impatient(""), group: final}, waited)
		p.job("batch", spec{id: "batch", kind: "batch", script: crash, group: final}, waited)
		p.job("system", spec{id: "system", kind: "system", script: crash, job: impatient(""), group: once}, waited)
		p.job("sysbatch", spec{id: "sysbatch", kind: "sysbatch", script: crash, group: once}, waited)
		// Only a crash that is not yet final is sure to be a warning before it is an error.
		twice := "restart {\nattempts = 1\ndelay = \"5s\"\nmode = \"fail\"\n}"
		p.job("restarting", spec{id: "restarting", kind: "batch", script: "exit 4", group: lines(twice, noReschedule)}, waited)
		p.job("invalid", literal(strings.Replace(spec{id: "invalid", kind: "batch", group: final}.hcl(), "args ", "arks ", 1)), waited)
		unplaced := map[string]spec{
			"picky":       {id: "picky", job: never},
			"greedy":      {id: "greedy", kind: "batch", task: "resources { memory = 99999999 }"},
			"pickySystem": {id: "pickySystem", kind: "system", job: never},
			"homeless":    {id: "homeless", kind: "sysbatch", job: `datacenters = ["none"]`},
		}
		for name, job := range unplaced {
			p.job(name, job, waited)
			p.options(name, timeout("10s"))
		}
		up := p.Fail("up", "--continue-on-error", "--parallel", "16")

		for _, name := range []string{"service", "batch", "system", "sysbatch"} {
			requireAll(t, p.errorOf(name), `group "app" task "main" exited with code 3`, "Terminated: Exit Code: 3")
		}
		requireAll(t, up.Output, "stderr of group", "cannot reach the database")
		requireAll(t, p.errorOf("service"), "app: 0/1 healthy", "Nomad did not revert the job.")
		requireAll(t, p.errorOf("invalid"), "Failed Validation", "arks")
		requireAll(t, p.errorOf("picky"), "timed out", `constraint "${attr.kernel.name} = plan9" rules out 1 node`)
		requireAll(t, p.errorOf("pickySystem"), "plan9")
		requireAll(t, p.errorOf("greedy"), "memory is exhausted")
		requireAll(t, p.errorOf("homeless"), "no node is ready")
		requireAll(t, up.Output, `warning: group "app" task "main" exited with code 4`, `warning: group "app" cannot be placed`)
		require.Equal(t, "failed", p.output("service", "deploymentStatus"))

		p.Refresh()
		require.Len(t, p.Preview().Steps, len(p.resources), "a refresh leaves every failure pending")
	})
}

func TestAFailedRolloutIsReallyTriedAgain(t *testing.T) {
	p := start(t)
	gate := filepath.Join(t.TempDir(), "gate")
	gated := fmt.Sprintf("test -e %s || { %s; }; exec sleep 3600", gate, crash)
	final := lines(once, noReschedule)
	reverting := spec{id: "reverting", job: impatient("auto_revert = true"), group: final}
	rolling := spec{id: "rolling", job: impatient(""), group: lines(final, "count = 2")}
	p.job("reverting", reverting, waited)
	p.job("rolling", rolling, waited)
	p.Up()

	// This token may do all but read logs.
	p.Setenv("NOMAD_TOKEN", p.cluster.TokenFor(t, fmt.Sprintf(`namespace %q { capabilities = ["submit-job", "read-job"] }`, p.namespace)))
	reverting.script, rolling.script = gated, gated
	p.job("reverting", reverting, waited)
	p.job("rolling", rolling, waited)
	p.job("batch", spec{id: "batch", kind: "batch", script: "test -e " + gate, group: final}, waited)
	requireNone(t, p.upAll().Output, "stderr of", "denied")
	requireAll(t, p.errorOf("reverting"), "exited with code 3", "Nomad reverted the job to version 0.")
	require.Equal(t, "failed", p.output("reverting", "deploymentStatus"), "the revert's own deployment does not count")
	survivor := p.allocations("rolling", "running")
	require.Len(t, survivor, 1)

	p.Refresh()
	preview := p.Preview()
	require.Equal(t, updates("reverting", "rolling", "batch"), preview.Steps)
	requireAll(t, preview.Output, "the last rollout did not finish", `job "rolling" runs again, because its last rollout failed`)
	failed := p.output("rolling", "deploymentId")
	p.Fail("up", "--target", "**::rolling")
	require.NotEqual(t, failed, p.output("rolling", "deploymentId"))
	require.Equal(t, survivor, p.allocations("rolling", "running"), "the old allocation serves on")

	require.NoError(t, os.WriteFile(gate, nil, 0o600))
	p.Up()
	require.Len(t, p.allocations("rolling", "running"), 2)
	require.Len(t, p.allocations("batch", "complete"), 1)
	require.Contains(t, mainTask(p.live("reverting")).Config["args"], gated)
	p.Steady("--refresh")
}

func TestCanariesAndCtrlC(t *testing.T) {
	p := start(t)
	declare := func(mode string) {
		for _, name := range []string{"wait", "promote", "return", "auto"} {
			update := fmt.Sprintf("update {\nmin_healthy_time = \"1s\"\ncanary = 1\nauto_promote = %t\n}", name == "auto")
			p.job(name, spec{id: name, job: update, task: env("MODE", mode)}, waited, object{"canaries": name})
		}
		p.set("wait", object{"canaries": nil})
		p.set("auto", object{"canaries": "return"})
		p.job("detached", spec{id: "detached", job: quickly, task: env("MODE", mode)}, object{"detach": mode == "new"})
	}
	promote := func(id string) {
		deployment, _, err := p.cluster.API.Jobs().LatestDeployment(id, p.reading())
		require.NoError(t, err)
		_, _, err = p.cluster.API.Deployments().PromoteAll(deployment.ID, p.writing())
		require.NoError(t, err)
	}
	declare("old")
	p.Up()

	declare("new")
	requireAll(t, p.Preview().Output, `group "app": 1 run as canary, 1 replaced (destructive)`)
	up := p.Start("up")
	for _, line := range []string{"app: 1/1 canaries healthy; waiting for somebody to promote", "promote updated", "return updated", "auto updated"} {
		up.AwaitOutput(line)
	}
	up.Interrupt()
	require.Error(t, up.Wait().Err)
	requireAll(t, p.errorOf("wait"), "interrupted", "nomad deployment promote")
	for name, status := range map[string]string{
		"wait": "running", "promote": "successful", "return": "running", "auto": "successful", "detached": "",
	} {
		require.Equal(t, status, p.output(name, "deploymentStatus"), name)
	}

	promote("return")
	harness.Eventually(t, "the promoted job is stable", func() bool { return *p.live("return").Stable })
	up = p.Start("up", "--refresh")
	up.AwaitOutput("waiting for somebody to promote")
	promote("wait")
	resumed := up.Wait()
	require.NoError(t, resumed.Err, resumed.Output)
	require.Equal(t, 1, p.version("wait"), "the deployment was resumed, not started anew")
	require.Equal(t, "successful", p.output("wait", "deploymentStatus"))
	require.Equal(t, "successful", p.output("return", "deploymentStatus"))
}

func TestAnInterruptedCreateIsInTheStateAndASupersededOneFails(t *testing.T) {
	p := start(t)
	p.job("app", spec{id: "app", job: never}, waited)
	up := p.Start("up")
	up.AwaitOutput("cannot be placed")
	up.Interrupt()
	require.Error(t, up.Wait().Err)
	requireAll(t, p.errorOf("app"), "interrupted", "plan9")

	up = p.Start("up")
	up.AwaitOutput("cannot be placed")
	p.register(spec{id: "app", job: quickly}.hcl())
	require.Error(t, up.Wait().Err)
	requireAll(t, p.errorOf("app"), "newer version")
	p.Destroy()
	require.Empty(t, p.ids())
}
