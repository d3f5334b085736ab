package checks

import (
	"testing"

	"github.com/hashicorp/nomad/api"
)

func expectOfTemplates(t *testing.T, cluster *fakeCluster, settings string, texts map[string]string) {
	t.Helper()
	samples := map[sample]string{}
	for text, want := range texts {
		samples[sample{task: withTemplate(text, settings)}] = want
	}
	expect(t, cluster, samples)
}

func TestTemplates(t *testing.T) {
	expectOfTemplates(t, new(fakeCluster), "", map[string]string{
		"a\n{{ if . }}":                          `template "local/out" line 2: it does not parse (unexpected EOF)`,
		"{{ $labels.instance }}":                 "set left_delimiter",
		"\n\n{{ if false }}{{ kye 1 }}{{ end }}": `line 3: there is no function "kye"`,
		`{{ nomadVars "a" }}{{ nomadVars "b" }}`: `Did you mean "nomadVar"?`,
		`{{ "a" | default "b" }}`:                `Did you mean "sprig_default"?`,
		`{{ sprig_randAlphaNum 8 }}`:             "unless a newer Nomad has added it",
		`{{ template "absent" }}`:                `no template "absent"`,
		`{{ with secret "a" }}{{ end }}`:         "Add a vault block",
		`{{ (pkiCert "a" "b=c").Cert }}`:         "pkiCert reads from Vault",

		`{{ if env "VAULT" }}{{ secret "a" }}{{ template "absent" }}{{ end }}`: "",
		`{{ block "a" . }}{{ end }}{{ template "a" }}{{ plugin "b" }}`:         "",
		"not an env file": "",
	})
	expectOfTemplates(t, new(fakeCluster), "LeftDelim: '[[', RightDelim: ']]'", map[string]string{
		"{{ $labels }} [[ env `A` ]]": "",
		"[[ end ]]":                   "it does not parse",
	})
	expect(t, new(fakeCluster), map[sample]string{{task: "Vault: {}, " + withTemplate(`{{ secret "a" }}`, "")}: ""})
}

func TestEnvTemplates(t *testing.T) {
	expectOfTemplates(t, new(fakeCluster), "Envvars: true", map[string]string{
		"A=1\nB: 2":                "line 2: with env = true",
		"A=it's":                   "an open quote",
		`my-key={{ key "a" }}`:     "key characters",
		`A: {{ key "a" }}`:         "key characters",
		"\ufeffA=1":                "key must start with",
		"{{ key `a` }}\n[section]": "line 2: ",
		"{{ with nomadVar `a` }}\nA {{ .a }}\nB C={{ .b }}\n{{ end }}": "line 3: ",

		"# note\r\n  export A = 'b c' # why\r\n\r\nB=":                "",
		`A="{{ key "a" }}"`:                                           "",
		`export {{ key "a" }}=1`:                                      "",
		`A_{{ key "a" }}`:                                             "",
		"A\n{{- `=` }}\nB{{/* why */}}=1":                             "",
		"{{ range ls `a` }}\n{{ .Key }}={{ .Value }}\n{{ end }}":      "",
		"{{ if false }}\nnever rendered\n{{ end }}":                   "",
		"{{ if true }}A={{ else }}B={{ end }}a value with no equals.": "",
	})
}

func TestMissingVariables(t *testing.T) {
	cluster := &fakeCluster{missing: []string{"a@default", "b@other"}}
	expectOfTemplates(t, cluster, "", map[string]string{
		`{{ with nomadVar "/a" }}{{ else }}{{ end }}`: `the variable "a" does not exist`,
		`{{ "b@other" | nomadVar }}`:                  `"b" in namespace "other"`,

		`{{ nomadVar "b" }}{{ nomadVar "a@default.east" }}{{ nomadVar (env "a") }}`: "",
		`{{ if nomadVarExists "a" }}{{ nomadVar "a" }}{{ end }}`:                    "",
	})

	written := sample{group: "Tasks: [{Name: first, Identities: [{Env: true}]}]", task: withTemplate(`{{ nomadVar "nomad/jobs" }}`, "")}
	cluster = &fakeCluster{missing: []string{"nomad/jobs@default"}, policies: []*api.ACLPolicy{}}
	expect(t, cluster, map[sample]string{written: "does not exist"})
	cluster.policies = []*api.ACLPolicy{{Rules: `namespace "default" { variables { path "nomad/jobs" { capabilities = ["read", "write"] } } }`}}
	expect(t, cluster, map[sample]string{written: ""})
}

func TestWhichVariablesATaskMayRead(t *testing.T) {
	cluster := &fakeCluster{policies: []*api.ACLPolicy{
		{Rules: `namespace "default" {
			policy = "write"
			variables {
				path "team/*" { capabilities = ["read"] }
				path "team/root/*" { capabilities = ["deny"] }
				path "listed" { capabilities = ["list"] }
				path "nomad/jobs/j/g" { capabilities = ["deny"] }
				path "nomad/*" { capabilities = ["deny"] }
			}
		}
		namespace "shared-*" { variables { path "*" { capabilities = ["read"] } } }
		node { policy = "read" }`},
		{
			JobACL: &api.JobACL{Group: "g", Task: "t"},
			Rules:  `namespace "default" { variables { path "mine" { capabilities = ["read"] } } }`,
		},
		{JobACL: &api.JobACL{Group: "g", Task: "other"}, Rules: `namespace "*" { variables { path "*" { capabilities = ["read"] } } }`},
	}}
	texts := map[string]string{}
	for _, path := range []string{"nomad/jobs", "nomad/jobs/j", "nomad/jobs/j/g/t", "team/db", "mine", "a@shared-1"} {
		texts[`{{ nomadVar "`+path+`" }}`] = ""
	}
	for _, path := range []string{"nomad/jobs/other", "nomad/jobs/j/g", "nomad/jobs@other", "team/root/db", "listed", "team"} {
		texts[`{{ nomadVar "`+path+`" }}`] = "may not read"
	}
	expectOfTemplates(t, cluster, "", texts)

	cluster.policies = []*api.ACLPolicy{{Rules: `{"namespace": {"default": {"variables": {"path": {"mine": {"capabilities": ["read"]}}}}}}`}}
	expectOfTemplates(t, cluster, "", map[string]string{`{{ nomadVar "mine" }}`: ""})
}
