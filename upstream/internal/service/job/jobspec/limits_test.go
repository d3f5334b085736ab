package jobspec

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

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
		"doubling":       {text: doubling + "}\n" + inEnv("basename(local.l64)"), want: "A local is larger than 64 MiB"},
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

// FuzzFlatten checks that a flattened template has the value of the original.
func FuzzFlatten(f *testing.F) {
	for _, seed := range []string{
		"a\n", "  a\n\n   b\n", " $${a} %%{b} $ % $$ \\n \" \r\n", "  ${x}\n ${~ x ~} \n  a\n", "${x}\n  a\n",
		" %{ for v in [1, 2] ~}\n  ${v}\n %{~ endfor }\n", "\t\u00a0e\u0301\n ${\"a${<<-B\n  b\n B\n}\"}\n", " ${~x}", `\u0041\t`,
	} {
		f.Add(seed)
	}
	ctx := &hcl.EvalContext{Variables: map[string]cty.Value{"x": cty.NumberIntVal(1)}}
	value := func(text string, bare bool) (cty.Value, bool) {
		parse := hclsyntax.ParseExpression
		if bare {
			parse = hclsyntax.ParseTemplate
		}
		syntax, diags := parse([]byte(text), "", hcl.InitialPos)
		if diags.HasErrors() {
			return cty.NilVal, false
		}
		v, diags := syntax.Value(ctx)
		return v, !diags.HasErrors()
	}
	f.Fuzz(func(t *testing.T, body string) {
		for i, text := range []string{body, `"` + body + `"`, "<<EOT\n" + body + "EOT\n", "<<-EOT\n" + body + " EOT\n"} {
			bare, lex := i == 0, hclsyntax.LexExpression
			if bare {
				lex = hclsyntax.LexTemplate
			}
			original := &document{text: text}
			if _, problems := makeSafe(original, lex, bare, false); problems != nil || checkText(text) != nil {
				continue
			}
			tokens, _ := lex([]byte(text), "", hcl.InitialPos)
			flat := original.rewrite(flatten(tokens, bare, 0)).text
			want, valid := value(text, bare)
			got, stillValid := value(flat, bare)
			require.Equal(t, valid, stillValid, "%q became %q", text, flat)
			require.True(t, !valid || want.RawEquals(got), "%q became %q: %#v, not %#v", text, flat, got, want)
		}
	})
}

// FuzzPrepare checks that nothing panics, and that what is sent is well formed and asks for no file.
func FuzzPrepare(f *testing.F) {
	for _, source := range sameAsCLI {
		if len(source.Text) < 2000 {
			f.Add(source.Text, source.Vars["names"])
		}
	}
	f.Add("variable \"names\" { type = map(list(bool)) }\n"+inEnv("basename(var.names.a[0])"), "{a = [true]}")
	f.Fuzz(func(t *testing.T, text, variable string) {
		// Reading calls become calls on paths alone, so that no input makes the fuzzer read this machine's files.
		text = strings.NewReplacer("filebase64", "dirname", "fileexists", "abspath", "fileset", "format", "file", "basename").Replace(text)
		source := Source{Text: text, AllowFS: true}
		if variable != "" {
			source.Vars = map[string]string{"names": variable}
		}
		prepared, err := prepare(source)
		if err != nil || prepared.apiJob != nil {
			return
		}
		sent, problems := readHCL(&document{text: prepared.hcl.text})
		if len(problems) > 0 && strings.Contains(problems[0].summary, "more than") {
			return // a lookup is a little deeper than the call that it replaces
		}
		require.Empty(t, problems, prepared.hcl.text)
		require.False(t, sent.callsFiles, prepared.hcl.text)
		for line := range prepared.hcl.lines() {
			original, _ := prepared.hcl.find(line+1, 3).position()
			require.LessOrEqual(t, original, strings.Count(text, "\n")+1)
		}
	})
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
