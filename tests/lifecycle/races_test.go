package lifecycle_test

import (
	"net/http"
	"sync"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// wide lets all the resources of a test wait at once, however few processors there are.
const wide = "--parallel=16"

// interrupt holds a number of a stack's requests until all have arrived and another stack's command has ended.
func (e estate) interrupt(s *harness.Stack, requests string, times int, other *harness.Stack, command string) {
	var arrived sync.WaitGroup
	arrived.Add(times)
	runOther := sync.OnceFunc(func() {
		arrived.Wait()
		result := other.Try(command)
		assert.NoError(e.t, result.Err, result.Output)
	})
	proxy := e.cluster.Proxy(e.t)
	proxy.Inject(requests, times, func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		arrived.Done()
		runOther()
		nomad.ServeHTTP(w, r)
	})
	s.Setenv("NOMAD_ADDR", proxy.Address)
	s.Configure("requestTimeout", "5m")
}

func TestTwoCreatesOfOneNameAreNotBothItsMaker(t *testing.T) {
	t.Parallel()
	e := newNamedEstate(t).without("meta")
	slow, fast := e.stack(edition{}), e.stack(edition{})
	e.interrupt(slow, "^PUT /v1/(namespace|node/pools|acl/(policy|auth-method)|var/app|jobs$)", len(e.kinds), fast, "up")
	result := slow.Fail("up", "--continue-on-error", wide)
	assert.Equal(t, len(e.kinds)-2, count(result, "at the same moment"), "a job and a variable have a check-and-set")
	assert.Equal(t, len(e.kinds), count(result, adopts))
	slow.Up()
	both := e.live()
	require.Len(t, both, len(e.kinds))

	fast.Destroy()
	require.Equal(t, both, e.live())

	// Now the only holder deletes them while another stack is about to record that it has found them.
	e.interrupt(fast, "^PUT "+oneRecord, len(e.kinds), slow, "destroy")
	fast.Up(wide)
	require.Len(t, e.live(), len(e.kinds), "a green update has its objects")
}

func TestADestroyLeavesWhatAnotherStackTakesUpMeanwhile(t *testing.T) {
	t.Parallel()
	e := newEstate(t)
	e.kinds = []kind{
		{"variable", "Variable", `namespace: SPACE, path: app, items: {note: NOTE}`, "/v1/var/app?namespace=SPACE"},
		{"job", "Job", `namespace: SPACE, purgeOnDestroy: true, spec: {id: app, groups: [{name: g, tasks: [
      {name: t, driver: raw_exec, config: {command: /bin/sleep, args: ["600"]}, resources: {cpu: 10, memory: 32}}]}]}`, "/v1/job/app?namespace=SPACE"},
	}
	old, before := e.deploy()
	harness.Eventually(t, "the job has an allocation", func() bool {
		allocations, _, _ := e.cluster.API.Jobs().Allocations("app", false, &api.QueryOptions{Namespace: e.space})
		return len(allocations) > 0
	})
	next := e.stack(edition{})
	e.interrupt(old, "^DELETE /v1/var/app|^GET /v1/job/app/allocations", 2, next, "up")
	assert.Contains(t, old.Destroy(wide).Output, "is not purged")
	require.Equal(t, before, e.live())
	next.Destroy()
	assert.Empty(t, e.live())
	assert.Empty(t, e.records())
}
