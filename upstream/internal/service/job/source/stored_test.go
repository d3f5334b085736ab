package source

import (
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const scalingJob = `{"ID": "web${x}", "Meta": {"a": "hush"}, "TaskGroups": [
	{"Name": "fixed"}, {"Name": "auto", "Scaling": {"Max": 7}}, {"Name": "paused", "Scaling": {"Max": 2, "Enabled": false}}]}`

func requireHCL(t *testing.T, text string) {
	t.Helper()
	_, problems := hclsyntax.ParseConfig([]byte(text), "", hcl.InitialPos)
	require.Empty(t, problems, text)
}

func TestAPlaceholderHasOnlyTheIDAndWhatScales(t *testing.T) {
	stored := Placeholder(decoded(t, scalingJob))
	requireHCL(t, stored.Source)
	assert.Equal(t, `job "web$${x}" { group "auto" { scaling { enabled = true max = 7 } } group "paused" { scaling { enabled = false max = 2 } } }`,
		strings.Join(strings.Fields(strings.TrimPrefix(stored.Source, placeholderHead)), " "))
	assert.Empty(t, Text(stored))
}

func TestAStoredSourceParsesByItself(t *testing.T) {
	const body = "\n/* A remark. */\njob \"web\" {}\n"
	const text, list = `variable "a" {}` + body, `variable "a" { type = list(string) }` + body
	flag := func(value string) map[string]string { return map[string]string{"a": value} }
	for name, c := range map[string]struct {
		given      api.JobSubmission
		readsFiles bool
		// shown is what a reader sees of the source.
		shown       string
		placeholder bool
	}{
		"plain":             {given: api.JobSubmission{Source: body}, shown: body},
		"with a BOM":        {given: api.JobSubmission{Source: "\uFEFF" + body}, shown: "\uFEFF" + body},
		"JSON with a BOM":   {given: api.JobSubmission{Format: "json", Source: "\uFEFF{}"}, shown: "{}"},
		"text as a default": {given: api.JobSubmission{Source: text, VariableFlags: flag(`"${x}"`)}, shown: "variable \"a\" {\n  default = \"\\\"$${x}\\\"\"\n}" + body},
		"a list as a default": {
			given: api.JobSubmission{Source: list, VariableFlags: flag(`["z"]`)}, shown: "variable \"a\" {\n  type = list(string)\n  default = [\"z\"]\n}" + body,
		},
		"a value from a file": {given: api.JobSubmission{Source: text, Variables: "a = 3\n"}, shown: "variable \"a\" {\n  default = 3\n}" + body},
		"a secret variable":   {given: api.JobSubmission{Source: text}, shown: text, placeholder: true},
		"reads files":         {given: api.JobSubmission{Source: body}, readsFiles: true, shown: body, placeholder: true},
		"secret":              {placeholder: true},
		"too large":           {given: api.JobSubmission{Source: text, VariableFlags: flag(strings.Repeat("a", maxStored/2))}, placeholder: true},
	} {
		t.Run(name, func(t *testing.T) {
			stored := startable(c.given, decoded(t, scalingJob), c.readsFiles)
			assert.Equal(t, c.shown, Text(stored))
			assert.Equal(t, c.placeholder, strings.HasPrefix(stored.Source, placeholderHead))
			if stored.Format != "json" {
				requireHCL(t, stored.Source)
			}
		})
	}
}
