package templates

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func parsed(t *testing.T, text string) *Template {
	t.Helper()
	template, err := Parse(text, "", "")
	require.NoError(t, err)
	return template
}

func TestReadsAreFoundWhereverTheyStand(t *testing.T) {
	// A question mark stands for a conditional read, and quotes for a literal path.
	for text, want := range map[string]string{
		`{{ key "a" }}{{ "b" | key }}{{ key ("c") }}`:                                     `key "a", key "b", key "c"`,
		`{{ "fallback" | keyOrDefault "a" }}`:                                             `keyOrDefault "a"`,
		`{{ key (printf "a/%s" .) }}{{ printf "b/%s" . | key }}`:                          `key printf "a/%s" ., key printf "b/%s" .`,
		`{{ (secret "a").Data.b | toUpper }}`:                                             `secret "a"`,
		`{{ if keyExists "a" }}{{ key "a" }}{{ else }}{{ key "b" }}{{ end }}`:             `keyExists "a", key? "a", key? "b"`,
		`{{ range ls "a" }}{{ key "b" }}{{ end }}`:                                        `ls "a", key? "b"`,
		`{{ with key "a" }}{{ key "b" }}{{ end }}`:                                        `key "a", key? "b"`,
		`{{ with $a := nomadVar "a" }}{{ key "b" }}{{ else }}{{ key "c" }}{{ end }}`:      `nomadVar "a", key "b", key? "c"`,
		`{{ with (nomadVar "a").item }}{{ key "b" }}{{ end }}`:                            `nomadVar "a", key? "b"`,
		`{{ and (nomadVarExists "a") (nomadVar "a") }}`:                                   `nomadVarExists "a", nomadVar? "a"`,
		`{{ define "x" }}{{ key "a" }}{{ template "x" }}{{ end }}{{ template "x" }}`:      `key "a"`,
		`{{ define "x" }}{{ key "a" }}{{ end }}{{ if . }}{{ template "x" }}{{ end }}`:     `key? "a"`,
		`{{/* key "a" */}}{{ range $i := loop 3 }}{{ break }}{{ end }}{{ scratch.Keys }}`: ``,
	} {
		var reads []string
		for _, call := range parsed(t, text).Calls() {
			assert.True(t, IsFunction(call.Function), call.Function)
			path, literal := call.Path()
			if literal {
				path = fmt.Sprintf("%q", path)
			}
			if call.Conditional {
				path = "? " + path
			} else {
				path = " " + path
			}
			if call.Source() != "" {
				reads = append(reads, call.Function+path)
			}
		}
		assert.Equal(t, want, strings.Join(reads, ", "), text)
	}
}

func TestASyntaxErrorHasItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"a\n{{ if . }}b":               "line 2: unexpected EOF",
		"a\r\n\r\n{{ end }}":           "line 3: unexpected {{end}}",
		"a\n{{ key \"a\"\n\n":          "line 2: unclosed action",
		"{{ $name }}":                  `line 1: undefined variable "$name"`,
		strings.Repeat(" ", 1+MaxSize): "the template is longer than 1048576 bytes",
	} {
		_, err := Parse(text, "", "")
		assert.EqualError(t, err, want)
	}
	_, err := Parse("{{ text [[ key `a` ]]", "[[", "]]")
	assert.NoError(t, err)
}

func TestLinesAreThoseThatEveryRenderingHas(t *testing.T) {
	template := parsed(t, `A=1
B={{ key "b" }} rest
{{ if . }}
maybe
{{ end }}after
{{ with secret "s" -}}
C=3
{{- end }}{{ $x := 1 }}4
D=5`)
	assert.Equal(t, []Line{{1, "A=1", true}, {2, "B=", false}, {7, "C=34", true}, {9, "D=5", true}}, template.Lines())
	assert.False(t, template.IsPlain())
	assert.True(t, parsed(t, "A=1{{/* why */}}\n").IsPlain())
	assert.Empty(t, parsed(t, "").Lines())
}

func TestTheSourceOfNestedArgumentsIsBounded(t *testing.T) {
	const depth = 2000
	calls := parsed(t, "{{ "+strings.Repeat("key (", depth)+`"a"`+strings.Repeat(")", depth)+" }}").Calls()
	require.Len(t, calls, depth)
	assert.Equal(t, []Arg{{Text: "..."}}, calls[0].Args)
	assert.Equal(t, []Arg{{Text: "a", Literal: true}}, calls[depth-1].Args)
}
