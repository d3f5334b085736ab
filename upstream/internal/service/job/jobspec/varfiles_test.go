package jobspec

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

var sampleVarFiles = map[string]string{
	"first.hcl": "text = \"first\"\nuntyped = [1, {a = null}]\nnumber = \"7\"\nflag = true\nlist = [\"$${a}\", 1]\nset = [2, 1, 2]\n" +
		"object = {a = 1, b = {\"c.d\" = \"%%{e}\"}}\ninferred = [\"2\"]\n",
	"conf/second.hcl": "\uFEFF# Saved on Windows\r\ntext = <<EOT\r\nsecond\r\nEOT\r\nnumber = 2\r\n",
	"third.json":      `{"number": 3, "list": ["${b}"], "nothing": null}`,
	"empty":           "",
}

func TestVarFilesGiveTheSameJobAsTheCLIMakes(t *testing.T) {
	t.Parallel()
	dir := folderWith(t, sampleVarFiles)
	source := Source{Text: everyVariable + inEnv("jsonencode(var)"), BaseDir: dir,
		VarFiles: []string{"first.hcl", "conf/second.hcl", "third.json", "empty"}, Vars: map[string]string{"flag": "false"}}
	flags := []string{"-output"}
	for _, path := range source.VarFiles {
		flags = append(flags, "-var-file", path)
	}
	stdout, stderr, err := harness.JobFile{Dir: dir, Text: source.Text, Vars: source.Vars}.Run(t, nil, flags...)
	require.NoError(t, err, stderr)
	var want struct{ Job json.RawMessage }
	require.NoError(t, json.Unmarshal(stdout, &want))
	for _, parse := range []ParseFunc{current(t), old(t)} {
		got, err := jobOf(t, source, parse)
		require.NoError(t, err)
		require.Equal(t, harness.DecodeJob(t, want.Job), harness.DecodeJob(t, got))
		require.Contains(t, string(got), `\"number\":3`)
	}
}

func TestTheStoredSourceHoldsTheValuesOfVarFiles(t *testing.T) {
	t.Parallel()
	source := Source{Text: everyVariable + inEnv("jsonencode(var)"), BaseDir: folderWith(t, sampleVarFiles),
		VarFiles: []string{"first.hcl", "conf/second.hcl"}, Vars: map[string]string{"untyped": "flag"}}
	prepared, err := Prepare(pool, source)
	require.NoError(t, err)
	want, err := prepared.Job(t.Context(), current(t))
	require.NoError(t, err)
	imported, err := FromSubmission(pool, prepared.Submission())
	require.NoError(t, err)
	got, err := jobOf(t, imported, current(t))
	require.NoError(t, err)
	require.Equal(t, harness.DecodeJob(t, want), harness.DecodeJob(t, got))

	source.SecretVarFiles = true
	prepared, err = Prepare(pool, source)
	require.NoError(t, err)
	require.Empty(t, prepared.Submission().Variables)
}

func TestAnEditedValueInAVarFileChangesTheDigest(t *testing.T) {
	digest := func(content string) string {
		prepared, err := Prepare(pool, Source{Text: "variable \"v\" {}\n" + inEnv("var.v"), VarFiles: []string{"v"},
			BaseDir: folderWith(t, map[string]string{"v": content})})
		require.NoError(t, err)
		return prepared.FilesDigest()
	}
	first := digest("v = 1\n")
	require.NotEqual(t, first, digest("v = 2\n"))
	require.Equal(t, first, digest("\uFEFF# note\r\nv = 1\r\n"))
	require.Equal(t, first, digest("\uFEFF\r\n{\"v\": 1}\r\n"))
}

func TestMistakesInVarFiles(t *testing.T) {
	t.Parallel()
	text := "variable \"v\" {\ntype = number\nvalidation {\ncondition = var.v > 0\nerror_message = \"Must be positive.\"\n}\n}\n" + inEnv("var.v")
	for content, want := range map[string]string{
		"v = 1\nw = \"hunter2\"":          `(second) line 2, column 1, variable "w": Undeclared variable`,
		"\nv = \"hunter2\"":               `(second) line 2, column 1, variable "v": The value is not a valid number`,
		"v = -1":                          `(second), variable "v": Invalid value for varfile variable; Must be positive.`,
		"v = hunter2(1)":                  "(second) line 1, column 5: Function calls not allowed",
		"v = \"\\hunter2\"":               "(second) line 1, column 6: Invalid escape sequence",
		"v = 1\nhunter2 {\n}":             `(second) line 2, column 1: Unexpected "hunter2" block`,
		"{\n\"v\": hunter2}":              "(second) line 2, column 6: Invalid JSON",
		"\xff\xfev\x00":                   "(second): The file is not UTF-8 text",
		"# note\rv = 2\r":                 "(second): The lines end in CR alone",
		"v\x00=\x001\x00":                 "(second): The file is not UTF-8 text",
		strings.Repeat(" ", MaxText+1):    "(second): The file is over the limit of 2 MiB",
		"v = " + strings.Repeat("[", 200): "(second) line 1, column 105: Nested",
	} {
		source := Source{Text: text, VarFiles: []string{"first", "second"},
			BaseDir: folderWith(t, map[string]string{"first": "v = 1", "second": content})}
		_, err := jobOf(t, source, current(t))
		require.ErrorContains(t, err, "hcl2.varFiles[1] "+want)
		source.SecretVarFiles = true
		_, err = jobOf(t, source, current(t))
		require.ErrorContains(t, err, "hcl2.varFiles[1]")
		require.NotRegexp(t, "unter2|second", err.Error())
	}
	for path, want := range map[string]string{"absent": "no file exists at", ".": "is a folder", "": "is empty", "v = 1\n": "not its content"} {
		_, err := Prepare(pool, Source{Text: text, VarFiles: []string{path}, BaseDir: t.TempDir()})
		require.ErrorContains(t, err, want)
	}
	_, err := Prepare(pool, Source{Text: `{"ID": "j"}`, VarFiles: []string{"v"}})
	require.ErrorContains(t, err, "Remove `hcl2.varFiles`")
}
