package jobspec

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// inTask wraps the body of a task, which starts on line 4.
func inTask(body string) string {
	return "job \"j\" {\ngroup \"g\" {\ntask \"t\" {\n" + body + "\n}\n}\n}\n"
}

func inEnv(expression string) string { return inTask("env {\nA = " + expression + "\n}") }

func folderWith(t testing.TB, files map[string]string) string {
	dir := t.TempDir()
	for name, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	return dir
}

var sampleFiles = map[string]string{
	"a.txt":          "plain\n",
	"tricky.txt":     "${not.hcl} %{ if x } $${y} \"quoted\" \\ <&> \t\r\nEOT\n e\u0301 🎉\x01",
	"binary":         "\xff\x00\xfe",
	"next.txt":       "conf/one.conf",
	"7":              "seven",
	"conf/one.conf":  "1",
	"conf/two.conf":  "2",
	"conf/sub/x.yml": "files: [a.txt, tricky.txt]",
}

const everyVariable = `
variable "text" { type = string }
variable "untyped" {}
variable "number" { type = number }
variable "flag" { type = bool }
variable "list" { type = list(string) }
variable "set" { type = set(number) }
variable "object" { type = object({ a = number, b = map(string) }) }
variable "inferred" { default = [1] }
variable "nothing" { default = null }
variable "unset" { default = "default" }
variables { short = false }
`

var sameAsCLI = map[string]Source{
	"plain":                      {Text: inEnv(`"${NOMAD_PORT_http} $${x} ${attr.kernel.name}"`)},
	"BOM and CRLF":               {Text: "\uFEFF" + strings.ReplaceAll(inEnv("<<EOT\none\ntwo\nEOT"), "\n", "\r\n")},
	"no newline after a comment": {Text: inEnv(`file("a.txt")`) + "# end"},
	"variables": {Text: everyVariable + inEnv(`jsonencode(var)`), Vars: map[string]string{
		"text": sampleFiles["tricky.txt"], "untyped": `["a"]`, "number": "12345678901234567890", "flag": "true",
		"list": `["a", 1, null, "$${x}"]`, "set": "[2, 1, 2]", "object": `{a = "1", "b": {c = true}}`,
		"inferred": `["2"]`, "nothing": `{a = [null]}`, "short": `"true"`,
	}},
	"every function": {Text: inEnv(`jsonencode([file("tricky.txt"), filebase64("binary"), fileexists("a.txt"),
		fileexists("no"), fileset(".", "**/*.{conf,yml}"), fileset("conf", "none*"), abspath("conf/../a.txt"),
		basename("a/b.c"), dirname("a/b.c"), pathexpand("~/x")])`)},
	"nested calls": {Text: inEnv(`file(abspath(file("next.txt")))`)},
	"odd arguments": {Text: inEnv(`join("", [file(7), file(["a.txt"]...), file(
		"a.txt", # why
	)])`)},
	"variables and locals": {Text: `variable "name" {}
		locals {
			content = file(local.path)
			path    = "${local["folder"]}/${var.name}.conf"
		}
		locals { folder = lower("CONF") }
		` + inEnv("local.content"), Vars: map[string]string{"name": "two"}},
	"heredoc": {Text: inEnv("<<-EOT\n  a ${file(\"tricky.txt\")} ${NOMAD_X}\n  %{ for f in fileset(\"conf\", \"*\") ~}\n" +
		"  ${file(\"conf/${f}\")}\n  %{ endfor }\n  EOT")},
	"try and can": {Text: inEnv(`jsonencode([try(file("no"), file("a.txt")), try(file("binary"), "bad"),
		can(file("no")), try(fileexists("conf"), "folder")])`)},
	"conditional":             {Text: inEnv(`jsonencode([for f in ["no", "a.txt"] : fileexists(f) ? file(f) : "none"])`)},
	"decoded file":            {Text: inEnv(`join("", [for f in yamldecode(file("conf/sub/x.yml")).files : file(f)])`)},
	"runtime names in a path": {Text: inEnv(`file(split(" ", "a.txt ${meta.rack} ${NOMAD_X}")[0])`)},
	"taken names": {Text: `variable "pulumi_files" { default = "a.txt" }` + "\n" +
		inEnv(`join("", [for var in [var.pulumi_files] : file(var)])`)},
	"dynamic blocks": {Text: `job "j" {
		dynamic "group" {
			for_each = { first = "conf", second = "conf/sub" }
			iterator = g
			labels   = ["${g.key}-${basename(g.value)}"]
			content {
				task "t" {
					dynamic "template" {
						for_each = fileset(g.value, "*")
						content {
							data        = file("${g.value}/${template.value}")
							destination = "${NOMAD_TASK_DIR}/${template.key}"
						}
					}
					config {
						mount { source = abspath(g.value) }
					}
				}
			}
		}
	}`},
	"long templates": {Text: inTask("env {\nA = <<-EOT\n" +
		strings.Repeat("    $a 5% $${b} \"c\" \\n ${NOMAD_X}\n\n      ${~ upper(\"x\") ~}  \n   z\n", 200) +
		"  EOT\nB = \"" + strings.Repeat(`$a \n %b \u00e9`, 200) + "${file(\"a.txt\")}\"\n}")},
	"JSON syntax": {Text: `{"variable": {"names": {"type": "list(string)"}}, "locals": {"all": ["${file(\"a.txt\")}"]},
		"job": {"j": {"//": "${", "meta": {"a": "${local.all[0]}", "long": "` + strings.Repeat(`$a \"b\" ${1}\n`, 200) + `"},
			"dynamic": {"group": {"for_each": "${var.names}", "iterator": "it", "labels": ["${basename(it.value)}"],
				"content": {"meta": {"b": "${try(file(it.value), \"none\")}"}}}}}}}`,
		Vars: map[string]string{"names": `["conf/one.conf", "no"]`}},
	"API JSON":           {Text: `{"Job": {"ID": "j", "TaskGroups": [{"Name": "g", "Count": 0}]}}`, JSON: true},
	"bare API JSON":      {Text: `{"id": "j", "taskGroups": [{"name": "g"}]}`, JSON: true},
	"lower-case wrapper": {Text: `{"job": {"ID": "j", "Meta": {"a": "${b}"}}}`, JSON: true},
}

