package jobspec

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/bounded"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestLimits(t *testing.T) {
	t.Parallel()
	harness.FillsALimit(t)
	dir := folderWith(t, map[string]string{"a": strings.Repeat("a", 9*mebibyte), "b": strings.Repeat("b", 9*mebibyte)})
	repeat := strings.Repeat
	doubling := "locals {\nl0 = \"x\"\n"
	for i := range 64 {
		doubling += fmt.Sprintf("l%d = \"${local.l%d}${local.l%[2]d}\"\n", i+1, i)
	}
	list := "variable \"v\" { type = list(string) }\n" + inEnv("1")
	for name, c := range map[string]struct {
		text, variable, want string
	}{
		"text":           {text: inEnv("1") + "#" + repeat(" ", MaxText), want: "over the limit of 2 MiB"},
		"files":          {text: inEnv(`try("${file("a")}${file("b")}", "")`), want: "over the limit of 16 MiB"},
		"variable":       {text: list, variable: repeat(" ", maxTotal), want: "over the limit of 16 MiB"},
		"brackets":       {text: inEnv(repeat("[", 100_000)), want: "line 5, column 101: Nested more than 100 levels"},
		"blocks":         {text: repeat("a {\n", 1000), want: "line 101, column 3: Nested"},
		"templates":      {text: inEnv(repeat(`"${`, 1000) + "1" + repeat(`}"`, 1000)), want: "Nested"},
		"directives":     {text: inEnv(`"` + repeat("%{if true}", 1000) + `"`), want: "Nested"},
		"JSON":           {text: repeat(`{"a":`, 100_000), want: "Nested"},
		"in JSON string": {text: `{"job": {"j": {"id": "${` + repeat("(", 1000) + `"}}}`, want: "Nested"},
		"type in JSON":   {text: `{"job": {"j": {}}, "variable": {"v": {"type": "` + repeat("list(", 1000) + `"}}}`, want: "Nested"},
		"in a variable":  {text: list, variable: repeat("[", 1000), want: `hcl2.vars["v"]: Nested`},
		"negations":      {text: inEnv(repeat("!", 100_000) + "true"), want: "more than 1000 operators"},
		"sum over lines": {text: inEnv("{ for a in [] : a =>\n" + repeat("1 +\n", 2000) + "1 }"), want: "more than 1000 operators"},
		"try":            {text: inEnv(repeat("try(", 40) + "1" + repeat(")", 40)), want: "try is nested"},
		"exponent":       {text: inEnv("1e999999999"), want: "exponent"},
		"doubling":       {text: doubling + "}\n" + inEnv("basename(local.l64)"), want: "more than 512 MiB of memory"},
		"iterations": {text: inTask(repeat("dynamic \"a\" {\nfor_each = range(1000)\ncontent {\n", 3) +
			"a = basename(1)\n" + repeat("}\n}\n", 3)), want: "repeat more than 100000 times"},
	} {
		t.Run(name, func(t *testing.T) {
			source := Source{Text: c.text, AllowFS: true, BaseDir: dir}
			if c.variable != "" {
				source.Vars = map[string]string{"v": c.variable}
			}
			_, err := Prepare(pool, source)
			require.ErrorContains(t, err, c.want)
		})
	}
}

// Unbounded, each of these takes gigabytes or more, and running out of memory ends the plugin.
func TestShortExpressionsThatGrowWithoutBoundAreRefused(t *testing.T) {
	t.Parallel()
	harness.FillsALimit(t)
	const tooLarge = "needs more than 512 MiB of memory"
	const locals = "locals {\nmb = indent(1000000, \"\\n\")\nk = range(1000)\n}\n"
	for _, expression := range []string{
		`indent(1e13, "a\nb")`,
		`try(indent(1e13, "a\nb"), "")`,
		`join(local.mb, local.k, local.k)`,
		`replace(local.mb, " ", local.mb)`,
		`length(setproduct(local.k, local.k, local.k, local.k))`,
		`"%{for a in local.k}${local.mb}%{endfor}"`,
		`split("", indent(4e7, "\n"))[0]`,
	} {
		t.Run(expression, func(t *testing.T) {
			_, err := Prepare(pool, Source{Text: inEnv("basename("+expression+")") + locals, AllowFS: true})
			require.ErrorContains(t, err, "line 5, column 5: Evaluating the job "+tooLarge)
		})
	}

	// Each level is 32 times the one before.
	growing := "v"
	for range 9 {
		growing = `[for v in ["` + strings.Repeat("${v}", 32) + `"] : ` + growing + "]"
	}
	growing = `[for v in ["x"] : ` + growing + "]"
	declared := "variable \"v\" { type = list(any) }\n" + inEnv("1")
	dir := folderWith(t, map[string]string{"vars": "v = " + growing})
	for where, source := range map[string]Source{
		"jobspec line 2, column 1": {Text: "\nvariable \"v\" { default = " + growing + " }\n" + inEnv("1")},
		`hcl2.vars["v"]`:           {Text: declared, Vars: map[string]string{"v": growing}},
		"hcl2.varFiles[0] (vars)":  {Text: declared, VarFiles: []string{"vars"}, BaseDir: dir},
	} {
		_, err := Prepare(pool, source)
		require.ErrorContains(t, err, where+": Evaluating the job "+tooLarge)
	}
	_, err := VarsFromFile(pool, declared, "v = "+growing)
	require.ErrorContains(t, err, tooLarge, "in a stored file of variables")
}

