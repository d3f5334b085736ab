package render_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/provider/pack/render"
)

func typed(kind, more string) tree {
	return shop("variable \"v\" {\ntype = "+kind+"\n"+more+"\n}", `[[ var "v" . | toJson ]]`)
}

const service = `object({ name = string, port = optional(number, 80), note = optional(string) })`

func TestEachSourceOfAValueHasItsOwnRules(t *testing.T) {
	for _, c := range []struct{ kind, value, asDefault, inVarFile, inVars string }{
		{"number", `"3"`, `3`, `"3"`, `3`},
		{"bool", `"false"`, `false`, `"false"`, `false`},
		{"string", `1.5`, `"1.5"`, `1.5`, `"1.5"`},
		{"any", `[1, "a", null]`, `[1,"a",null]`, `[1,"a",null]`, `[1,"a",null]`},
		{"set(string)", `["b", "a", "b"]`, `["a","b"]`, `["b","a","b"]`, `["a","b"]`},
		{"list(string)", `[]`, `[]`, `[]`, `[]`},
		{"map(number)", `{"a": "1"}`, `{"a":1}`, `{"a":"1"}`, `{"a":1}`},
		{"object({ a = string })", `{}`, `{}`, `{}`, `{}`},
		{service, `{"name": "a"}`, `{"name":"a","note":null,"port":80}`, `{"name":"a","port":80}`, `{"name":"a","note":null,"port":80}`},
		{"list(" + service + ")", `[{"name": "a"}]`,
			`[{"name":"a","note":null,"port":80}]`, `[{"name":"a"}]`, `[{"name":"a","note":null,"port":80}]`},
		{"object({ a = number })", `{"a": 1, "b": 2}`, `{"a":1}`, `{"a":1,"b":2}`, `{"a":1,"b":2}`},
	} {
		require.Equal(t, c.asDefault, typed(c.kind, "default = "+c.value).text(t, plain), c)
		files := typed(c.kind, "").with(tree{"v.hcl": "v = " + c.value, "v.JSON": `{"v": ` + c.value + `}`})
		require.Equal(t, c.inVarFile, files.text(t, varFiles("v.hcl")), c)
		require.Equal(t, c.inVarFile, files.text(t, varFiles("v.JSON")), c)
		require.Equal(t, c.inVars, files.text(t, vars(t, `{"v": `+c.value+`}`)), c)
	}
}

func TestTheStrongestValueWins(t *testing.T) {
	files := typed("string", `default = "default"`).with(tree{
		"a.hcl": "\ufeffv = \"first\"\r\nv: \"a\" # the last of a file\r\n", "b.json": "\ufeff" + `{"v": "${b}"}`, "empty.hcl": "",
	})
	require.Equal(t, `"a"`, files.text(t, varFiles("b.json", "a.hcl", "empty.hcl")))
	require.Equal(t, `"${b}"`, files.text(t, varFiles("a.hcl", "b.json")))
	for given, want := range map[string]string{`{"v": "[[ x ]] ${y}"}`: `"[[ x ]] ${y}"`, `{"v": null}`: `"a"`} {
		request := vars(t, given)
		request.VarFiles = []string{"a.hcl"}
		require.Equal(t, want, files.text(t, request))
	}
}

func TestBadValuesAreNamed(t *testing.T) {
	files := shop(`
variable "replicas" {
  description = "How many to run."
  type        = number
  validation {
    condition     = var.replicas > 0 && length(reverse([var.replicas])) == strlen(reverse("x"))
    error_message = "Run at least one."
  }
}
variable "limits" {
  type    = object({ cpu = number, disk = number })
  default = {}
}`, "job").with(tree{
		"typo.hcl": "replicas = 1\nlimit = {}", "null.hcl": "replicas = null", "call.hcl": "\nreplicas = max(1)",
		"list.json": "[]", "v.yaml": "", "index.hcl": "limits[0] = 1",
	})
	for want, request := range map[string]render.Request{
		"\"replicas\" needs a value, in `vars` or a var file: How many to run.": plain,
		`"replicas" needs a value`:                                  varFiles("null.hcl"),
		`no variable "REPLICA". The nearest name is "replicas"`:     vars(t, `{"REPLICA": 1}`),
		`typo.hcl:2: pack "shop" declares no variable "limit". The`: varFiles("typo.hcl"),
		`cannot reach into a value: set all of "limits"`:            vars(t, `{"limits.cpu": 1}`),
		`"replicas" is invalid (shop/variables.hcl:6): Run at`:      vars(t, `{"replicas": 0}`),
		`"limits.cpu" must be of type number`:                       vars(t, `{"replicas": 1, "limits": {"cpu": "much"}}`),
		"call.hcl:2: Function calls not allowed":                    varFiles("call.hcl"),
		"as one object in JSON":                                     varFiles("list.json"),
		"must end in .hcl or .json":                                 varFiles("v.yaml"),
		"index.hcl:1: a key must be the name of a variable":         varFiles("index.hcl"),
		"absent.hcl: no such file":                                  varFiles("absent.hcl"),
	} {
		require.Contains(t, files.refusal(t, request), want)
	}
	warnings := files.mustRender(t, vars(t, `{"replicas": 1, "limits": {"cpu": 1, "dsik": 1}}`)).Warnings
	require.Len(t, warnings, 2)
	require.Contains(t, warnings[0], `"limits.dsik" is not in the variable's type`)
	require.Contains(t, warnings[1], `"limits.disk" is not set`)
}