func jobOf(t testing.TB, source Source, parse ParseFunc) ([]byte, error) {
	prepared, err := Prepare(pool, source)
	if err != nil {
		return nil, err
	}
	return prepared.Job(t.Context(), parse)
}

func TestJobIsTheSameAsTheCLIMakes(t *testing.T) {
	t.Parallel()
	dir := folderWith(t, sampleFiles)
	for name, source := range sameAsCLI {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source.AllowFS, source.BaseDir = true, dir
			want := harness.JobFile{Dir: dir, Text: source.Text, JSON: source.JSON, Vars: source.Vars}.Parsed(t)
			for _, parse := range []ParseFunc{current(t), old(t)} {
				got, err := jobOf(t, source, parse)
				require.NoError(t, err)
				require.Equal(t, want, harness.DecodeJob(t, got))
			}
		})
	}
}

// A path is worked out here and again by the cluster, so each function must give the same result in both.
func TestFunctionsAgreeWithTheCluster(t *testing.T) {
	t.Parallel()
	arguments := map[string]string{
		"abs": `-1`, "base64decode": `"YQ=="`, "base64encode": `"a"`, "can": `1`, "ceil": `1.5`, "chomp": `"a\n"`,
		"chunklist": `["a", "b"], 1`, "cidrhost": `"10.0.0.0/8", 2`, "cidrnetmask": `"10.0.0.0/8"`,
		"cidrsubnet": `"10.0.0.0/8", 8, 2`, "cidrsubnets": `"10.0.0.0/8", 4, 4`, "coalesce": `null, "", "b"`,
		"coalescelist": `[], ["a"]`, "compact": `["", "a"]`, "concat": `["a"], ["b"]`, "contains": `["a"], "a"`,
		"convert": `[1], list(string)`, "csvdecode": `"a\n1"`, "distinct": `["a", "a"]`, "element": `["a", "b"], 3`,
		"flatten": `[["a"], "b"]`, "floor": `1.5`, "format": `"%03d", 1`, "formatdate": `"YYYY", "2020-01-02T00:00:00Z"`,
		"formatlist": `"%s!", ["a"]`, "indent": `2, "a\nb"`, "index": `["a", "b"], 1`, "join": `"-", ["a", "b"]`,
		"jsondecode": `"[1]"`, "jsonencode": `"<"`, "keys": `{a = 1}`, "length": `["a"]`, "log": `8, 2`,
		"lookup": `{a = 1}, "b", 2`, "lower": `"A"`, "max": `1, 2`, "md5": `"a"`, "merge": `{a = 1}, {b = 2}`,
		"min": `1, 2`, "parseint": `"ff", 16`, "pow": `2, 3`, "range": `3`, "regex_replace": `"abc", "b+", "x"`,
		"replace": `"a/b/", "/b/", "x"`, "reverse": `"ab"`, "rsadecrypt": `"a", "b"`,
		"setintersection": `["a", "b"], ["b"]`, "setproduct": `["a"], ["b", "c"]`, "setunion": `["b"], ["a"]`,
		"sha1": `"a"`, "sha256": `"a"`, "sha512": `"a"`, "signum": `-3`, "slice": `["a", "b"], 1, 2`,
		"sort": `["b", "a"]`, "split": `",", "a,b"`, "strlen": `"é"`, "strrev": `"ab"`, "substr": `"abc", 1, 1`,
		"timeadd": `"2020-01-02T00:00:00Z", "1h"`, "title": `"a b"`, "trim": `"xax", "x"`, "trimprefix": `"ab", "a"`,
		"trimspace": `" a "`, "trimsuffix": `"ab", "b"`, "try": `{}.a, 1`, "upper": `"a"`, "urlencode": `"a b"`,
		"uuidv5": `"dns", "a"`, "values": `{a = 1}`, "yamldecode": `"a: [1]"`, "yamlencode": `{a = [1]}`,
		"zipmap": `["a"], [1]`,
	}
	require.ElementsMatch(t, slices.Collect(maps.Keys(pureFunctions)), slices.Collect(maps.Keys(arguments)))
	var env strings.Builder
	for name, args := range arguments {
		call := fmt.Sprintf("%s(%s)", name, args)
		if name == "rsadecrypt" {
			call = "can(" + call + ")"
		}
		fmt.Fprintf(&env, "%s = basename(urlencode(jsonencode(%s)))\n", name, call)
	}
	source := Source{Text: inTask("env {\n" + env.String() + "}"), AllowFS: true}
	got, err := jobOf(t, source, current(t))
	require.NoError(t, err)
	require.Equal(t, harness.JobFile{Text: source.Text}.Parsed(t), harness.DecodeJob(t, got))
}

