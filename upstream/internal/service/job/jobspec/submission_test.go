package jobspec

import (
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestSubmission(t *testing.T) {
	text := "variable \"open\" {}\nvariable \"key\" {}\n" + inEnv(`basename("a/b")`)
	vars := map[string]string{"open": "a\nb", "key": "hunter2"}
	for name, c := range map[string]struct {
		source Source
		want   api.JobSubmission
	}{
		"HCL": {Source{Text: text, Vars: vars}, api.JobSubmission{Source: text, Format: "hcl2", VariableFlags: vars}},
		"secret variable": {Source{Text: text, Vars: vars, SecretVars: map[string]bool{"key": true}},
			api.JobSubmission{Source: text, Format: "hcl2", VariableFlags: map[string]string{"open": "a\nb"}}},
		"secret text": {Source{Text: text, Vars: vars, SecretText: true}, api.JobSubmission{Format: "hcl2"}},
		"too large":   {Source{Text: text + "#" + strings.Repeat(" ", maxSubmission), Vars: vars}, api.JobSubmission{Format: "hcl2"}},
		"JSON":        {Source{Text: `{"ID": "j"}`}, api.JobSubmission{Source: `{"ID": "j"}`, Format: "json"}},
	} {
		c.source.AllowFS = true
		prepared, err := Prepare(pool, c.source)
		require.NoError(t, err)
		require.Equal(t, c.want, prepared.Submission(), name)
	}
}

func TestFromSubmissionGivesTheSameJob(t *testing.T) {
	text := everyVariable + inEnv("jsonencode(var)")
	for _, variables := range []string{
		"text = <<EOT\n$${a} \"b\"\nEOT\nuntyped = \"x\"\nnumber = 1.5\nflag = true\nlist = [\"$${a}\", 1]\nset = [1]\n" +
			"object = {a = 1, b = {\"c.d\" = \"%%{e}\"}}\nundeclared = 1\n",
		`{"text": "${a}", "untyped": "x", "number": 2, "flag": false, "list": ["${a}\n"], "set": [], "object": null}`,
	} {
		want, err := current(t)(t.Context(), text, variables)
		require.NoError(t, err)
		source, err := FromSubmission(pool, api.JobSubmission{Source: text, Format: "hcl2", Variables: variables})
		require.NoError(t, err)
		got, err := jobOf(t, source, current(t))
		require.NoError(t, err)
		require.Equal(t, harness.DecodeJob(t, want), harness.DecodeJob(t, got))
	}
}

func TestFromSubmission(t *testing.T) {
	text := "variable \"v\" {}\n" + inEnv("var.v")
	flags := map[string]string{"v": "a%0Ab"}
	source, err := FromSubmission(pool, api.JobSubmission{Source: text, Format: "hcl2", Variables: `v = "file"`, VariableFlags: flags})
	require.NoError(t, err)
	require.Equal(t, Source{Text: text, Vars: flags}, source, "a flag wins over a file")

	source, err = FromSubmission(pool, api.JobSubmission{Source: `{"ID": "j"}`, Format: "json"})
	require.NoError(t, err)
	require.Equal(t, Source{Text: `{"ID": "j"}`, JSON: true}, source)

	for want, submission := range map[string]api.JobSubmission{
		"The job is empty":             {},
		"Unset variable":               {Source: text},
		"Filesystem functions are off": {Source: inEnv(`file("a")`)},
		"cannot be given as text":      {Source: text, Variables: "v = [1]"},
		"Missing expression":           {Source: text, Variables: "v = "},
	} {
		_, err := FromSubmission(pool, submission)
		require.ErrorContains(t, err, want)
	}
}
