package lifecycle_test

import (
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// wide lets all the resources of a test wait at once, however few processors there are.
const wide = "--parallel=16"

// interrupt holds a number of a stack's requests until all have arrived and another stack's command has ended.
// It lets one request for each of the earlier patterns pass first.
func (e estate) interrupt(s *harness.Stack, requests string, times int, other *harness.Stack, command string, earlier ...string) {
	var arrived sync.WaitGroup
	arrived.Add(times)
	runOther := sync.OnceFunc(func() {
		arrived.Wait()
		// A delete trusts for a moment what it has seen of the holders.
		defer time.Sleep(time.Second)
		result := other.Try(command)
		assert.NoError(e.t, result.Err, result.Output)
	})
	proxy := e.cluster.Proxy(e.t)
	for _, pattern := range earlier {
		proxy.Inject(pattern, 1, func(w http.ResponseWriter, r *http.Request, nomad http.Handler) { nomad.ServeHTTP(w, r) })
	}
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
		kinds[slices.IndexFunc(kinds, func(k kind) bool { return k.name == "volume" })],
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
	// The volume's second read is that of the wait for its release.
	const volume = "^GET /v1/volume/host/"
	e.interrupt(old, "^DELETE /v1/var/app|^GET /v1/job/app/allocations|"+volume, len(e.kinds), next, "up", volume)
	assert.Contains(t, old.Destroy(wide).Output, "is not purged")
	require.Equal(t, before, e.live())
	next.Destroy()
	assert.Empty(t, e.live())
	assert.Empty(t, e.records())
}
