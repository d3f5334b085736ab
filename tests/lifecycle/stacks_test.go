package lifecycle_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

const (
	adopts    = "This resource adopts"
	stays     = "stays in Nomad"
	oneRecord = "/v1/var/pulumi-nomad/holders/"
)

func TestTheLastStackToLetGoDeletes(t *testing.T) {
	t.Parallel()
	e := newEstate(t)
	first, before := e.deploy()
	require.Empty(t, e.records())

	copied := e.stack(edition{note: "other"})
	assert.Contains(t, copied.Fail("preview").Output, "already exists")
	copied.Program(e.program(edition{}))
	assert.Equal(t, len(kinds)-1, count(copied.Preview(), adopts), "all but the node's metadata")
	assert.Equal(t, len(kinds), count(copied.Up(), adopts))
	assert.Equal(t, len(kinds), count(copied.Destroy(), stays))
	require.Equal(t, before, e.live(), "the copy has let go")
	assert.Empty(t, e.records())

	copied.Up()
	first.Program(harness.Calls(map[string]string{"listed": e.fill("getVariables {namespace: SPACE}")}))
	assert.Equal(t, len(kinds), count(first.Up(), "also managed by"))
	harness.RequireHolds(t, first.Outputs()["listed"], "variables: [{path: app}]")
	require.Equal(t, before, e.live(), "the first stack has let go")

	copied.Destroy()
	assert.Empty(t, e.live())
	assert.Empty(t, e.records())
}

func TestAnObjectThatNoStackMadeIsLeftUnlessTakenOver(t *testing.T) {
	t.Parallel()
	e := newEstate(t)
	// To all that follows, the objects of a stack that never runs again are as if made by hand.
	_, before := e.deploy()
	s := e.stack(edition{})
	s.Configure("adoptExisting", true)
	s.Program(e.program(edition{note: "mine"}))
	assert.Equal(t, len(kinds), count(s.Up(), "takes it over"))
	require.Equal(t, before, e.live())
	s.Destroy()
	assert.Empty(t, e.live())
	assert.Empty(t, e.records())
}

const oneVariable = `resources: {v: {type: "nomad:Variable", properties: {namespace: %s, path: app, items: {k: v}}}}`

func TestRecordsCostOneRequestADelete(t *testing.T) {
	t.Parallel()
	e := newEstate(t)
	proxy, s := e.cluster.Proxy(t), e.stack(edition{})
	s.Setenv("NOMAD_ADDR", proxy.Address)
	s.Up()
	s.Steady("--refresh")
	assert.Empty(t, proxy.Requests("^\\w+ /v1/vars?/?(pulumi-nomad|$)"))
	e.cluster.Put(t, "/v1/var/pulumi-nomad/holders/metadata-key/of-another-key", "{Items: {holders: '{}'}}")
	proxy.Reset()
	s.Destroy()
	assert.Len(t, proxy.Requests("^\\w+ /v1/vars?/?(pulumi-nomad|$)"), len(kinds))
}

func TestATokenThatMayKeepNoRecordIsWarned(t *testing.T) {
	t.Parallel()
	c := server(t)
	space := c.Namespace(t)
	c.Put(t, "/v1/var/app?namespace="+space, "{Items: {k: v}}")
	const rules = "namespace %q {\nvariables {\npath \"app\" { capabilities = [\"read\", \"write\", \"destroy\"] }\n%s\n}\n}"
	const rule = `path "pulumi-nomad/*" { capabilities = ["read", "write", "destroy"] }`
	s := c.Stack(t, oneVariable, space)

	s.Setenv("NOMAD_TOKEN", c.TokenFor(t, fmt.Sprintf(rules, space, rule)))
	s.Up()
	assert.Contains(t, s.Destroy().Output, "only adopted it")
	require.True(t, c.Has(t, "/v1/var/app?namespace="+space))

	s.Setenv("NOMAD_TOKEN", c.TokenFor(t, fmt.Sprintf(rules, space, "")))
	assert.Contains(t, s.Up().Output, rule)
	assert.Contains(t, s.Destroy().Output, rule)
	assert.False(t, c.Has(t, "/v1/var/app?namespace="+space))
}

func TestADeleteThatCannotReadTheRecordOrIsRepeatedKeepsTheObject(t *testing.T) {
	t.Parallel()
	c := server(t)
	space, proxy := c.Namespace(t), c.Proxy(t)
	c.Put(t, "/v1/var/app?namespace="+space, "{Items: {k: v}}")
	s := c.Stack(t, oneVariable, space)
	s.Setenv("NOMAD_ADDR", proxy.Address)
	s.Configure("retryTimeout", "0s")
	s.Up()

	proxy.Inject("^GET "+oneRecord, 1, harness.Reply(http.StatusInternalServerError, "out of order"))
	assert.Contains(t, s.Fail("destroy").Output, "not known who else manages it")
	proxy.Inject("^PUT "+oneRecord, 1, harness.LoseReply)
	s.Fail("destroy")
	s.Destroy()
	assert.True(t, c.Has(t, "/v1/var/app?namespace="+space))
	assert.Len(t, proxy.Requests("^DELETE "+oneRecord), 1)
}

func TestACreateWhoseReplyWasLostStillOwnsItsObject(t *testing.T) {
	t.Parallel()
	e := newEstate(t)
	proxy, s := e.cluster.Proxy(t), e.stack(edition{})
	s.Setenv("NOMAD_ADDR", proxy.Address)
	s.Configure("retryTimeout", "0s")
	proxy.Inject("^PUT /v1/(namespace|node/pools|acl/(policy|auth-method)|var/app|jobs$)", harness.Always, harness.LoseReply)
	s.Fail("up", "--continue-on-error")
	proxy.Reset()
	assert.Zero(t, count(s.Up(), adopts))
	require.Len(t, e.live(), len(kinds))
	s.Destroy()
	assert.Empty(t, e.live())
}

func TestRecordsKeepNoNamespaceAlive(t *testing.T) {
	t.Parallel()
	c, name := server(t), harness.Name("swept")
	s := c.Stack(t, `resources: {n: {type: "nomad:Namespace", properties: {name: %s}}}`, name)
	s.Up()
	c.Put(t, oneRecord+"job/left?namespace="+name, "{Items: {holders: '{}'}}")
	s.Destroy()
	assert.False(t, c.Has(t, "/v1/namespace/"+name))
}

func TestAPoolThatNomadMadeForAClientIsAdopted(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, sandbox.AgentConfig{ExtraHCL: `client { node_pool = "gpu" }`})
	s := c.Stack(t, `resources: {pool: {type: "nomad:NodePool", properties: {name: gpu, description: ours}}}`)
	assert.Zero(t, count(s.Up(), adopts))
	assert.Contains(t, s.Destroy().Output, stays)
	c.RequireLive(t, "/v1/node/pool/gpu", "Description: ours")
}
