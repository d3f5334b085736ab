package pack_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestGetPackNeedsNoCluster(t *testing.T) {
	t.Parallel()
	s := harness.NewStack(t)
	s.Setenv("STAGE", "dev")
	s.Setenv("CREDENTIAL", "not-for-packs")
	s.Program(harness.Calls(map[string]string{
		"shop": `getPack {path: shop, allowEnv: [STAGE], vars: {v: {none: [], on: true, n: 3, list: [{half: 0.5}]}}}`,
		"old":  `getPack {path: old, syntax: v1, allowFs: true}`,
	}))
	writePack(s, "shop", `variable "v" {}`, map[string]string{"web": `[[ var "v" . | toJson ]] [[ env "STAGE" ]][[ env "CREDENTIAL" ]]`})
	s.WriteFile("shop/templates/notes.tpl", "notes")
	s.WriteFile("shop/outputs.tpl", "done[[ $_ := now ]]")
	writePack(s, "old", `variable "file" { default = "near.txt" }`, map[string]string{"web": `[[ fileContents .my.file ]]`})
	s.WriteFile("near.txt", "beside the pack")

	output := s.Up().Output
	require.Contains(t, output, web+` reads the environment variable "CREDENTIAL", and gets nothing`)
	require.Contains(t, output, "shop/outputs.tpl calls now")
	require.Equal(t, map[string]any{
		"shop": map[string]any{
			"name": "shop", "version": "1.0.0", "commit": "", "message": "done",
			"jobs":      map[string]any{web: `{"list":[{"half":0.5}],"n":3,"none":[],"on":true} dev`},
			"auxiliary": map[string]any{"shop/templates/notes.tpl": "notes"},
		},
		"old": map[string]any{
			"name": "old", "version": "1.0.0", "commit": "", "message": "", "auxiliary": map[string]any{},
			"jobs": map[string]any{"old/templates/web.nomad.tpl": "beside the pack"},
		},
	}, s.Outputs())
}

func TestARefusalReachesTheUser(t *testing.T) {
	t.Parallel()
	s := harness.NewStack(t)
	s.Program("resources: {shop: {type: nomad:Pack, properties: {path: shop, vars: {password: {fn::secret: marker-of-a-secret}}}}}")
	const password = `variable "password" {}`
	writePack(s, "shop", password, nil)
	require.NoError(t, os.Symlink(s.WriteFile("outside.txt", "private"), filepath.Join(s.Dir, "shop", "link")))
	for _, c := range []struct{ variables, template, want string }{
		{password, `[[ repeat 4000000000 "x" ]]`, web + " needs more than 512 MiB of memory"},
		{password, "\n" + `[[ fail (var "password" .) ]]`, web + ":2"},
		{password, `[[ fileRelative "link" . ]]`, "leads outside the pack. Set `allowFs`"},
		{password, `[[ .my.password ]]`, "Set `syntax` to \"v1\""},
		{`variable "passwords" { default = "" }`, "job", `The nearest name is "passwords"`},
		{password + "\n" + `variable "replicas" { description = "How many to run." }`, "job", "How many to run."},
	} {
		writePack(s, "shop", c.variables, map[string]string{"web": c.template})
		output := s.Fail("preview").Output
		require.Contains(t, output, c.want)
		require.NotContains(t, output, "marker-of-a-secret")
	}
}
