package render_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/provider/pack/render"
)

// tree maps paths to their text. A text that starts with "-> " makes a symbolic link.
type tree map[string]string

const mainJob = "shop/templates/main.nomad.tpl"

func metadata(name, more string) string {
	return fmt.Sprintf("app { url = \"https://example.com\" }\npack {\nname = %q\nversion = \"1.2.3\"\n}\n%s", name, more)
}

// packAt returns the files of a pack that is named like its folder, with one job.
func packAt(folder, variables, job string, dependencies ...string) tree {
	return tree{
		folder + "/metadata.hcl":             metadata(path.Base(folder), strings.Join(dependencies, "\n")),
		folder + "/variables.hcl":            variables,
		folder + "/templates/main.nomad.tpl": job,
	}
}

func shop(variables, job string, dependencies ...string) tree {
	return packAt("shop", variables, job, dependencies...)
}

func (files tree) with(more ...tree) tree {
	all := maps.Clone(files)
	for _, other := range more {
		maps.Copy(all, other)
	}
	return all
}

// render writes the files into a new working directory, and renders the pack in its folder shop.
func (files tree) render(t *testing.T, request render.Request) (*render.Result, error) {
	t.Helper()
	request.WorkDir, request.Dir = t.TempDir(), "shop"
	for name, text := range files {
		name, text = filepath.Join(request.WorkDir, name), strings.ReplaceAll(text, "$WORK", request.WorkDir)
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			require.NoError(t, os.Symlink(target, name))
		} else {
			require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
		}
	}
	return render.Render(request, func(string) {})
}

func (files tree) mustRender(t *testing.T, request render.Request) *render.Result {
	t.Helper()
	result, err := files.render(t, request)
	require.NoError(t, err)
	return result
}

func (files tree) text(t *testing.T, request render.Request) string {
	t.Helper()
	return files.mustRender(t, request).Jobs[mainJob]
}

func (files tree) refusal(t *testing.T, request render.Request) string {
	t.Helper()
	_, err := files.render(t, request)
	require.Error(t, err)
	return err.Error()
}

var plain = render.Request{}

// vars returns a request with the variables of a JSON object.
func vars(t *testing.T, object string) (request render.Request) {
	require.NoError(t, json.Unmarshal([]byte(object), &request.Vars))
	return request
}

func varFiles(names ...string) render.Request { return render.Request{VarFiles: names} }

func TestFilesAreSortedIntoJobsPartialsAndOthers(t *testing.T) {
	result := shop("", `[[ template "a" ]] [[ template "b" ]] [[ template "c" ]]`, `dependency "off" { enabled = false }`).with(tree{
		"shop/templates/deep/er.nomad.tpl":    "\ufeffdeep\r\n",
		"shop/templates/blank.nomad.tpl":      " \n<no value>\t",
		"shop/templates/_a.txt":               `never shown [[ define "a" ]]A[[ end ]]`,
		"shop/templates/_parts/b.nomad.tpl":   `never shown [[ define "b" ]]B[[ end ]]`,
		"shop/deps/off/templates/_c.tpl":      `[[ define "c" ]]C[[ end ]]`,
		"shop/deps/off/templates/x.nomad.tpl": "[[ broken",
		"shop/templates/deep/_notes.tpl":      `notes of [[ .Name ]]`,
		"shop/templates/._main.nomad.tpl":     "\x00\x05\x16\x07\xff",
		"shop/templates/.#main.nomad.tpl":     "-> someone@host.123",
		"shop/templates/README.md":            "[[ broken",
		"shop/outputs.tpl":                    `Deployed [[ template "a" ]].`,
	}).mustRender(t, plain)
	require.Equal(t, &render.Result{
		Name: "shop", Version: "1.2.3", Prefix: "shop/", Message: "Deployed A.",
		Jobs:      map[string]string{mainJob: "A B C", "shop/templates/deep/er.nomad.tpl": "deep\r\n"},
		Auxiliary: map[string]string{"shop/templates/deep/_notes.tpl": "notes of shop"},
	}, result)
}

func TestOnlyAJobsFaultStopsAPackThatHasJobs(t *testing.T) {
	files := shop("", "job").with(tree{"shop/outputs.tpl": `[[ fail "no message" ]]`, "shop/templates/a.tpl": "[[ broken"})
	result := files.mustRender(t, plain)
	require.Equal(t, "job", result.Jobs[mainJob])
	require.Len(t, result.Warnings, 2)
	require.Contains(t, result.Warnings[0], "shop/templates/a.tpl:1")
	require.Contains(t, result.Warnings[1], "no message")
	delete(files, mainJob)
	require.Contains(t, files.refusal(t, plain), "shop/templates/a.tpl:1")
}

func TestDependenciesHaveValuesOfTheirOwn(t *testing.T) {
	const port, own = `variable "port" { default = 1 }`, `[[ define "who" ]]%s[[ end ]][[ template "who" ]] `
	files := shop("", fmt.Sprintf(own, "shop")+`[[ var "port" .a ]] [[ var "port" .b.x ]] [[ deps_tree . ]] [[ len (deps .) ]] [[ .nope ]]`,
		`dependency "db" { alias = "a" }`, `dependency "db" { alias = "b" }`).with(
		packAt("shop/deps/db", port, fmt.Sprintf(own, "db")+`[[ var "port" . ]]`, `dependency "x" {}`, `dependency "y" {}`),
		packAt("shop/deps/db/deps/x", port, ""), packAt("shop/deps/db/deps/y", "", `[[ if .a ]]sees its parent[[ end ]]`),
		tree{"v.hcl": "a.port = 2\n\"b.x.port\": 3\ngone.port = 4"})
	result := files.mustRender(t, varFiles("v.hcl"))
	require.Equal(t, map[string]string{
		mainJob:                           "shop 2 3 [.a .a.x .a.x.y .b .b.x .b.x.y] 2 <nil>",
		"shop/a/templates/main.nomad.tpl": "db 2",
		"shop/b/templates/main.nomad.tpl": "db 1",
	}, result.Jobs)
	require.Regexp(t, `v.hcl:3: "gone.port" is skipped`, result.Warnings[0])
	require.Contains(t, files.refusal(t, vars(t, `{"a": {"port": 2}}`)), `set one by one, as "a.<name>"`)
	require.Contains(t, files.refusal(t, vars(t, `{"gone.port": 2}`)), `no variable "gone.port"`)
}

