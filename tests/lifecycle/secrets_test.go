package lifecycle_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

const labelled = `resources:
  team:
    type: nomad:Namespace
    properties:
      name: %s
      meta: {owner: public, key: %s}
      capabilities: {enabledTaskDrivers: [docker, %[2]s]}
`

func TestSecretInputsStaySecretThroughEveryStep(t *testing.T) {
	t.Parallel()
	const secret = "hunter2-hunter2"
	c, name := server(t), harness.Name("team")
	proxy := c.Proxy(t)
	s := c.Stack(t, labelled, name, secret)
	s.Setenv("NOMAD_ADDR", proxy.Address)
	s.Up()
	require.Contains(t, s.StateText(), secret)

	s.Program(labelled, name, "{fn::secret: "+secret+"}")
	assert.Equal(t, []string{"update"}, s.Up().Steps["team"], "a value that becomes secret is stored again")
	assert.NotContains(t, s.StateText(), secret)
	assert.Equal(t, "public", s.Resource("team").Outputs["meta"].(map[string]any)["owner"])

	assert.NotContains(t, s.Refresh("--diff").Output, secret)
	assert.NotContains(t, s.StateText(), secret)
	s.Steady()

	proxy.Inject("^PUT", 1, harness.Reply(http.StatusInternalServerError, "cannot change "+secret+" to new-"+secret))
	s.Program(labelled, name, "{fn::secret: new-"+secret+"}")
	output := s.Fail("up", "--diff").Output
	assert.Contains(t, output, "cannot change [secret] to [secret]")
	assert.NotContains(t, output, secret)
	assert.NotContains(t, s.StateText(), secret)
}

func TestSecretResultsOfFunctionsAreSecretInState(t *testing.T) {
	t.Parallel()
	c := server(t)
	s := c.Stack(t, `resources:
  token: {type: "nomad:AclToken", properties: {type: management}}
  variable: {type: "nomad:Variable", properties: {namespace: %s, path: db, items: {password: correct-horse}}}
variables:
  readToken: {fn::invoke: {function: "nomad:getAclToken", arguments: {accessorId: "${token.id}"}}}
  readVariable:
    fn::invoke:
      function: nomad:getVariable
      arguments: {namespace: "${variable.namespace}", path: "${variable.path}"}
outputs:
  secretId: ${readToken.secretId}
  items: ${readVariable.items}
`, c.Namespace(t))
	s.Up()
	revealed := s.Outputs()
	assert.Equal(t, map[string]any{"password": "correct-horse"}, revealed["items"])
	assert.NotContains(t, s.StateText(), "correct-horse")
	assert.NotContains(t, s.StateText(), revealed["secretId"])
}

func TestASecondValueBecomesSecretAndPublicWordsStay(t *testing.T) {
	t.Parallel()
	const program = `resources:
  team: {type: "nomad:Namespace", properties: {name: %s, meta: {user: {fn::secret: shop}, pin: %s}}}`
	c, name := server(t), harness.Name("shop")
	proxy := c.Proxy(t)
	s := c.Stack(t, program, name, "pin-1")
	s.Setenv("NOMAD_ADDR", proxy.Address)
	s.Up()
	s.Program(program, name, "{fn::secret: pin-1}")
	s.Up()
	assert.NotContains(t, s.StateText(), "pin-1")

	proxy.Inject("^PUT", 1, harness.Reply(http.StatusInternalServerError, "shop may not set Meta[pin-2] in "+name))
	s.Program(program, name, "{fn::secret: pin-2}")
	assert.Contains(t, s.Fail("up").Output, "[secret] may not set Meta[[secret]] in "+name)
}