func TestJSONNeedsNoFlagAndNoCluster(t *testing.T) {
	for _, text := range []string{
		`{"Job": {"ID": "j", "Future": {"n": 12345678901234567890}, "TaskGroups": [{"Name": "g", "new": "<"}]}}`,
		"\uFEFF\r\n" + `{"id": "j", "Future": {"n": 12345678901234567890}, "taskgroups": [{"name": "g", "new": "<"}]}`,
	} {
		job, err := jobOf(t, Source{Text: text}, nil)
		require.NoError(t, err)
		require.Equal(t, `{"Future":{"n":12345678901234567890},"ID":"j","TaskGroups":[{"Name":"g","new":"<"}]}`, string(job))
	}
}

func TestJSONSyntaxMayStartWithBlankLines(t *testing.T) {
	job, err := jobOf(t, Source{Text: "\uFEFF\r\n\t" + `{"job": {"web": {}}}`, JSON: true}, current(t))
	require.NoError(t, err)
	require.Equal(t, "web", *harness.DecodeJob(t, job).ID)
}

func TestVolatile(t *testing.T) {
	for text, want := range map[string]bool{
		inEnv(`"${uuidv4()}"`):                           true,
		`locals { a = bcrypt("x") }` + "\n" + inEnv("1"): true,
		`{"job": {"j": {"meta": {"a": "${uuidv4()}"}}}}`: true,
		inEnv(`"uuidv4()" # uuidv4()`):                   false,
		inEnv(`uuidv5("dns", "a")`):                      false,
	} {
		prepared, err := Prepare(pool, Source{Text: text})
		require.NoError(t, err)
		require.Equal(t, want, prepared.Volatile(), text)
	}
}
