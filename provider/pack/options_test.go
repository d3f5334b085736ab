package pack

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
)

func TestResourceOptionsReachTheChildrenOrGiveAWarning(t *testing.T) {
	paths := []string{"triggers.build", `["namespace"]`, "vars.tag", "*"}
	require.Equal(t, paths[:2], pathsFor(child{token: JobToken}, paths))
	require.Equal(t, paths[1:2], pathsFor(child{token: variableToken, inPackNamespace: true}, paths))
	require.Empty(t, pathsFor(child{token: variableToken}, paths))

	require.Empty(t, optionWarnings(&rpc.ConstructRequest{
		IgnoreChanges: paths[:2], ReplaceOnChanges: paths[:2], AdditionalSecretOutputs: []string{"message"},
		ResourceHooks: &rpc.ConstructRequest_ResourceHooksBinding{AfterCreate: []string{"h"}},
	}))
	warnings := strings.Join(optionWarnings(&rpc.ConstructRequest{
		Name: "shop", IgnoreChanges: paths, ReplaceOnChanges: []string{"ref"}, AdditionalSecretOutputs: []string{"message", "jobspec"},
		ResourceHooks: &rpc.ConstructRequest_ResourceHooksBinding{AfterUpdate: []string{"h"}, OnError: []string{"h"}},
	}), "\n")
	require.Contains(t, warnings, "`ignoreChanges` has no effect on vars.tag, * of Pack \"shop\"")
	require.Contains(t, warnings, "`replaceOnChanges` has no effect on ref of")
	require.Contains(t, warnings, "`additionalSecretOutputs` has no effect on jobspec of")
	require.Contains(t, warnings, "`hooks` has no effect on afterUpdate, onError of")
}

// notPassedOn has the inputs of Job that a Pack does not pass on as they are, each with the reason.
var notPassedOn = map[string]string{
	"jobspec":          "the rendered template",
	"spec":             "a template gives text",
	"json":             "Job recognises JSON by itself",
	"hcl2.allowFs":     "follows the Pack's allowFs",
	"hcl2.baseDir":     "paths start at the Pulumi project, as those of the templates do",
	"hcl2.vars":        "a pack has variables of its own",
	"hcl2.varFiles":    "a pack has var files of its own",
	"hcl2.varsFromEnv": "a pack sees the environment only through allowEnv",
}

func TestEveryInputOfJobIsPassedOnOrLeftOut(t *testing.T) {
	text, err := os.ReadFile("../cmd/pulumi-resource-nomad/schema.json")
	require.NoError(t, err)
	type properties map[string]struct {
		Ref string `json:"$ref"`
	}
	var schema struct {
		Resources map[string]struct{ InputProperties properties }
		Types     map[string]struct{ Properties properties }
	}
	require.NoError(t, json.Unmarshal(text, &schema))
	ofJob := schema.Resources[JobToken].InputProperties
	inputs := slices.DeleteFunc(slices.Collect(maps.Keys(ofJob)), func(name string) bool { return name == "hcl2" })
	for name := range schema.Types[strings.TrimPrefix(ofJob["hcl2"].Ref, "#/types/")].Properties {
		inputs = append(inputs, "hcl2."+name)
	}

	decided := slices.Collect(maps.Keys(notPassedOn))
	for _, name := range JobOptions() {
		require.Contains(t, schema.Resources[ComponentToken].InputProperties, string(name), "run `make schema`")
		decided = append(decided, string(name))
	}
	require.ElementsMatch(t, inputs, decided, "add an input of Job to JobOptions if it makes sense for all jobs of a pack, or else to notPassedOn")
}
