package lifecycle_test

import (
	"fmt"
	"net/http"

	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

var server = harness.Shared(sandbox.AgentConfig{Role: sandbox.Server})

func deploy(t *testing.T) (team, *harness.Stack, map[string]string) {
	team := newTeam(t, server(t))
	s := team.cluster.Stack(t, team.program(edition{}))
	s.Up()
	team.requireNote("first")
	return team, s, team.live()
}

func provider(name, address string) string {
	return fmt.Sprintf("  %s: {type: \"pulumi:providers:nomad\", properties: {address: %q}}\n", name, address)
}

func TestReplacingLeavesObjectsAlive(t *testing.T) {
	t.Parallel()
	team, s, before := deploy(t)
	s.Setenv("TMPDIR", filepath.Join(t.TempDir(), "absent"))

	result := s.Up(replaceAll(s)...)
	assert.Contains(t, result.Steps["job"], "delete-replaced")
	assert.Contains(t, result.Output, `stays in Nomad: the resource "job" now manages it`)
	require.Equal(t, before, team.live(), "--replace")

	s.Program(team.program(edition{note: "second", options: `replaceOnChanges: ["*"]`}))
	result = s.Up()
	for _, member := range members {
		assert.Contains(t, result.Steps[member], "delete-replaced", member)
	}
	before = renoted(before, "first", "second")
	require.Equal(t, before, team.live(), "replaceOnChanges")

	s.Program(team.program(edition{note: "second", suffix: "2"}))
	assert.Equal(t, []string{"delete"}, s.Up("--refresh").Steps["variable"])
	require.Equal(t, before, team.live(), "a rename")

	moved := edition{note: "second", suffix: "2", options: `provider: "${own}"`, extra: provider("own", team.cluster.Address)}
	s.Program(team.program(moved))
	s.Up()
	require.Equal(t, before, team.live(), "a move to an explicit provider")

	moved.suffix, moved.options = "3", `provider: "${other}"`
	moved.extra = provider("other", team.cluster.Proxy(t).Address)
	s.Program(team.program(moved))
	s.Up()
	require.Equal(t, before, team.live(), "a rename and a move to another address of the cluster")
	assert.Len(t, s.State(), len(members))
	s.Steady("--refresh")

	s.Destroy()
	assert.Empty(t, team.live())
	litter, err := filepath.Glob(filepath.Join(s.Dir, "..", "home", "nomad", "*", "*"))
	require.NoError(t, err)
	assert.Empty(t, litter)
}

func TestANewIdentityIsCreatedBeforeTheOldOneGoes(t *testing.T) {
	t.Parallel()
	old, s, _ := deploy(t)
	renamed := newTeam(t, old.cluster)
	s.Program(renamed.program(edition{}))
	planned, done := s.Preview().Steps, s.Up().Steps
	assert.Equal(t, planned, done)
	for _, member := range []string{"namespace", "pool", "policy", "variable", "job"} {
		assert.Equal(t, []string{"create-replacement", "replace", "delete-replaced"}, done[member], member)
	}
	renamed.requireNote("first")
	assert.Empty(t, old.live())
}

func TestTheSameNameInAnotherClusterIsAnotherObject(t *testing.T) {
	t.Parallel()
	here, s, _ := deploy(t)
	there := team{t, harness.Start(t, sandbox.AgentConfig{Role: sandbox.Server}), here.name}
	s.Program(there.program(edition{
		suffix: "2", options: `provider: "${there}"`,
		extra: fmt.Sprintf(`  there: {type: "pulumi:providers:nomad", properties: {address: %q, secretId: %q}}`,
			there.cluster.Address, there.cluster.Token),
	}))
	s.Up()
	there.requireNote("first")
	assert.Empty(t, here.live())
}

func TestCreateDoesNotOverwriteADifferentObject(t *testing.T) {
	t.Parallel()
	team, _, theirs := deploy(t)
	// With plain names in place of references, each resource is tried.
	program := strings.NewReplacer("${namespace.name}", team.name, "${pool.name}", team.name, "${policy.name}", team.name).
		Replace(team.program(edition{note: "mine"}))
	s := team.cluster.Stack(t, program)
	messages := strings.Join(s.Fail("up", "--continue-on-error").Messages, "\n")
	for _, wayOut := range []string{"import it", "an alias", "adoptExisting"} {
		assert.Equal(t, len(members), strings.Count(messages, wayOut), messages)
	}
	assert.Empty(t, s.State())
	require.Equal(t, theirs, team.live())

	s.Configure("adoptExisting", true)
	s.Up()
	assert.Equal(t, renoted(theirs, "first", "mine"), team.live())
}

func TestARejectedWriteLeavesTheOldState(t *testing.T) {
	t.Parallel()
	team, s, before := deploy(t)
	proxy := team.cluster.Proxy(t)
	proxy.Inject("^PUT /v1/(namespace|node/pool|acl/|var/|jobs?(/app)?$)", harness.Always, harness.Reply(http.StatusInternalServerError, "no"))
	s.Setenv("NOMAD_ADDR", proxy.Address)
	s.Program(team.program(edition{note: "second"}))
	s.Fail("up", "--continue-on-error")
	require.Equal(t, before, team.live())
	assert.Equal(t, "first", s.Resource("namespace").Outputs["description"])
	assert.Len(t, proxy.Requests("^PUT /v1/namespace"), 1, "a refusal is not retried")

	proxy.Reset()
	s.Up()
	assert.Equal(t, renoted(before, "first", "second"), team.live())
}

func TestACreateThatFailsHalfWayIsResumed(t *testing.T) {
	t.Parallel()
	c, name := server(t), harness.Name("half")
	proxy := c.Proxy(t)
	proxy.Inject("^PUT /v1/namespace", 1, func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		proxy.Inject("^GET /v1/namespace/", 1, harness.Reply(http.StatusInternalServerError, "out of order"))
		nomad.ServeHTTP(w, r)
	})
	s := c.Stack(t, `resources: {team: {type: "nomad:Namespace", properties: {name: %s}}}`, name)
	s.Setenv("NOMAD_ADDR", proxy.Address)
	s.Fail("up")
	assert.Equal(t, name, s.Resource("team").ID)
	assert.NotEmpty(t, s.Resource("team").InitErrors)

	assert.Equal(t, []string{"update"}, s.Up().Steps["team"])
	assert.Empty(t, s.Resource("team").InitErrors)
}

func TestBuiltInsAreAdoptedAndNeverDeleted(t *testing.T) {
	t.Parallel()
	c := server(t)
	s := c.Stack(t, `resources: {shared: {type: "nomad:Namespace", properties: {name: default, description: ours}}}`)
	s.Up()
	assert.Contains(t, s.Destroy().Output, "built in")
	namespace, _, err := c.API.Namespaces().Info(api.DefaultNamespace, nil)
	require.NoError(t, err)
	assert.Equal(t, "Default shared namespace", namespace.Description)
}
