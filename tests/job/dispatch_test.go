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
