package jobspec

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestTheEnvironmentGivesTheSameJobAsWithTheCLI(t *testing.T) {
	t.Parallel()
	environ := []string{
		"NOMAD_VAR_unset=a=${b}", "NOMAD_VAR_short=true", "NOMAD_VAR_text=under a file", "NOMAD_VAR_flag=true",
		"NOMAD_VAR_undeclared=hunter2", "nomad_var_nothing=1",
	}
	source := Source{Text: everyVariable + inEnv("jsonencode(var)"), BaseDir: folderWith(t, sampleVarFiles),
		VarFiles: []string{"first.hcl"}, Vars: map[string]string{"flag": "false"}, EnvVars: VarsInEnvironment(environ)}
	file := harness.JobFile{Dir: source.BaseDir, Text: source.Text, Vars: source.Vars}
	stdout, stderr, err := file.Run(t, environ, "-output", "-var-file", "first.hcl")
	require.NoError(t, err, stderr)
	var want struct{ Job json.RawMessage }
	require.NoError(t, json.Unmarshal(stdout, &want))

	prepared, err := Prepare(pool, source)
	require.NoError(t, err)
	got, err := prepared.Job(t.Context(), current(t))
	require.NoError(t, err)
	require.Equal(t, harness.DecodeJob(t, want.Job), harness.DecodeJob(t, got))
	require.Equal(t, map[string]string{"unset": "a=${b}", "short": "true", "flag": "false"}, prepared.Submission().VariableFlags)
}

func TestOnlyTheVariablesThatTheJobUsesCount(t *testing.T) {
	prepare := func(environ ...string) (*Prepared, error) {
		return Prepare(pool, Source{Text: "variable \"v\" { type = number }\n" + inEnv("var.v"), EnvVars: VarsInEnvironment(environ)})
	}
	digest := func(environ ...string) string {
		prepared, err := prepare(environ...)
		require.NoError(t, err)
		return prepared.FilesDigest()
	}
	require.NotEqual(t, digest("NOMAD_VAR_v=1"), digest("NOMAD_VAR_v=2"))
	require.Equal(t, digest("NOMAD_VAR_v=1"), digest("NOMAD_VAR_v=1", "NOMAD_VAR_other=2"))
	_, err := prepare("NOMAD_VAR_v=many")
	require.ErrorContains(t, err, "NOMAD_VAR_v: The value is not a valid number")
}