func TestBrokenPacksAreRefused(t *testing.T) {
	many := shop("", "", `dependency "d" { alias = "a" }`, `dependency "d" { alias = "b" }`)
	for folder, depth := "shop/deps/d", 0; depth < 30; folder, depth = folder+"/deps/d", depth+1 {
		uses := []string{`dependency "d" { alias = "a" }`, `dependency "d" { alias = "b" }`}
		if depth == 29 {
			uses = nil
		}
		many = many.with(packAt(folder, "", "", uses...))
	}
	wide := shop("", "")
	for i := range 150 {
		wide[fmt.Sprint("shop/files/", i)], wide[fmt.Sprint("shop/link", i)] = "", "-> files"
	}
	for want, files := range map[string]tree{
		"more than 20000 files and folders":                              wide,
		"there is no pack at":                                            {},
		"is not a pack: it has no variables.hcl":                         {"shop/metadata.hcl": metadata("shop", "")},
		"shop/metadata.hcl:6: Unsupported block":                         shop("", "", "extra {}"),
		"shop/variables.hcl:2: Function calls not":                       shop("\n"+`variable "a" { default = upper("a") }`, ""),
		`variable "a" does not fit its type`:                             shop("variable \"a\" {\ntype = number\ndefault = \"x\"\n}", ""),
		"run `nomad-pack deps vendor`":                                   shop("", "", `dependency "db" {}`),
		`two dependencies that go by "db"`:                               shop("", "", `dependency "db" {}`, `dependency "db" {}`).with(packAt("shop/deps/db", "", "")),
		"more than 200 dependencies":                                     many,
		mainJob + `:2: function "nope" not defined`:                      shop("", "\n[[ nope ]]"),
		mainJob + " gives text that is not UTF-8":                        shop("", "caf\xe9"),
		"a symbolic link to a folder that holds it":                      shop("", "").with(tree{"shop/templates/loop": "-> ."}),
		"shop/templates/more is a symbolic link that cannot be followed": shop("", "").with(tree{"shop/templates/more": "-> ../gone"}),
		"shop/templates is a symbolic link that cannot be followed": {
			"shop/metadata.hcl": metadata("shop", ""), "shop/variables.hcl": "", "shop/templates": "-> ../common",
		},
		"shop/templates is a file": {"shop/metadata.hcl": metadata("shop", ""), "shop/variables.hcl": "", "shop/templates": "../common"},
		"dependencies form a cycle: shop -> db -> shop": shop("", "", `dependency "db" {}`).with(
			packAt("shop/deps/db", "", "", `dependency "shop" {}`), tree{"shop/deps/db/deps/shop": "-> ../../.."}),
		"shop/templates/_h.tpl:2 (called from " + mainJob + `): at <fail "why">: error calling fail: why`: shop("", `[[ template "h" ]]`).with(
			tree{"shop/templates/_h.tpl": "[[ define \"h\" ]]\n[[ fail \"why\" ]][[ end ]]"}),
	} {
		require.Contains(t, files.refusal(t, plain), want)
	}
}

func TestV1(t *testing.T) {
	const name = `variable "name" { default = "x" }`
	files := shop(name, `[[ .my.name ]] [[ .shop.name ]] [[ .db.name ]] [[ .nomad_pack.pack.version ]]`, `dependency "db" {}`).with(
		packAt("shop/deps/db", name, `[[ .my.name ]] [[ .shop ]]`), tree{"a.vars": `name = "a"`, "b.vars": `shop = { name = "b" }`})
	request := vars(t, `{"db.name": "d"}`)
	request.Syntax, request.VarFiles = render.V1, []string{"a.vars"}
	require.Equal(t, map[string]string{mainJob: "a a d 1.2.3", "db/templates/main.nomad.tpl": "d "}, files.mustRender(t, request).Jobs)
	request.VarFiles = []string{"a.vars", "b.vars"}
	require.Equal(t, "b b d 1.2.3", files.text(t, request))
	require.Contains(t, files.with(tree{"shop/metadata.hcl": metadata("other", "")}).refusal(t, request), "Rename the folder")

	for _, job := range []string{`[[ .my.name ]]`, `[[ quote .shop.name ]]`, `[[ $.nomad_pack.pack.name ]]`, `[[ index .my "name" ]]`,
		`[[ define "d" ]][[ .name ]][[ end ]][[ template "d" .my ]]`} {
		require.Contains(t, shop(name, job).refusal(t, plain), "Set `syntax` to \"v1\"", job)
	}
	require.Contains(t, files.with(tree{"b.hcl": `shop = { name = "b" }`}).refusal(t, varFiles("b.hcl")), "Set `syntax` to \"v1\"")
	require.Contains(t, shop(name, `[[ var "name" . ]]`).refusal(t, render.Request{Syntax: render.V1}), "Leave `syntax` unset")
}
