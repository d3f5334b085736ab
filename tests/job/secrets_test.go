package job_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func secret(value any) object { return object{"fn::secret": value} }

func (p *project) storedSource(id string) (source string, vars map[string]string) {
	p.t.Helper()
	submission, _, err := p.cluster.API.Jobs().Submission(id, p.version(id), p.reading())
	require.NoError(p.t, err)
	return submission.Source + submission.Variables, submission.VariableFlags
}

func TestSecretsAppearNowhere(t *testing.T) {
	p := start(t)
	leaky := func(id, password string) spec {
		return spec{
			id: id, kind: "batch", group: lines(once, noReschedule, "meta { password = "+password+" }"),
			script: "cat local/conf >&2; echo $CODED $URL >&2; ls /absent; exit 3",
			task: lines("env {", `URL = "db://app:${`+password+`}@host"`, "CODED = base64encode("+password+")", "}",
				"template {", `destination = "local/conf"`, "data = "+password, "}"),
		}
	}
	var forbidden []string
	declare := func(password string) {
		forbidden = append(forbidden, password, base64.StdEncoding.EncodeToString([]byte(password)))
		byVar := leaky("byVar", "var.password")
		byVar.top = "variable \"password\" {}\nvariable \"color\" {}"
		p.job("byVar", byVar, waited, vars(object{"password": secret(password), "color": "blue"}))
		p.job("byText", secret(leaky("byText", `"`+password+`"`)), waited)
		p.job("picky", secret(spec{id: "picky", job: strings.Replace(never, "plan9", password, 1)}))
	}
	declare("hunter2-first")
	seen := p.Preview().Output + p.upAll().Output + p.StateText()
	requireAll(t, seen, "[secret]", "No such file")
	for _, name := range []string{"byVar", "byText"} {
		requireAll(t, p.errorOf(name), "exited with code 3")
		require.True(t, harness.IsSecret(p.output(name, "applied")), "a digest would confirm a guess")
	}
	source, values := p.storedSource("byVar")
	require.Contains(t, source, `job "byVar"`)
	require.Equal(t, map[string]string{"color": "blue"}, values)
	source, _ = p.storedSource("byText")
	requireNone(t, source, "task", "hunter2")

	declare("swordfish-second")
	p.job("refused", secret(spec{id: "refused", job: `update { health_check = "swordfish-second" }`}))
	p.job("unparsed", secret(spec{id: "unparsed", job: `swordfish-second = 1`}))
	seen += p.Fail("up", "--continue-on-error", "--refresh", "--diff").Output + p.StateText()
	p.remove("refused", "unparsed")
	p.job("byText", spec{id: "byText", kind: "batch", job: never})
	p.set("byVar", vars(object{"password": secret("opensesame-third"), "color": "blue"}))
	preview := p.Preview().Output
	requireAll(t, preview, `~ group "app" task "main" Env[URL]`+"\n", "Template.EmbeddedTmpl\n", "Meta[password]\n")
	requireNone(t, seen+preview, append(forbidden, "opensesame-third")...)
}
