package render_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/provider/pack/render"
)

func TestFunctions(t *testing.T) {
	const variables = `variable "v" {
  default = { n = 65, f = 0.5, words = ["a", "b\""], rows = [{ k = 1 }], m = { e = 5, b = 2, d = 4, a = 1, c = 3 } }
}`
	for job, want := range map[string]string{
		`[[ keys (var "v.m" .) ]] [[ values (var "v.m" .) ]]`:                                    "[a b c d e] [1 2 3 4 5]",
		`[[ var "v.n" . | kindOf ]] [[ var "v.f" . | kindOf ]]`:                                  "int float64",
		`[[ var "v.rows" . | typeOf ]] [[ var "v.words" . | typeOf ]]`:                           "[]map[string]interface {} []interface {}",
		`[[ var "v.words" . | toStringList ]] [[ toStringList "x" ]]`:                            `["a", "b\""] ["x"]`,
		`<[[ var "nope" . ]][[ var "v.words.0" . ]][[ (var "v" .).nope ]]>`:                      "<>",
		`[[ meta "pack.version" . ]]<[[ meta "pack" . ]]> [[ (metas .).app.url ]]`:               "1.2.3<> https://example.com",
		`[[ define "d" ]]out[[ end ]][[ tpl "[[ template \"d\" ]] [[ . ]]" 1 ]]`:                 "out 1",
		`[[ define "d" ]]a[[ end ]][[ tpl "[[ define \"d\" ]]b[[ end ]]" . ]][[ template "d" ]]`: "a",
		`<[[ tpl "[[ tpl \"\" . ]]" . ]]>`:                                                       "<>",
		`[[ range until 2000 ]][[ template "d" ]][[ end ]][[ define "d" ]][[ "" ]][[ end ]]x`:    "x",
		`[[ (customSpew | withIndent "_" | withDisableCapacities).Sdump (list 1) ]]`:             "([]interface {}) (len=1) {\n_(int) 1\n}\n",
		`[[ spewPrintf "%v" (var "v.m" .) ]]`:                                                    "map[a:1 b:2 c:3 d:4 e:5]",
		`{{ left }} ${alone} [[ sha512sum "" | trunc 6 ]]`:                                       "{{ left }} ${alone} cf83e1",
		`[[ toDate "2006-01-02" "2020-03-04" | date "2006" ]]`:                                   "2020",
		`[[ if false ]][[ uuidv4 ]][[ end ]]x`:                                                   "x",
	} {
		result := shop(variables, job).mustRender(t, plain)
		require.Equal(t, want, result.Jobs[mainJob], job)
		require.Empty(t, result.Warnings, job)
	}
	for job, want := range map[string]string{
		`[[ must_var "v.nope" . ]]`:   `there is no variable "v.nope"`,
		`[[ must_meta "pack" . ]]`:    `no text at "pack"`,
		`[[ var "v" .nope ]]`:         "its last argument must be a pack",
		`[[ .nope.x ]]`:               "nil pointer evaluating a pack's context",
		`[[ nomadVariable "a" "b" ]]`: "Call `getVariable` in the program",
	} {
		require.Contains(t, shop(variables, job).refusal(t, plain), want)
	}
}

func TestWhatDiffersAtEachRunIsAWarning(t *testing.T) {
	for _, call := range []string{"uuidv4", "now", "randAlphaNum 4", "randInt 1 9", `shuffle "ab"`, `date "2006" ""`, `encryptAES "a" "b"`} {
		warnings := shop("", "[["+call+"]][["+call+"]]").mustRender(t, plain).Warnings
		require.Len(t, warnings, 1, call)
		require.Contains(t, warnings[0], mainJob+" calls "+strings.Fields(call)[0])
		require.Contains(t, warnings[0], "redeploys")
	}
	require.Contains(t, shop("", `"[[ packPath ]]"`).mustRender(t, plain).Warnings[0], "holds the path of the pack's folder")
}

