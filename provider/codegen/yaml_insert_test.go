package codegen

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func testSDK(t *testing.T) *SDK {
	schema, err := os.ReadFile("../cmd/pulumi-resource-nomad/schema.json")
	require.NoError(t, err)
	sdk, err := NewSDK(schema, "3.0.0")
	require.NoError(t, err)
	return sdk
}

func namespaceProgram(inputs map[string]any) Program {
	return Program{Resources: []Resource{{Type: "Namespace", Name: "new", Inputs: inputs}}}
}

func TestInsertKeepsAllOtherText(t *testing.T) {
	sdk, p := testSDK(t), namespaceProgram(map[string]any{"description": "a\nb\n"})
	const entry = "new:\n  type: nomad:Namespace\n  properties:\n    description: |\n      a\n      b\n"
	const asJSON = `"new":{"properties":{"description":"a\nb\n"},"type":"nomad:Namespace"}`
	by2, by4 := moveIn(entry, 2), moveIn(entry, 4)
	for name, c := range map[string]struct{ before, gone, added, after string }{
		"comments":       {"# top\nresources: # all\n", "", by2 + "\n", "  # old\n  old: {type: x} # end\n# foot\noutputs: {}\n"},
		"deeper":         {"---\nResources:\n", "", by4 + "\n", "\n    old:\n        text: |+\n            kept\n\n"},
		"no last break":  {"resources:\n", "", by2 + "\n", "  old:\n    text: |\n      kept"},
		"no entries":     {"resources:\n", "", by2, "outputs: {}\n"},
		"empty braces":   {"name: é\nresources:", " {}\n", "\n" + by2, ""},
		"no section":     {"name: p", "", "\nresources:\n" + by2 + "\n", ""},
		"other breaks":   {"name: \"a\u2028b\"\nresources:\n", "", by2 + "\n", "  old: {}\n"},
		"JSON":           {`{"name": "é", "resources": {`, "", asJSON + ", ", `"old": {}}}`},
		"JSON, no entry": {`{"resources": {`, "", asJSON, "}}\n"},
		"JSON, bare":     {"{", "", `"resources":{` + asJSON + "}, ", `"name": "p"}`},
	} {
		for _, saved := range []func(string) string{
			func(text string) string { return text },
			func(text string) string { return byteOrderMark + strings.ReplaceAll(text, "\n", "\r\n") },
		} {
			program := c.before + c.gone + c.after
			got, err := sdk.Insert(saved(program), p)
			require.NoError(t, err, name)
			if strings.Contains(program, "\n") || saved("") == "" {
				require.Equal(t, saved(c.before+c.added+c.after), got, name)
			}
		}
	}
}

func TestInsertAddsTheSectionsThatTheResourcesNeed(t *testing.T) {
	sdk := testSDK(t)
	text, err := sdk.Insert("name: p\n# Ours.\nresources:\n  old: {}\n", namespaceProgram(map[string]any{
		"description": Secret("text"), "meta": map[string]any{"<<": "merge"},
	}))
	require.NoError(t, err)
	require.Regexp(t, `(?s)^name: p\nvariables:.*_empty: ""\n\nconfig:\n  text:.*\n\n# Ours.\nresources:\n  new:`, text)

	again := namespaceProgram(map[string]any{"meta": map[string]any{"<<": "merge"}})
	again.Resources[0].Name = "newer"
	text, err = sdk.Insert(text, again)
	require.NoError(t, err)
	require.Equal(t, 1, strings.Count(text, "_empty:"))
}

func TestInsertRefusesWhatItCannotKeep(t *testing.T) {
	sdk := testSDK(t)
	for program, want := range map[string]string{
		"":                           "holds no program",
		"resources: [":               "yaml: line",
		"\xff\xfen\x00":              "not UTF-8",
		"resources:\n  - old\n":      "without changing the rest",
		"resources:\n  new: {}\n":    "without changing the rest",
		"description: |\n  no break": "without changing the rest",
	} {
		_, err := sdk.Insert(program, namespaceProgram(map[string]any{}))
		require.ErrorContains(t, err, want, program)
	}
}