// hastyLoad spares the tests the wait for the real limit.
var hastyLoad = bounded.New("hasty", bounded.Limits{Memory: evaluationLimits.Memory, CPU: 500 * time.Millisecond}, loadInChild)

func init() { hastyLoad.Serve() }

func TestShortExpressionsThatTakeTooLongAreStopped(t *testing.T) {
	t.Parallel()
	harness.FillsALimit(t)
	aliases := `a0: &a0 x\n`
	for i := range 50 {
		aliases += fmt.Sprintf(`a%d: &a%[1]d [*a%d, *a%[2]d]\n`, i+1, i)
	}
	for _, expression := range []string{
		`format("%d", "1e600000000")`,
		`"a${"1e99999999" * 1}"`,
		`jsonencode(yamldecode("` + aliases + `"))`,
		`distinct(flatten([for a in range(100) : range(a * 1000, a * 1000 + 999)]))[0]`,
		`jsondecode("[${replace(indent(4e6, "\n"), " ", "1,")}1]")[0]`,
		`[for a in range(1000) : [for b in range(1000) : [for c in range(1000) : c if false]]][0]`,
	} {
		source := Source{Text: inEnv("basename(" + expression + ")"), AllowFS: true}
		_, err := hastyLoad.Run(t.Context(), pool, source)
		exceeded, ok := errors.AsType[*bounded.Exceeded](err)
		require.True(t, ok, "%s: %v", expression, err)
		require.ErrorContains(t, source.reject(runaway(exceeded, newDocument(source.Text))), "line 5, column 5: Evaluating the job needs more than")
	}
}

func TestOnlyASmallJobThatEvaluatesNothingStaysInThisProcess(t *testing.T) {
	for name, source := range sameAsCLI {
		text := newDocument(source.Text)
		if job, problems := readHCL(text); problems == nil && (job.callsFiles || len(job.variables) > 0) {
			require.True(t, needsChild(source, text), name)
		}
	}
	require.False(t, needsChild(Source{}, newDocument(inEnv(`upper("a")`))))
}

func TestFunctionsThatCanGrowPassUnknownsOn(t *testing.T) {
	_, err := Prepare(pool, Source{AllowFS: true, Text: inEnv(`[basename("a"), indent(parseint(uuidv4(), 16), "a"),
		format("%[1]s", uuidv4()), join(",", uuidv4()), yamldecode("${uuidv4()} "), yamldecode("a: &a [1]\nb: *a").b]`)})
	require.NoError(t, err)
}

func TestAFileNearTheLimitMayPassThroughManyFunctions(t *testing.T) {
	t.Parallel()
	dir := folderWith(t, map[string]string{"a": strings.Repeat("a", 15*mebibyte)})
	text := inEnv(strings.Repeat("trimspace(", 12)+`try(format("%s!", local.a), "")`+strings.Repeat(")", 12)+
		` == basename("a")`) + "locals { a = file(\"a\") }\n"
	_, err := Prepare(pool, Source{Text: text, AllowFS: true, BaseDir: dir})
	require.NoError(t, err)
}

func TestLongListsAndBodiesAreNotNesting(t *testing.T) {
	var body strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&body, "a%d = -1 # note\n", i)
	}
	_, err := Prepare(pool, Source{Text: inTask("config {\n" + body.String() + "b = [" + strings.Repeat("[-1], ", 2000) + "]\n}")})
	require.NoError(t, err)
}

// Unflattened, this heredoc would keep a server busy for minutes.
func TestAHeredocAtTheLimitArrivesWhole(t *testing.T) {
	t.Parallel()
	content := strings.Repeat("echo $HOME 50%\n", (MaxText-100)/15)
	job, err := jobOf(t, Source{Text: inEnv("<<EOT\n" + content + "EOT")}, current(t))
	require.NoError(t, err)
	require.True(t, content == harness.DecodeJob(t, job).TaskGroups[0].Tasks[0].Env["A"])
}
