package job_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// journal is a file to which tasks add a line each time that they run.
type journal struct{ path string }

func newJournal(t *testing.T) journal { return journal{filepath.Join(t.TempDir(), "runs")} }

func (j journal) add(line string) string { return "echo " + line + " >> " + j.path }

func (j journal) runs() []string {
	text, _ := os.ReadFile(j.path)
	return strings.Fields(string(text))
}

func (p *project) dispatch(name, parent string, properties object) {
	p.declare(name, "JobDispatch", object{"jobId": "${" + parent + ".id}", "namespace": p.namespace, "detach": false})
	p.set(name, properties)
}

const takesDay = `parameterized { meta_optional = ["day"] }`

func TestDispatchRunsOnceForEachChange(t *testing.T) {
	onBothVersions(t, func(t *testing.T, p *project) {
		log, proxy := newJournal(t), p.proxy()
		p.job("report", spec{
			id: "report", kind: "batch", job: takesDay, task: `dispatch_payload { file = "in" }`,
			script: log.add("$NOMAD_META_day-$(cat $NOMAD_TASK_DIR/in)"),
		})
		p.job("nightly", spec{id: "nightly", kind: "batch", job: nightly, script: log.add("forced")})
		p.dispatch("monday", "report", object{"meta": object{"day": "mon"}, "payload": "ü"})
		p.dispatch("first", "nightly", nil)
		p.dispatch("second", "nightly", nil)
		proxy.Inject("/dispatch$", 1, harness.LoseReply)
		proxy.Inject("/periodic/force$", 1, harness.LoseReply)
		p.Up()
		require.ElementsMatch(t, []string{"mon-ü", "forced", "forced"}, log.runs())
		require.Equal(t, "complete", p.output("monday", "status"))
		require.NotEqual(t, p.output("first", "dispatchedJobId"), p.output("second", "dispatchedJobId"))

		p.purge(p.output("monday", "dispatchedJobId").(string))
		p.set("first", object{"detach": true})
		p.set("second", object{"triggers": object{"n": "2"}})
		p.dispatch("tuesday", "report", object{"meta": object{"day": "tue"}, "payload": "x"})
		p.Up("--refresh")
		require.ElementsMatch(t, []string{"mon-ü", "forced", "forced", "forced", "tue-x"}, log.runs())
	})
}

func TestDispatchIsResumedAndNeverRepeated(t *testing.T) {
	p := start(t)
	log, proxy := newJournal(t), p.proxy()
	p.Configure("retryTimeout", "1s")
	p.job("report", spec{id: "report", kind: "batch", job: takesDay, script: log.add("lost")})
	p.job("broken", spec{
		id: "broken", kind: "batch", job: takesDay, group: lines(once, noReschedule),
		script: log.add("broken") + "; echo no $NOMAD_META_day >&2; exit 4",
	})
	p.job("plain", spec{id: "plain", job: never})
	p.dispatch("lost", "report", nil)
	p.dispatch("failing", "broken", object{"meta": object{"day": secret("doomsday")}})
	p.dispatch("ordinary", "plain", nil)
	p.dispatch("unasked", "broken", object{"meta": object{"month": "may"}})
	proxy.Inject("report/dispatch$", harness.Always, harness.LoseReply)
	first := p.upAll()
	requireAll(t, first.Output, "neither parameterized nor periodic", "month", "no [secret]")
	requireAll(t, p.errorOf("failing"), "exited with code 4", "change triggers")
	requireNone(t, first.Output+p.StateText(), "doomsday")
	require.Len(t, p.State(), 5, "a refused dispatch is not in the state, and one of unknown outcome is")

	proxy.Reset()
	p.remove("ordinary", "unasked")
	p.Refresh()
	require.Equal(t, updates("lost", "failing"), p.upAll().Steps)
	require.Equal(t, "complete", p.output("lost", "status"))
	require.Equal(t, "failed", p.output("failing", "status"))
	require.ElementsMatch(t, []string{"lost", "broken"}, log.runs())
}

func TestDispatchTakesAPrefixAndSaysWhenNothingRanThroughTheCLI(t *testing.T) {
	p := start(t)
	log, proxy := newJournal(t), p.proxy()
	p.job("report", spec{id: "report", kind: "batch", job: takesDay, script: log.add("report")})
	p.job("both", spec{id: "both", kind: "batch", job: lines(takesDay, nightly), script: log.add("both")})
	p.dispatch("named", "report", object{"idPrefixTemplate": "v1"})
	p.dispatch("scheduled", "both", nil)
	requireAll(t, p.Up().Output, "Nothing has run")
	require.Regexp(t, `^report/dispatch-v1-\d+-`, p.output("named", "dispatchedJobId"))
	require.Equal(t, "scheduled", p.output("scheduled", "status"))
	require.Equal(t, []string{"report"}, log.runs())

	// No Nomad that old can be had, so the agent's reply is rewritten.
	proxy.Inject("/agent/self$", harness.Always, harness.Reply(200, `{"member": {"Tags": {"build": "1.4.1"}}}`))
	p.set("named", object{"idPrefixTemplate": "v2"})
	p.dispatch("early", "report", object{"idPrefixTemplate": "v2", "meta": object{"day": "mon"}})
	p.dispatch("now", "both", object{"jobId": "${scheduled.dispatchedJobId}"})
	result := p.upAll()
	requireAll(t, result.Output, "idPrefixTemplate needs Nomad 1.4.2 or newer, and this cluster runs 1.4.1")
	require.NotContains(t, result.Steps, "scheduled")
	require.Equal(t, []string{"report", "both"}, log.runs())
}