func TestTheEnvironmentAndNamesAreHiddenUntilAllowed(t *testing.T) {
	t.Setenv("HIDDEN", "visible")
	files := shop("", `<[[ env "HIDDEN" ]]|[[ expandenv "$HIDDEN $STAGE" ]]|[[ getHostByName "localhost" ]]>`)
	result := files.mustRender(t, plain)
	require.Equal(t, "<| |>", result.Jobs[mainJob])
	require.Regexp(t, `(?s)"HIDDEN".*allowEnv.*"STAGE".*allowDns`, strings.Join(result.Warnings, "\n"))

	result = files.mustRender(t, render.Request{Env: map[string]string{"STAGE": "dev"}, AllowDNS: true})
	require.Equal(t, "<| dev|127.0.0.1>", result.Jobs[mainJob])
	require.Len(t, result.Warnings, 1)
}

func TestAPackReadsOnlyItsOwnFilesUntilAllowed(t *testing.T) {
	around := tree{"outside.txt": "private", "shop-2/x.txt": "private", "lib/x.nomad.tpl": "private", "declarations.hcl": ""}
	for name, files := range map[string]tree{
		"relative":    shop("", `[[ fileContents "outside.txt" ]]`),
		"absolute":    shop("", `[[ fileContents "$WORK/outside.txt" ]]`),
		"dots":        shop("", `[[ fileRelative "../outside.txt" . ]]`),
		"same prefix": shop("", `[[ fileContents "shop-2/x.txt" ]]`),
		"linked file": shop("", `[[ fileRelative "link" . ]]`).with(tree{"shop/link": "-> ../outside.txt"}),
		"linked path": shop("", `[[ fileRelative "up/outside.txt" . ]]`).with(tree{"shop/up": "-> .."}),
		"template":    shop("", "-> $WORK/outside.txt"),
		"folder":      shop("", "").with(tree{"shop/templates/lib": "-> ../../lib"}),
		"variables":   shop("-> ../declarations.hcl", "private"),
		"dependency":  shop("", "", `dependency "../../db" { alias = "db" }`).with(packAt("db", "", "private")),
	} {
		files = files.with(around)
		require.Regexp(t, "leads outside the pack. Set `allowFs`", files.refusal(t, plain), name)
		jobs := files.mustRender(t, render.Request{AllowFS: true}).Jobs
		require.Len(t, jobs, 1, name)
		for _, text := range jobs {
			require.Equal(t, "private", text, name)
		}
	}
	require.Contains(t, shop("", `[[ fileContents "absent.txt" ]]`).refusal(t, plain), "outside the pack", "no answer on what exists")

	inside := shop("", `[[ fileRelative "a" . ]][[ fileRelative "b" . ]][[ fileContents "shop/own.txt" ]]`).with(around, tree{
		"shop/own.txt": "[[", "shop/a": "-> own.txt", "shop/b": "-> $WORK/shop/own.txt", "shop/unused": "-> ../lib", "shop/broken": "-> x",
	})
	require.Equal(t, "[[[[[[", inside.text(t, plain))
	require.Contains(t, shop("", `[[ fileRelative "templates" . ]]`).refusal(t, plain), "not a regular file")
}

func TestRunawaysAreRefusedAtTheirLimits(t *testing.T) {
	const again = `variable "again" { default = "[[ tpl (var \"again\" .) . ]]" }`
	huge := filepath.Join(t.TempDir(), "huge")
	require.NoError(t, os.WriteFile(huge, nil, 0o600))
	require.NoError(t, os.Truncate(huge, 1<<30))
	for job, want := range map[string]string{
		`[[ define "r" ]][[ template "r" ]][[ end ]][[ template "r" ]]`: "nest deeper than the limit of 1000",
		`[[ tpl (var "again" .) . ]]`:                                   "nest deeper than the limit of 1000",
		`[[ range 1000000 ]][[ repeat 100000 "x" ]][[ end ]]`:           "text passes the limit of 16 MiB",
		`[[ fileContents "` + huge + `" ]]`:                             "pass the limit of 32 MiB",
	} {
		refusal := shop(again, job).refusal(t, render.Request{AllowFS: true})
		require.Contains(t, refusal, want)
		require.Contains(t, refusal, mainJob)
		require.Less(t, len(refusal), 500)
	}
}
