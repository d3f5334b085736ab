package jobspec

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestLimits(t *testing.T) {
	t.Parallel()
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
		"doubling":       {text: doubling + "}\n" + inEnv("basename(local.l64)"), want: "more than 128 MiB"},
		"iterations": {text: inTask(repeat("dynamic \"a\" {\nfor_each = range(1000)\ncontent {\n", 3) +
			"a = basename(1)\n" + repeat("}\n}\n", 3)), want: "repeat more than 100000 times"},
	} {
		t.Run(name, func(t *testing.T) {
			source := Source{Text: c.text, AllowFS: true, BaseDir: dir}
			if c.variable != "" {
				source.Vars = map[string]string{"v": c.variable}
			}
			_, err := prepare(source)
			require.ErrorContains(t, err, c.want)
		})
	}
}

// Unchecked, each of these takes terabytes or days, and running out of memory ends the plugin.
func TestShortExpressionsThatGrowWithoutBoundAreRefused(t *testing.T) {
	t.Parallel()
	const tooLarge, tooLong = "need more than 128 MiB", "repeat more than 500000 times"
	const locals = "locals {\nmb = indent(1000000, \"\\n\")\nk = range(1000)\n}\n"
	aliases := `a0: &a0 x\n`
	for i := range 50 {
		aliases += fmt.Sprintf(`a%d: &a%[1]d [*a%d, *a%[2]d]\n`, i+1, i)
	}
	for expression, want := range map[string]string{
		`yamldecode("` + aliases + `").a0`:                            tooLarge,
		`indent(1e13, "a\nb")`:                                        tooLarge,
		`try(indent(1e13, "a\nb"), "")`:                               tooLarge,
		`format("%9999999999999d", 1)`:                                tooLarge,
		`format("%.9999999999999f", 1)`:                               tooLarge,
		`format(replace(local.mb, " ", "%[1]s"), local.mb)`:           tooLarge,
		`formatlist("%99999999d", local.k)[0]`:                        tooLarge,
		`formatlist("%s%d", local.mb, local.k)[0]`:                    tooLarge,
		`join(local.mb, local.k, local.k)`:                            tooLarge,
		`replace(local.mb, " ", local.mb)`:                            tooLarge,
		`regex_replace(local.mb, " ", local.mb)`:                      tooLarge,
		`regex_replace(local.mb, " +", replace(local.mb, " ", "$0"))`: tooLarge,
		`length(setproduct(local.k, local.k, local.k, local.k))`:      tooLarge,
		`jsonencode([for a in local.k : { (local.mb) = a }])`:         tooLarge,
		`"%{for a in local.k}${local.mb}%{endfor}"`:                   tooLarge,
		`"` + strings.Repeat("${local.mb}", 1000) + `"`:               tooLarge,
		`"a${"1e99999999" * 1}"`:                                      tooLarge,
		`[for a in local.k : [for b in local.k : b if false]][0][0]`:  tooLong,
	} {
		t.Run(expression[:min(len(expression), 50)], func(t *testing.T) {
			_, err := prepare(Source{Text: inEnv("basename("+expression+")") + locals, AllowFS: true})
			require.ErrorContains(t, err, want)
			require.ErrorContains(t, err, "line 5")
		})
	}

	doubling := `["${v}${v}"]`
	for range 45 {
		doubling = `[for v in ["${v}${v}"] : ` + doubling + "]"
	}
	doubling = `[for v in ["x"] : ` + doubling + "]"
	_, err := prepare(Source{Text: "variable \"v\" { default = " + doubling + " }\n" + inEnv("1")})
	require.ErrorContains(t, err, tooLarge, "as a default")
	_, err = prepare(Source{Text: "variable \"v\" { type = list(any) }\n" + inEnv("1"), Vars: map[string]string{"v": doubling}})
	require.ErrorContains(t, err, tooLarge, "as a variable")
	_, problems := readVariablesFile(newDocument("v = " + doubling))
	require.Len(t, problems, 1)
	require.Contains(t, problems[0].summary, tooLarge, "in a stored file of variables")
}

func TestFunctionsThatCanGrowPassUnknownsOn(t *testing.T) {
	_, err := prepare(Source{AllowFS: true, Text: inEnv(`[basename("a"), indent(parseint(uuidv4(), 16), "a"),
		format("%[1]s", uuidv4()), join(",", uuidv4()), yamldecode("${uuidv4()} "), yamldecode("a: &a [1]\nb: *a").b]`)})
	require.NoError(t, err)
}

func TestAFileNearTheLimitMayPassThroughManyFunctions(t *testing.T) {
	t.Parallel()
	dir := folderWith(t, map[string]string{"a": strings.Repeat("a", 15*mebibyte)})
	text := inEnv(strings.Repeat("trimspace(", 12)+`try(format("%s!", local.a), "")`+strings.Repeat(")", 12)+
		` == basename("a")`) + "locals { a = file(\"a\") }\n"
	_, err := prepare(Source{Text: text, AllowFS: true, BaseDir: dir})
	require.NoError(t, err)
}

func TestLongListsAndBodiesAreNotNesting(t *testing.T) {
	var body strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&body, "a%d = -1 # note\n", i)
	}
	_, err := prepare(Source{Text: inTask("config {\n" + body.String() + "b = [" + strings.Repeat("[-1], ", 2000) + "]\n}")})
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

// BenchmarkJob shows that time and memory grow with the size of the job and no faster.
func BenchmarkJob(b *testing.B) {
	dir := folderWith(b, sampleFiles)
	groups := func(env string) func(int) string {
		return func(size int) string {
			var text strings.Builder
			for i := 0; text.Len() < size; i++ {
				fmt.Fprintf(&text, "group \"g%d\" {\ntask \"t\" {\ndriver = \"exec\"\nenv {\nA = %s\n}\n}\n}\n", i, env)
			}
			return "job \"j\" {\n" + text.String() + "}\n"
		}
	}
	for _, shape := range []struct {
		name string
		text func(size int) string
	}{
		{"groups", groups(`"${NOMAD_PORT_http}"`)},
		{"files", groups(`file("a.txt")`)},
		{"heredoc", func(size int) string {
			return inEnv("<<EOT\n" + strings.Repeat("echo $HOME and more\n", size/20) + "EOT")
		}},
	} {
		for _, size := range []int{35_000, 350_000, 2_000_000} {
			source := Source{Text: shape.text(size), AllowFS: true, BaseDir: dir}
			run := func(step string, work func() error) {
				b.Run(fmt.Sprintf("%s/%s/%dkB", step, shape.name, size/1000), func(b *testing.B) {
					b.SetBytes(int64(size))
					b.ReportAllocs()
					for b.Loop() {
						require.NoError(b, work())
					}
				})
			}
			parse := current(b)
			run("prepare", func() error { _, err := Prepare(source); return err })
			run("prepare+parse", func() error { _, err := jobOf(b, source, parse); return err })
		}
	}
}
