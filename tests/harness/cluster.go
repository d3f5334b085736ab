// Package harness drives the real Pulumi engine and CLI, with the plugin from bin/, against real Nomad agents.
package harness

import (
	"context"
	"crypto/rand"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
)

// Cluster is a running agent. Its API field is a client with a management token.
type Cluster struct{ *sandbox.Agent }

var (
	cleanupsMu sync.Mutex
	cleanups   []func()
)

func atExit(cleanup func()) {
	cleanupsMu.Lock()
	defer cleanupsMu.Unlock()
	cleanups = append(cleanups, cleanup)
}

// Main is every test package's TestMain. It ends what the tests have shared.
func Main(m *testing.M) {
	code := m.Run()
	for _, cleanup := range cleanups {
		cleanup()
	}
	os.Exit(code)
}

// notAUnitTest leaves out of `make test_unit` a test that needs Nomad or Pulumi.
func notAUnitTest(t testing.TB) {
	if testing.Short() {
		t.Skip("not a unit test")
	}
}

// FillsALimit leaves out of `make test_unit` a test that uses up a limit of memory, time or size.
func FillsALimit(t testing.TB) { notAUnitTest(t) }

// Shared returns a getter for an agent that starts at first use and serves the whole package.
func Shared(config sandbox.AgentConfig) func(testing.TB) *Cluster {
	start := sync.OnceValues(func() (*sandbox.Agent, error) {
		agent, err := sandbox.StartAgent(context.Background(), config)
		if err == nil {
			atExit(agent.Stop)
		}
		return agent, err
	})
	return func(t testing.TB) *Cluster {
		t.Helper()
		notAUnitTest(t)
		agent, err := start()
		require.NoError(t, err)
		return &Cluster{agent}
	}
}

var (
	// Nomad returns the package's agent of the pinned version, which runs raw_exec tasks.
	Nomad = Shared(sandbox.AgentConfig{})
	// OldNomad returns the package's agent of the oldest supported version.
	OldNomad = Shared(sandbox.AgentConfig{Program: "nomad-old"})
)

// Start starts an agent for one test alone.
func Start(t testing.TB, config sandbox.AgentConfig) *Cluster {
	t.Helper()
	notAUnitTest(t)
	agent, err := sandbox.StartAgent(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(agent.Stop)
	return &Cluster{agent}
}

// Name returns a name that no other test uses.
func Name(prefix string) string { return prefix + "-" + strings.ToLower(rand.Text()[:8]) }

// Namespace makes a namespace for one test, and stops its jobs when the test ends. It purges none: an
// agent that shuts down just after a purge leaves those tasks running.
func (c *Cluster) Namespace(t testing.TB) string {
	t.Helper()
	name := Name("ns")
	_, err := c.API.Namespaces().Register(&api.Namespace{Name: name}, nil)
	require.NoError(t, err)
	t.Cleanup(func() {
		jobs, _, _ := c.API.Jobs().List(&api.QueryOptions{Namespace: name})
		for _, job := range jobs {
			_, _, _ = c.API.Jobs().Deregister(job.ID, false, &api.WriteOptions{Namespace: name})
		}
	})
	return name
}

// TokenFor returns the secret of a new token whose only policy has the given rules.
func (c *Cluster) TokenFor(t testing.TB, rules string) string {
	t.Helper()
	policy := Name("policy")
	_, err := c.API.ACLPolicies().Upsert(&api.ACLPolicy{Name: policy, Rules: rules}, nil)
	require.NoError(t, err)
	token, _, err := c.API.ACLTokens().Create(&api.ACLToken{Type: "client", Policies: []string{policy}}, nil)
	require.NoError(t, err)
	return token.SecretID
}

// Stack returns a new stack that runs a program against the cluster.
func (c *Cluster) Stack(t testing.TB, program string, args ...any) *Stack {
	t.Helper()
	s := NewStack(t)
	s.Env = append(s.Env, c.Env()...)
	s.Program(program, args...)
	return s
}

// Eventually waits for a condition, for long enough on a busy machine.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	deadline := time.Now().Add(3 * time.Minute)
	for !done() {
		require.True(t, time.Now().Before(deadline), "gave up waiting until %s", what)
		time.Sleep(100 * time.Millisecond)
	}
}