func TestOnlyTemplatesThatReadAnUnknownVariableAreUnknown(t *testing.T) {
	files := shop("variable \"later\" {}\nvariable \"on\" { default = false }", "known").with(tree{
		"shop/templates/all.nomad.tpl":   `[[ vars . ]]`,
		"shop/templates/inner.nomad.tpl": `[[ tpl "[[ var \"later.x\" . ]]" . ]]`,
		"shop/templates/off.nomad.tpl":   `[[ if var "on" . ]][[ var "later" . ]][[ end ]]`,
		"shop/outputs.tpl":               `[[ must_var "later" . ]]`,
	})
	result := files.mustRender(t, render.Request{Unknown: []string{"later"}})
	require.Equal(t, map[string]string{mainJob: "known"}, result.Jobs)
	require.Equal(t, []string{"shop/templates/all.nomad.tpl", "shop/templates/inner.nomad.tpl"}, result.UnknownJobs)
	require.True(t, result.MessageUnknown)
	require.Empty(t, result.Warnings)

	require.Len(t, files.mustRender(t, render.Request{AllUnknown: true}).UnknownJobs, 4)
	require.Len(t, files.mustRender(t, render.Request{Unknown: []string{"later"}, Syntax: render.V1}).UnknownJobs, 4)
	require.Contains(t, files.refusal(t, render.Request{Unknown: []string{"latter"}}), `nearest name is "later"`)
}

func TestNoErrorOrWarningShowsASecret(t *testing.T) {
	request := vars(t, `{"pw": "hunter$two[[ hunter ]]"}`)
	request.Secret = []string{"pw"}
	const pw, hidden = `variable "pw" {}`, "details are hidden"
	for job, want := range map[string]string{
		`[[ var "pw" . | b64enc | fail ]]`:                   hidden,
		`[[ range var "pw" . ]][[ end ]]`:                    hidden,
		`[[ tpl (var "pw" .) . ]]`:                           hidden,
		`[[ (vars .).pw | upper | fileContents ]]`:           "allowFs",
		`[[ fileRelative (var "pw" . | upper) . ]]`:          "no such file",
		`[[ if var "pw" . ]][[ fail "Too weak." ]][[ end ]]`: "Too weak.",
		`[[ var "pw" . ]][[ var "pw" ]]`:                     "wrong number of args",
		`[[ var "pw" . ]][[ nomadRegions ]]`:                 "getRegions",
		`[[ fail (printf "%#v %s" . (spewDump .)) ]]`:        "error calling fail",
	} {
		refusal := shop(pw, job).refusal(t, request)
		require.Contains(t, refusal, want, job)
		require.Contains(t, refusal, mainJob+":1", job)
		require.NotRegexp(t, `(?i)hunter|aHVudGVy`, refusal, job)
	}
	require.NotContains(t, shop(pw, `[[ var "pw" . | expandenv ]]`).mustRender(t, request).Warnings[0], "two")
	validated := shop("variable \"pw\" {\nvalidation {\ncondition = parseint(var.pw, 10) > 0\nerror_message = \"x\"\n}\n}", "")
	require.NotContains(t, validated.refusal(t, request), "hunter")
}

func TestUnsetVariablesCanBeAllowed(t *testing.T) {
	const rule = "validation {\ncondition = var.%s != null\nerror_message = \"is checked\"\n}\n"
	declared := "variable \"pool\" { default = null }\nvariable \"on\" { default = true }\n" +
		"variable \"bare\" {\n" + strings.ReplaceAll(rule, "%s", "bare") + "}\n"
	files := shop(declared, `[[ ne (var "pool" .) nil ]] [[ ne (var "bare" .) nil ]] [[ ne (var "on" .) nil ]]`).with(tree{"off.hcl": "on = null"})
	require.Contains(t, files.refusal(t, plain), "set `allowUnsetVars`")
	require.Equal(t, "false false true", files.text(t, render.Request{AllowUnsetVars: true}))
	require.Equal(t, "false false false", files.text(t, render.Request{AllowUnsetVars: true, VarFiles: []string{"off.hcl"}}))

	checked := shop("variable \"pool\" {\ndefault = null\n"+strings.ReplaceAll(rule, "%s", "pool")+"}", "")
	require.Contains(t, checked.refusal(t, render.Request{AllowUnsetVars: true}), "is checked")
}

func TestUndeclaredNamesCanBeIgnored(t *testing.T) {
	files := shop(`variable "port" { default = 1 }`, `[[ var "port" . ]]`).with(tree{"all.hcl": "port = 2\nother = 3\ndb.port = 4"})
	request := vars(t, `{"prot": 5}`)
	request.VarFiles, request.Unknown = []string{"all.hcl"}, []string{"later"}
	require.Equal(t, 3, strings.Count(files.refusal(t, request), "set `ignoreMissingVars`"))

	request.IgnoreMissingVars = true
	result := files.mustRender(t, request)
	require.Equal(t, "2", result.Jobs[mainJob])
	require.Len(t, result.Warnings, 2, "only the names in vars")
	require.Contains(t, result.Warnings[0], `no variable "prot". The nearest name is "port"`)
}
