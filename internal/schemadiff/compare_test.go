package schemadiff

import (
	"fmt"
	"strings"
	"testing"
)

const base = `{"name": "n",
 "config": {"variables": {"token": {"type": "string", "secret": true}}},
 "provider": {"inputProperties": {"address": {"type": "string"}}},
 "resources": {"n:R": {
  "inputProperties": {"in": {"type": "array", "items": {"$ref": "#/types/n:In"}}}, "requiredInputs": [],
  "properties": {"out": {"$ref": "#/types/n:Out"}}, "required": ["out"]}},
 "functions": {"n:f": {"outputs": {"properties": {"meta": {"type": "object", "additionalProperties": {"type": "string"}}}}}},
 "types": {
  "n:In": {"properties": {"a": {"type": "integer"}, "next": {"$ref": "#/types/n:In"}}, "required": [ ]},
  "n:Out": {"properties": {"b": {"type": "boolean"}}, "required": [  ]},
  "n:Kind": {"enum": [{"value": "batch"}]}}}`

func TestCompare(t *testing.T) {
	for _, c := range []struct{ from, to, breaking, additions string }{
		{`"n"`, `"n"`, "", ""},
		{`"n:f"`, `"n:g"`, "n:f: missing", "n:g: added"},
		{`"address"`, `"url"`, "provider input address: missing", "provider input url: added"},
		{`"integer"`, `"number"`, "n:In a: changed type (integer became number)", ""},
		{`"additionalProperties": {"type": "string"}`, `"additionalProperties": {"$ref": "pulumi.json#/Any"}`,
			"n:f output meta: changed type (map of string became map of pulumi.json#/Any)", ""},
		{`"type": "array", "items": {"$ref": "#/types/n:In"}`, `"$ref": "#/types/n:In"`,
			"n:R input in: changed type (list of n:In became n:In)", ""},
		{`"requiredInputs": []`, `"requiredInputs": ["in"]`, "n:R input in: newly required input", ""},
		{`"required": [ ]`, `"required": ["a"]`, "n:In a: newly required input", ""},
		{`"required": [  ]`, `"required": ["b"]`, "", ""},
		{`"n:f": {`, `"n:f": {"inputs": {"properties": {"x": {"type": "string"}}, "required": ["x"]},`,
			"n:f input x: newly required input", "n:f input x: added"},
		{`"required": ["out"]`, `"required": []`, "n:R output out: output may now be absent", ""},
		{`"secret": true`, `"secret": false`, "config token: no longer secret", ""},
		{`"batch"`, `"system"`, "n:Kind value batch: missing", "n:Kind value system: added"},
	} {
		if !strings.Contains(base, c.from) {
			t.Fatalf("the schema has no %s", c.from)
		}
		report := Compare(parse(t, base), parse(t, strings.Replace(base, c.from, c.to, 1)))
		got, want := fmt.Sprint(report.Breaking, report.Additions), fmt.Sprintf("[%s] [%s]", c.breaking, c.additions)
		if got != want {
			t.Errorf("with %s: got %s, want %s", c.to, got, want)
		}
	}
}

func TestOtherFilesAreRefused(t *testing.T) {
	for _, text := range []string{"", "[]", `{"format_version": "1.0"}`} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), "not a Pulumi schema") {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func parse(t *testing.T, text string) *Schema {
	t.Helper()
	s, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}
