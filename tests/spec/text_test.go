package spec_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/provider/codegen"
	"github.com/puluminomad/pulumi-nomad/tests/program"
)

var (
	seed  = flag.Uint64("seed", 1, "the seed of the texts that generated programs must keep")
	texts = flag.Int("texts", 300, "how many random texts each of those programs holds")
)

// fragments are what one of the languages, or Pulumi, gives a meaning.
var fragments = []string{
	"\n", "\n", "\n", "\n\n", "\r\n", "\r", "\t", " ", "  ", `"`, `""`, `"""`, "'", "'''", "`", `\`, `\\`, `\n`, `\u0041`, `\x`, "\\\n",
	"$", "$$", "${", "$${", "${X}", "$${X}", "${pulumi.stack}", "%{", "{{", "{", "}", "%s", "#", " #", "//", "/*", "*/", ": ", "- ", "? ", "|", ">",
	"---", "...", "<<", "&a", "*a", "!!str", "~", "=", "null", "true", "no", "0x1F", "1e3", "007", "2001-01-01", "1:30",
	"fn::join", "fn::toJSON", "FN::fileAsset", "fn::nomad:getJob", "class", "__proto__", "constructor", "toString", "__class__", "__meta", "a", "snake_case", "camelCase",
	"\x00", "\x1b", "\x7f", "\u0085", "\u00a0", "\u2028", "\u202e", "\ufeff", "\ufffd", "é", "e\u0301", "日本", "🎉", "\U000e0001",
}

// awkwardTexts returns each fragment alone, texts that once broke a program, and random ones.
func awkwardTexts() []string {
	all := append([]string{"", "\tindented\n\tlines\n", "two\nlines\n\n", strings.Repeat("long ", 14_000)}, fragments...)
	random := rand.New(rand.NewPCG(*seed, 0))
	for range *texts {
		// Every other text has no hidden character, so that it can become a raw string.
		from := fragments
		if random.IntN(2) == 0 {
			from = append([]string{"\n", "\n", "\n", "\n", "\n", "\n", "\n", "\n"}, fragments[:len(fragments)-14]...)
		}
		var text string
		for range 1 + random.IntN(9) {
			text += from[random.IntN(len(from))]
		}
		all = append(all, text)
	}
	return all
}

// keepsText runs a generated program with texts as values, as keys, as the only key of a map and as a
// file, and compares them with the inputs that the engine stored.
func keepsText(t *testing.T, language string) {
	const perJob = 60
	p, want := codegen.Program{Name: "texts"}, map[string]any{}
	all, namespace := awkwardTexts(), idle(t).Namespace(t)
	for start := 0; start < len(all); start += perJob {
		values, keys, lone := []any{}, object{}, []any{}
		for _, text := range all[start:min(start+perJob, len(all))] {
			values = append(values, text)
			if len(text) < 1000 {
				keys[text], lone = text, append(lone, object{text: "v"})
			}
		}
		name := fmt.Sprint("job-", start)
		task := object{"name": "t", "driver": "none", "config": object{"values": values, "keys": []any{keys}, "lone": lone}}
		want[name] = object{"id": name, "namespace": namespace, "groups": []any{object{"name": "g", "tasks": []any{task}}}}
		p.Resources = append(p.Resources, codegen.Resource{Type: "Job", Name: name, Inputs: object{"spec": want[name]}})
	}
	file := "\ufeff" + strings.Join(all, "")
	p.Resources[0].Inputs["triggers"] = object{"file": codegen.File("text")}

	schema, err := os.ReadFile(program.Checkout(t).Path("provider/cmd/pulumi-resource-nomad/schema.json"))
	require.NoError(t, err)
	sdk, err := codegen.NewSDK(schema, "")
	require.NoError(t, err)
	code, err := sdk.Source(language, p)
	require.NoError(t, err)
	dir := writeProject(t, language, code)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "text"), []byte(file), 0o600))

	s := program.Open(t, idle(t), dir)
	s.Up()
	require.Equal(t, file, s.Resource("job-0").Inputs["triggers"].(object)["file"])
	for name, spec := range want {
		require.Equal(t, spec, s.Resource(name).Inputs["spec"])
	}
}

func TestAGeneratedProgramKeepsAnyText(t *testing.T) {
	t.Parallel()
	for _, language := range []string{"python", "typescript", "go", "yaml"} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			keepsText(t, language)
		})
	}
}
