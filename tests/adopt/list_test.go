package adopt_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// listed returns what `pulumi do TYPE list` prints, ready to be imported.
func listed(t *testing.T, s *harness.Stack, typeName string, flags ...string) (objects []harness.Import) {
	token := fmt.Sprintf("nomad:index/%s:%s", strings.ToLower(typeName[:1])+typeName[1:], typeName)
	output := s.Run(append([]string{"do", token, "list"}, flags...)...).Output
	require.NoError(t, json.Unmarshal([]byte(output[strings.Index(output, "["):]), &objects), output)
	for i := range objects {
		objects[i].Type = token
	}
	return objects
}

func idsOf(objects []harness.Import) (ids []string) {
	for _, o := range objects {
		ids = append(ids, o.ID)
	}
	return ids
}

func TestTheYAMLThatPulumiPrintsForAnImportKeepsDollarSigns(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, sandbox.AgentConfig{Role: sandbox.Server})
	const meta = `meta { text = "$${X} and $$ and $$$${Y}" } # $${Z}`
	runWithCLI(t, c, "default", harness.JobFile{Text: small("source", meta)})
	runWithoutSource(t, c, small("json", meta), func(*api.Job) {})
	s := c.Stack(t, "")
	s.Import(harness.Import{Type: "nomad:index/job:Job", Name: "a", ID: "source"}, harness.Import{Type: "nomad:index/job:Job", Name: "b", ID: "json"})
	require.Equal(t, small("source", meta), s.Resource("a").Outputs["jobspec"])
	s.Steady("--refresh")
	require.Empty(t, s.Up().Steps)
}

func TestPulumiListsObjectsAndImportsThemInBulk(t *testing.T) {
	t.Parallel()
	s := sample(t).Stack(t, "")
	jobs := listed(t, s, "Job", "--all")
	require.Equal(t, []string{oddID + "@default", "folders@default", "mesh@default", "report@default", "stale@default", "web@shop"}, idsOf(jobs))
	require.Equal(t, []string{"nomad/jobs/web@shop"}, idsOf(listed(t, s, "Variable", "--namespace", "shop")))
	require.Equal(t, []string{"default"}, idsOf(listed(t, s, "Namespace", "--count", "1")))
	volumes := listed(t, s, "DynamicHostVolume", "--prefix", "ca")
	require.Len(t, volumes, 1)
	require.Equal(t, "cache", volumes[0].Name)

	before := indexes(t, sample(t))
	s.Import(append(jobs[1:], volumes...)...)
	require.Len(t, s.State(), 6)
	require.Equal(t, before, indexes(t, sample(t)))
}
