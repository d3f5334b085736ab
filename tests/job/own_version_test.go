package job_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// before lets an outside writer act once, just before a request reaches Nomad.
func before(act func()) harness.Fault {
	return func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		act()
		nomad.ServeHTTP(w, r)
	}
}

func TestGreenMeansThatOurOwnVersionWorks(t *testing.T) {
	p := start(t)
	proxy := p.proxy()
	declare := func(script string) {
		reverting := "update {\nmin_healthy_time = \"1s\"\nauto_revert = true\n}"
		p.job("reverted", spec{id: "reverted", job: reverting, script: script}, waited)
		p.job("overtaken", spec{id: "overtaken", job: quickly, script: script}, waited)
		p.job("detached", spec{id: "detached", job: never, script: script})
	}
	declare("")
	p.Up()

	theirs := func(id string) { p.register(spec{id: id, job: quickly, script: "exec sleep 3601"}.hcl()) }
	for id, interfere := range map[string]func(string){"overtaken": theirs, "detached": theirs, "reverted": func(id string) {
		harness.Eventually(t, "Nomad reverts the job", func() bool {
			if d, _, _ := p.cluster.API.Jobs().LatestDeployment(id, p.reading()); d != nil && d.JobVersion == 1 {
				_, _, _ = p.cluster.API.Deployments().Fail(d.ID, p.writing())
			}
			return p.version(id) == 2
		})
	}} {
		// The read-back is slow, so the latest version is no longer ours.
		proxy.Inject("^GET /v1/job/"+id+"$", harness.Always, before(func() {
			if p.version(id) == 1 {
				interfere(id)
			}
		}))
	}
	declare(crash)
	p.upAll()
	requireAll(t, p.errorOf("reverted"), "Nomad reverted the job to version 0")
	require.Regexp(t, "newer version|replaced version 1", p.errorOf("overtaken"))
	requireAll(t, p.errorOf("detached"), "overtaken", "version 2")
	require.Equal(t, updates("reverted", "overtaken", "detached"), p.Preview("--refresh").Steps)
}

func TestAJobThatNomadHasAcceptedCanBeDestroyed(t *testing.T) {
	p := start(t)
	proxy := p.proxy()
	p.Configure("retryTimeout", "0s")
	const accented = "cafe\u0301"
	p.job("accented", jsonJob(accented, "true", "1"))
	p.job("dot", spec{id: ".", job: never})
	p.job("dots", spec{id: "..", job: never})
	p.job("unread", spec{id: "unread", job: never})
	proxy.Inject("^GET /v1/job/unread$", harness.Always, harness.ResetConnection)
	requireAll(t, p.upAll().Output, `the ID "." cannot be read or stopped`, `the ID ".." cannot`, "cannot be read back")
	p.remove("dot", "dots")

	// Neither of these gets an answer, and the second has the name of somebody else's job.
	p.register(spec{id: "theirs", job: lines(never, "priority = 70")}.hcl())
	p.job("unanswered", spec{id: "unanswered", job: never})
	p.job("theirs", spec{id: "theirs", job: never})
	proxy.Inject("^PUT /v1/jobs$", harness.Always, harness.LoseReply)
	requireAll(t, p.upAll().Output, "the job may be registered")
	require.ElementsMatch(t, []string{accented, "unread", "unanswered", "theirs"}, p.ids())
	require.Equal(t, accented, p.Resource("accented").ID)

	proxy.Reset()
	p.Destroy()
	require.Equal(t, []string{"theirs"}, p.ids())
}

func TestAHugeJobWhoseWaitFailsIsInTheState(t *testing.T) {
	p := start(t)
	p.WriteFile("huge.txt", strings.Repeat("x", 14<<20))
	// The server notes the text nowhere, which spares it much work.
	p.job("huge", spec{id: "huge", top: `variable "text" {}`, job: never}, waited, vars(object{"text": object{"fn::readFile": "huge.txt"}}))
	p.proxy().Inject("/evaluations$", harness.Always, harness.Reply(http.StatusInternalServerError, "injected"))
	require.Error(t, p.Try("up", "--suppress-progress").Err)
	requireAll(t, p.errorOf("huge"), "registered but not ready")
	p.Destroy()
	require.Empty(t, p.ids())
}
