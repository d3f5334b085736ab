package jobspec

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestErrorsPointIntoTheUsersText(t *testing.T) {
	t.Parallel()
	dir := folderWith(t, sampleFiles)
	longHeredoc := "user = <<EOT\n" + strings.Repeat("line\n", 300)
	validated := "variable \"v\" {\nvalidation {\ncondition = var.v == \"x\"\nerror_message = \"Must be x.\"\n}\n}\n"
	for name, c := range map[string]struct {
		text string
		vars map[string]string
		want string
	}{
		"syntax":         {text: inTask("user = "), want: "jobspec line 4, column 8: Invalid expression"},
		"after a BOM":    {text: "\uFEFFjob \"j\" { nope = 1 }", want: `line 1, column 11: Unsupported argument; An argument named "nope"`},
		"after a call":   {text: inTask(`user = "é🎉${file("a.txt")}${var.no}"`), want: "line 4, column 32: Unsupported attribute"},
		"from Nomad":     {text: inTask(`user = [file("a.txt"), "é"]` + "\n  nope = 1"), want: "line 5, column 3: Unsupported argument"},
		"beside a call":  {text: inTask(`config { a = [file("a.txt"), nope()] }`), want: "line 4, column 30: Call to unknown function"},
		"after heredoc":  {text: inTask(longHeredoc + "EOT\n nope = 1"), want: "line 306, column 2: Unsupported argument"},
		"in a heredoc":   {text: inTask(longHeredoc + "a ${nope()}\nEOT"), want: "line 305, column 5: Call to unknown function"},
		"open heredoc":   {text: inTask(longHeredoc), want: "Unterminated template string"},
		"bad escape":     {text: inTask(`user = "` + strings.Repeat("$a", 300) + `\q"`), want: "line 4, column 609: Invalid escape sequence"},
		"second mention": {text: inTask(longHeredoc + "EOT\nlogs {}\nlogs {}"), want: "Another was defined at line 306, column 1."},
		"missing file":   {text: inEnv(`file("no.txt")`), want: "line 5, column 5: Call to file failed; no file exists at " + dir},
		"binary file":    {text: inEnv(`file("binary")`), want: "read it with filebase64"},
		"no argument":    {text: inEnv(`file()`), want: `Function "file" expects 1 argument`},
		"volatile path":  {text: inEnv(`try(file(uuidv4()), "")`), want: "line 5, column 9: The arguments of file are not known"},
		"volatile loop":  {text: inEnv(`try([for c in split("-", uuidv4()) : file("a.txt")][0], "")`), want: "not known before"},
		"circle":         {text: "locals { a = file(local.a) }\n" + inEnv("1"), want: "line 1, column 14: The arguments of file"},
		"undeclared":     {text: inEnv("1"), vars: map[string]string{"v": "1"}, want: `hcl2.vars["v"]: Undeclared variable`},
		"unset":          {text: "\nvariable \"v\" {}\n" + inEnv("1"), want: `line 2, column 1: Unset variable "v"`},
		"not a number": {text: "variable \"v\" { type = number }\n" + inEnv("1"), vars: map[string]string{"v": "x"},
			want: `hcl2.vars["v"]: The value is not a valid number`},
		"not a list": {text: "variable \"v\" { type = list(string) }\n" + inEnv("1"), vars: map[string]string{"v": "a,b"},
			want: "A value of type list is written as in HCL or JSON"},
		"validation": {text: validated + "variable \"a\" {}\n" + inEnv("1"), vars: map[string]string{"a": "1", "v": "y"},
			want: `hcl2.vars["v"]: Invalid value for varfile variable; Must be x. This was checked by the validation rule at line 2, column 1.`},
		"no job":            {text: "locals {}", want: "Missing job block"},
		"empty":             {text: " \n", want: "The job is empty"},
		"CR":                {text: "job \"j\" {\r}\r", want: "The lines end in CR alone"},
		"UTF-16":            {text: "\xff\xfej\x00", want: "Save it as UTF-8"},
		"JSON syntax":       {text: "\n{\"job\": {\"j\": {\"meta\": {\"a\": \"${file(\\\"a.txt\\\")}\"}, \"nope\": 1}}}", want: "line 2, column 53: Extraneous JSON object property"},
		"broken JSON":       {text: "{\n  \"ID\": \"j\",\n}", want: "line 3, column 1: Invalid JSON"},
		"JSON of bad type":  {text: "{\"ID\": \"j\",\n\"Priority\": \"high\"}", want: "line 2, column 18: Wrong type of value"},
		"JSON without ID":   {text: `{"Name": "j"}`, want: "The job has no ID"},
		"JSON and variable": {text: `{"ID": "j"}`, vars: map[string]string{"v": "1"}, want: "A job in JSON has no variables"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := jobOf(t, Source{Text: c.text, Vars: c.vars, AllowFS: true, BaseDir: dir}, current(t))
			require.ErrorContains(t, err, c.want)
			require.ErrorAs(t, err, new(*Error))
			require.NotContains(t, err.Error(), "input.hcl")
			require.NotContains(t, err.Error(), "pulumi_files")
		})
	}
}

func TestHCLWithTheJSONFlag(t *testing.T) {
	_, err := Prepare(pool, Source{Text: inEnv("1"), JSON: true})
	require.ErrorContains(t, err, "Leave `json` unset")
}

func TestAFailedRequestIsNotARefusal(t *testing.T) {
	down := errors.New("connection refused")
	_, err := jobOf(t, Source{Text: inEnv("1")}, func(context.Context, string, string) (json.RawMessage, error) { return nil, down })
	require.Same(t, down, err)
}

func TestErrorsQuoteNoSecret(t *testing.T) {
	t.Parallel()
	const secret = "hunter2\nhunter2"
	withVariable := func(declaration, body string) Source {
		return Source{Text: "variable \"v\" {" + declaration + "}\n" + inTask(body), AllowFS: true,
			Vars: map[string]string{"v": secret}, SecretVars: map[string]bool{"v": true}}
	}
	for want, source := range map[string]Source{
		"line 5, column 16: Unsuitable value type":     withVariable("", "kill_timeout = upper(var.v)"),
		"line 5, column 17: Invalid function argument": withVariable("", "user = parseint(var.v, 10)"),
		"line 5, column 8: Call to file failed":        withVariable("", "user = file(var.v)"),
		`An argument named "nope"`:                     withVariable("", "nope = var.v"),
		`hcl2.vars["v"]`:                               withVariable("type = bool", ""),
		"line 4, column 1: Unsupported argument":       {Text: inTask("hunter2 = 1"), SecretText: true},
		"Unset variable [secret]":                      {Text: "variable \"hunter2\" {}\n" + inTask(""), SecretText: true},
		"line 4, column 10: Invalid escape":            {Text: inTask(`user = "h\unter2"`), SecretText: true},
		"Invalid JSON":                                 {Text: `{"ID": hunter2}`, SecretText: true},
	} {
		_, err := jobOf(t, source, current(t))
		require.ErrorContains(t, err, want)
		require.NotContains(t, strings.ToLower(err.Error()), "unter2")
	}
}
