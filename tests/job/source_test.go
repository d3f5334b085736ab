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

// jobWithVarFiles declares a job whose values come from two files and from vars. Only a file holds image.
func (p *project) jobWithVarFiles(id, image string) {
	p.WriteFile("base.hcl", "\uFEFFimage = \"base\"\r\ntier = \"base\"\r\nzones = [\"a\", \"b\"]\r\n")
	p.WriteFile("conf/production.json", `{"image": "`+image+`"}`)
	p.job(id, spec{
		id: id, top: lines(`variable "image" {}`, `variable "tier" {}`, `variable "zones" { type = list(string) }`),
		job: lines(never, `meta { values = "${var.image} ${var.tier} ${join(",", var.zones)}" }`),
	}, object{"hcl2": object{"varFiles": []string{"base.hcl", "conf/production.json"}, "vars": object{"tier": "given"}}})
}

// subtleEdits declares jobs whose releases a lexer or Nomad's plan would not tell apart, and returns their
// names. The unit test of every leaf has the many other edits that a plan misses.
func (p *project) subtleEdits(release, meta, zones string) []string {
	p.job("hash", jsonJob("hash", "echo ${f##*/}", release))
	p.job("slashes", jsonJob("slashes", "curl ${URL:-http://x}", release))
	p.job("empty", spec{id: "empty", job: lines(never, "meta {", `a = "1"`, meta, "}")})
	p.job("order", spec{id: "order", job: "datacenters = " + zones})
	p.job("nonce", spec{id: "nonce", job: lines(never, `meta { nonce = "`+release+`-${uuidv4()}" }`)})
	p.job("hashed", spec{id: "hashed", job: lines(never, `meta { hash = bcrypt("x", 3+`+release+`) }`)})
	return []string{"hash", "slashes", "empty", "order", "nonce", "hashed"}
}

func TestSourcesAreSteadyAndChangesAreSeen(t *testing.T) {
	p := start(t)
	sent := recordBodies(p.proxy())
	p.Setenv("NOMAD_NAMESPACE", "elsewhere")
	p.Setenv("NOMAD_TOKEN", p.cluster.TokenFor(t, fmt.Sprintf(
		"namespace %q {\npolicy = \"write\"\ncapabilities = [\"sentinel-override\"]\n}", p.namespace)))
	const odd = "a/b?c#d%2Fe@ü"
	random := spec{id: "random", job: lines(never, `meta { nonce = uuidv4() }`)}
	scaled := spec{id: "scaled", job: never, group: "scaling {\nmin = 1\nmax = 5\n}"}
	p.job("odd", spec{id: odd, job: never}, object{"policyOverride": true})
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
	p.jobWithVarFiles("varFiles", "one")
	p.Setenv("NOMAD_VAR_owner", "ann")
	owned := func(id string) spec {
		return spec{id: id, top: `variable "owner" { default = "nobody" }`, job: lines(never, "name = var.owner")}
	}
	p.job("fromEnv", owned("fromEnv"), object{"hcl2": object{"varsFromEnv": true}})
	p.job("notFromEnv", owned("notFromEnv"))
	p.job("hidden", spec{id: "hidden", job: never})
	subtle := p.subtleEdits("1", "", `["a", "b"]`)
	p.Up()
	require.Len(t, p.ids(), len(p.resources))
	require.Subset(t, p.ids(), []string{odd, "random", "scaled", "vars", "files", "windows", "future", "named"})
	require.Equal(t, "nobody", *p.live("notFromEnv").Name, "the environment is not read by default")
	require.Equal(t, "one given a,b", p.live("varFiles").Meta["values"])
	source, _ := p.storedSource("hidden")
	require.Equal(t, spec{id: "hidden", job: never}.hcl(), source)
	// Community has no Sentinel, so this can only show what is sent.
	require.Equal(t, 1, strings.Count(sent(), `"PolicyOverride":true`))
	require.Equal(t, []string{"a", "b"}, p.live("vars").Datacenters)
	require.Equal(t, "\"${x}\"\n", p.live("vars").Meta["text"])
	requireAll(t, sent(), `"FromNomad9":{"N":12345678901234567890}`)
	p.Steady("--refresh")

	p.WriteFile("conf/app.txt", "two")
	random.top, scaled.top = "# A remark.", "// A remark."
	p.job("random", random)
	p.job("scaled", scaled)
	p.set("odd", object{"purgeOnDestroy": true, "storeSource": false})
	p.job("hidden", spec{id: "hidden", job: lines(never, "priority = 60")}, object{"storeSource": false})
	p.jobWithVarFiles("varFiles", "two")
	p.Setenv("NOMAD_VAR_owner", "bob")
	p.subtleEdits("2", `b = ""`, `["b", "a"]`)
	preview := p.Preview()
	require.Equal(t, updates(append(subtle, "files", "random", "scaled", "odd", "hidden", "varFiles", "fromEnv")...), preview.Steps)
	requireAll(t, preview.Output, `~ Meta[text]: "one" => "two"`,
		`Env[RELEASE]: "1" => "2"`, `+ Meta[b]: ""`, `~ Datacenters: ["a","b"] => ["b","a"]`)
	requireAll(t, p.Up().Output, "Nomad still holds the source")
	source, _ = p.storedSource("hidden")
	requireNone(t, source, "task", "priority")
	for _, id := range subtle {
		require.Equal(t, 1, p.version(id), id)
	}
	require.Regexp(t, "^2-", p.live("nonce").Meta["nonce"])
	require.Equal(t, "bob", *p.live("fromEnv").Name)
	require.Equal(t, "two given a,b", p.live("varFiles").Meta["values"])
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
