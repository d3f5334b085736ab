package job_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// recordBodies collects what the provider registers.
func recordBodies(proxy *harness.Proxy) func() string {
	var mu sync.Mutex
	var all strings.Builder
	proxy.Inject("PUT /v1/jobs$", harness.Always, func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		all.Write(body)
		mu.Unlock()
		r.Body = io.NopCloser(bytes.NewReader(body))
		nomad.ServeHTTP(w, r)
	})
	return func() string {
		mu.Lock()
		defer mu.Unlock()
		return all.String()
	}
}

func TestSourcesAreSteadyAndChangesAreSeen(t *testing.T) {
	p := start(t)
	sent := recordBodies(p.proxy())
	p.Setenv("NOMAD_NAMESPACE", "elsewhere")
	p.Setenv("NOMAD_TOKEN", p.cluster.TokenFor(t, fmt.Sprintf(`namespace %q { policy = "write" }`, p.namespace)))
	const odd = "a/b?c#d%2Fe@ü"
	random := spec{id: "random", job: lines(never, `meta { nonce = uuidv4() }`)}
	scaled := spec{id: "scaled", job: never, group: "scaling {\nmin = 1\nmax = 5\n}"}
	p.job("odd", spec{id: odd, job: never})
	p.job("random", random)
	p.job("scaled", scaled)
	p.job("vars", spec{
		id: "vars", top: `variable "zones" { type = list(string) }` + "\n" + `variable "text" {}`,
		job: lines(never, "datacenters = var.zones", "meta { text = var.text }"),
	}, vars(object{"zones": `["a", "b"]`, "text": literal("\"${x}\"\n")}))
	p.WriteFile("conf/app.txt", "one")
	p.job("files", spec{id: "files", job: lines(never, `meta { text = file("app.txt") }`)},
		object{"hcl2": object{"allowFs": true, "baseDir": "conf"}})
	p.job("windows", literal("\ufeff"+strings.ReplaceAll(spec{id: "windows", job: never}.hcl(), "\n", "\r\n")))
	p.job("future", `{"id": "future", "type": "batch", "FromNomad9": {"N": 12345678901234567890},
		"periodic": {"Specs": ["0 3 1 1 *"]}, "taskGroups": [{"name": "g", "tasks": [{"name": "t", "driver": "raw_exec"}]}]}`)
	p.declare("named", "Job", object{"jobspec": spec{id: "named", job: lines(never, `namespace = "`+p.namespace+`"`, `region = "global"`)}})
	p.Up()
	require.ElementsMatch(t, []string{odd, "random", "scaled", "vars", "files", "windows", "future", "named"}, p.ids())
	require.Equal(t, []string{"a", "b"}, p.live("vars").Datacenters)
	require.Equal(t, "\"${x}\"\n", p.live("vars").Meta["text"])
	requireAll(t, sent(), `"FromNomad9":{"N":12345678901234567890}`)
	p.Steady("--refresh")

	p.WriteFile("conf/app.txt", "two")
	random.top, scaled.top = "# A remark.", "// A remark."
	p.job("random", random)
	p.job("scaled", scaled)
	p.set("odd", object{"purgeOnDestroy": true})
	preview := p.Preview()
	require.Equal(t, updates("files", "random", "scaled", "odd"), preview.Steps)
	requireAll(t, preview.Output, `~ Meta[text]: "one" => "two"`)
	p.Up()
	require.Equal(t, "two", p.live("files").Meta["text"])
	for _, id := range []string{"random", "scaled", odd} {
		require.Equal(t, 0, p.version(id), id)
	}
	p.Steady()
	p.Destroy()
	require.Empty(t, p.ids())
}

func TestBadJobsAreRefusedAndLeaveTheOldState(t *testing.T) {
	p := start(t)
	good := spec{id: "good", job: never}
	p.job("good", good)
	p.Up()

	p.job("good", spec{id: "good", job: "priority = 1000"})
	requireAll(t, p.Fail("preview").Output, "priority must be between")
	p.job("syntax", "job \"x\" {\n  nonsense = true\n}")
	p.job("conflict", spec{id: "conflict", job: `namespace = "other"`})
	p.job("region", spec{id: "region", job: `region = "west"`}, object{"region": "east"})
	p.job("nowhere", spec{id: "nowhere"}, object{"region": "atlantis"})
	p.job("hidden", spec{id: "x/versions"})
	p.job("nameless", `{"Type": "batch"}`)
	p.job("mistyped", `{"ID": "m", "Priority": "high"}`)
	p.job("both", spec{id: "both"}, object{"runOnce": true, "rerunIfDead": true})
	requireAll(t, p.upAll().Output, "priority must be between", "nonsense",
		`but the job says "other"`, `the region input is "east", but the job says "west"`, `no path to the region "atlantis"`,
		`ends in "/versions"`, "ID", "Priority", "contradict")
	require.Len(t, p.State(), 1)
	require.Equal(t, good.hcl(), p.output("good", "jobspec"))
	require.Equal(t, []string{"good"}, p.ids())

	// The engine has stored the refused inputs, and a refresh forgets that they were refused.
	p.remove("syntax", "conflict", "region", "nowhere", "hidden", "nameless", "mistyped", "both")
	p.Refresh()
	requireAll(t, p.Fail("up").Output, "priority must be between")
}

func TestLegacyTokensGoOnlyToOldServers(t *testing.T) {
	onBothVersions(t, func(t *testing.T, p *project) {
		sent := recordBodies(p.proxy())
		p.Configure("consulToken", "consul-of-provider")
		p.Configure("vaultToken", "vault-of-provider")
		p.job("app", spec{id: "app", job: never}, object{"vaultToken": "vault-of-job"})
		up := p.Up()
		if strings.HasSuffix(t.Name(), "old") {
			requireAll(t, sent(), `"ConsulToken":"consul-of-provider"`, `"VaultToken":"vault-of-job"`)
			requireNone(t, up.Output, "is not sent")
		} else {
			requireNone(t, sent(), "-of-")
			requireAll(t, up.Output, "consulToken is not sent", "vaultToken is not sent")
		}
		requireNone(t, up.Output+p.StateText(), "vault-of-job")
	})
}

// Community has no Sentinel, so this can only show what is sent.
func TestPolicyOverrideIsSentOnlyWhenSet(t *testing.T) {
	p := start(t)
	sent := recordBodies(p.proxy())
	p.job("plain", spec{id: "plain", job: never})
	p.Up()
	requireAll(t, sent(), `"plain"`)
	requireNone(t, sent(), `"PolicyOverride":true`)

	p.job("forced", spec{id: "forced", job: never}, object{"policyOverride": true})
	p.Up()
	requireAll(t, sent(), `"PolicyOverride":true`)
}
