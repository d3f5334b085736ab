package jobspec

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
)

var templatePieces = []string{
	"a", " ", "  ", "\n", "\n", "\n ", "\r\n", "\t", "\u00a0", "e\u0301", "\u0301", "$", "%", "$${a}", "%%{b}", "~", `\n`, `\u0041`, `"`,
	"${x}", "${~ x}", "${x ~}", "${\n x\n}", "%{ for v in [1, 2] ~}\n  ${v}\n %{~ endfor }", "%{ if x > 0 } b %{~ else ~} c %{ endif }",
	"${\"a${<<-B\n  b\n B\n}\"}",
}

func templateValue(text string, bare bool) (cty.Value, bool) {
	parse := hclsyntax.ParseExpression
	if bare {
		parse = hclsyntax.ParseTemplate
	}
	syntax, diags := parse([]byte(text), "", hcl.InitialPos)
	if diags.HasErrors() {
		return cty.NilVal, false
	}
	value, diags := syntax.Value(&hcl.EvalContext{Variables: map[string]cty.Value{"x": cty.NumberIntVal(1)}})
	return value, !diags.HasErrors()
}

// flatteningKeepsTheValue tries body in each kind of template.
func flatteningKeepsTheValue(t *testing.T, body string) {
	for i, text := range []string{body, `"` + body + `"`, "<<EOT\n" + body + "\nEOT\n", "<<-EOT\n" + body + "\n EOT\n"} {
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
		want, valid := templateValue(text, bare)
		got, stillValid := templateValue(flat, bare)
		require.Equal(t, valid, stillValid, "%q became %q", text, flat)
		require.True(t, !valid || want.RawEquals(got), "%q became %q: %#v, not %#v", text, flat, got, want)
	}
}

func TestFlatteningKeepsTheValue(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		body := ""
		for range 1 + random.IntN(10) {
			body += templatePieces[random.IntN(len(templatePieces))]
		}
		flatteningKeepsTheValue(t, body)
	}
}

func FuzzFlatten(f *testing.F) {
	for _, piece := range templatePieces {
		f.Add("  a\n " + piece)
	}
	f.Fuzz(flatteningKeepsTheValue)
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
		prepared, err := Prepare(pool, source)
		if err != nil {
			require.NotContains(t, err.Error(), cannotEvaluate().summary)
		}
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
