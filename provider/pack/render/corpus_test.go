//go:build shared

package render_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/provider/pack/render"
)

func TestPublicPacksRenderAsNomadPackRendersThem(t *testing.T) {
	root, err := filepath.Abs(filepath.Join(os.Getenv("SHARED"), "packs"))
	require.NoError(t, err)
	files, err := filepath.Glob(filepath.Join(root, "*", "expected.json"))
	require.NoError(t, err)
	require.NotEmpty(t, files, "set SHARED to the folder that holds packs/")
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		var cases []struct {
			VarFiles                []string
			Syntax, Refused, Varies string
			Jobs, Auxiliary         map[string]string
		}
		require.NoError(t, json.Unmarshal(text, &cases))
		dir := filepath.Dir(file)
		for i, want := range cases {
			t.Run(fmt.Sprint(filepath.Base(dir), "/", i), func(t *testing.T) {
				request := render.Request{WorkDir: dir, Dir: ".", VarFiles: want.VarFiles, Syntax: want.Syntax}
				got, err := render.Render(request, func(string) {})
				if want.Refused != "" {
					require.Error(t, err, want.Refused)
					t.Logf("%s\n%s", want.Refused, err)
					return
				}
				require.NoError(t, err)
				t.Log(got.Warnings)
				switch {
				case want.Auxiliary != nil:
					require.Equal(t, want.Auxiliary, got.Auxiliary)
				case want.Varies == "":
					require.Equal(t, want.Jobs, got.Jobs)
				default:
					// Another order of keys, or another UUID, leaves the length as it is.
					require.ElementsMatch(t, slices.Collect(maps.Keys(want.Jobs)), slices.Collect(maps.Keys(got.Jobs)))
					for name, text := range want.Jobs {
						require.Len(t, got.Jobs[name], len(text), name)
					}
					again, err := render.Render(request, func(string) {})
					require.NoError(t, err)
					require.True(t, maps.Equal(got.Jobs, again.Jobs) || len(got.Warnings) > 0, "the text varies with no warning")
				}
			})
		}
	}
}
