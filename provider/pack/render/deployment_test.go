package render_test

import (
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/puluminomad/pulumi-nomad/provider/pack/render"
)

var toDeploy = render.Request{Deployment: &render.Deployment{}}

func metaOf(t *testing.T, job string) map[string]string {
	file, diagnostics := hclsyntax.ParseConfig([]byte(job), "", hcl.InitialPos)
	require.Empty(t, diagnostics, job)
	value, diagnostics := file.Body.(*hclsyntax.Body).Blocks[0].Body.Attributes["meta"].Expr.Value(&hcl.EvalContext{
		Functions: map[string]function.Function{"merge": stdlib.MergeFunc},
		Variables: map[string]cty.Value{"given": cty.ObjectVal(map[string]cty.Value{"a": cty.StringVal("1\n")})},
	})
	require.Empty(t, diagnostics, job)
	meta := map[string]string{}
	for key, item := range value.Elements() {
		meta[key.AsString()] = item.AsString()
	}
	return meta
}

func TestJobsGetTheMetaKeysOfNomadPack(t *testing.T) {
	want := map[string]string{
		"a": "1\n", "pack.name": "shop", "pack.job": "web", "pack.deployment_name": "shop",
		"pack.registry": "<<local folder>>", "pack.version": "<<none>>",
	}
	for _, meta := range []string{
		`meta { a = "1\n" }`, "meta {\n# é\na = <<-E\n  1\n  E\n}", "meta {\r\na = \"1\\n\" // note\r\n}",
		`meta = { a = "1\n", "pack.name" = "theirs" }`, `meta = given`,
	} {
		job := "job \"web\" {\n" + meta + "\ngroup \"g\" {\nmeta { b = 2 }\n}\n}\n"
		text := shop("", job).text(t, toDeploy)
		require.Equal(t, want, metaOf(t, text), meta)
		require.Equal(t, strings.Count(job, "\n"), strings.Count(text, "\n"), "lines keep their numbers")
	}

	for _, meta := range []string{`meta { for = "x" }`, "meta {\n# why\nfor = \"x\"\nin = \"y\"\n}", "meta {\nif = \"y\"\nfor = \"x\"\n}"} {
		text := shop("", "job \"web\" {\n"+meta+"\n}").text(t, toDeploy)
		require.Equal(t, "x", metaOf(t, text)["for"], meta)
	}

	fromGit := render.Request{Deployment: &render.Deployment{Registry: "team", Ref: `v"${1}`}}
	require.Equal(t, map[string]string{
		"pack.name": "shop", "pack.job": "web", "pack.deployment_name": `shop@v"${1}`, "pack.registry": "team", "pack.version": `v"${1}`,
	}, metaOf(t, shop("", "job \"web\" {\n}").text(t, fromGit)))

	for _, job := range []string{"not a job {", `{"Job": {}}`, "job \"web\" {\ndynamic \"meta\" {}\n}"} {
		result := shop("", job).mustRender(t, toDeploy)
		require.Equal(t, job, result.Jobs[mainJob])
		require.Contains(t, result.Warnings[0], "gets no `pack.*` meta keys")
	}
}

func TestADeploymentNeedsAJobTemplate(t *testing.T) {
	files := shop("", "").with(tree{"shop/templates/a.tpl": "[[ never parsed"})
	require.Equal(t, []string{`With these variables, pack "shop" renders no job.`}, files.mustRender(t, toDeploy).Warnings)
	delete(files, mainJob)
	require.Contains(t, files.refusal(t, toDeploy), "has no job to deploy")
}

func TestAJobThatReadsFilesItselfNeedsAllowFs(t *testing.T) {
	files := shop("", "job \"web\" {\nregion = \"${file(\"region.txt\")}\"\n}")
	require.Contains(t, files.refusal(t, toDeploy), "Set `allowFs`")
	require.Contains(t, files.text(t, render.Request{AllowFS: true, Deployment: &render.Deployment{}}), `file("region.txt")`)
	for _, function := range []string{"abspath", "basename", "dirname", "pathexpand", "fileexists"} {
		refusal := shop("", "job \"web\" {\nregion = "+function+"(\"a/b\")\n}").refusal(t, toDeploy)
		require.Regexp(t, "calls "+function+".*Set `allowFs`", refusal)
	}
}

func TestTwoTemplatesCannotGiveOneJob(t *testing.T) {
	job := func(label, body string) string { return "job \"" + label + "\" {\n" + body + "\n}\n" }
	inApps := render.Request{Deployment: &render.Deployment{Namespace: "apps"}}
	for other, same := range map[string]bool{
		job("web", ""):                   true,
		job("other", `id = "web"`):       true,
		job("web", `namespace = "apps"`): true,
		`{"Job": {"ID": "web"}}`:         true,
		"variable \"n\" { default = \"w\" }\nlocals { id = \"${var.n}eb\" }\n" + job("other", "id = local.id"): true,
		job("other", ""):                  false,
		job("web", `id = "other"`):        false,
		job("web", `namespace = "b"`):     false,
		job("web", `region = "eu"`):       false,
		job("web", `id = lower("OTHER")`): false,
	} {
		_, err := shop("", job("web", "")).with(tree{"shop/templates/other.nomad.tpl": other}).render(t, inApps)
		if same {
			require.ErrorContains(t, err, mainJob+` and shop/templates/other.nomad.tpl both give the job "web"`, other)
		} else {
			require.NoError(t, err, other)
		}
	}
}

func TestNomadVariables(t *testing.T) {
	block := func(label, path, items string) string {
		return "nomad_variable \"" + label + "\" {\npath = \"" + path + "\"\nitems = " + items + "\n}\n"
	}
	files := shop(block("own", "a", `{ n = 1.5, on = true, list = [1, "x"] }`), "", `dependency "db" {}`, `dependency "db" { alias = "twin" }`).
		with(packAt("shop/deps/db", block("login", "b", `{ user = "u" }`), ""))
	require.Equal(t, []render.NomadVariable{
		{Name: "own", Path: "a", Items: map[string]string{"n": "1.5", "on": "true", "list": `[1,"x"]`}},
		{Name: "db.login", Path: "b", Items: map[string]string{"user": "u"}},
	}, files.mustRender(t, toDeploy).Variables)

	require.Contains(t, shop(block("x", "a", "{ k = 1 }")+block("y", "a", "{ k = 2 }"), "").refusal(t, toDeploy), "give different items")
	require.Contains(t, shop(block("x", "a", `"text"`), "").refusal(t, toDeploy), "shop/variables.hcl:1: the items of nomad_variable")
}
