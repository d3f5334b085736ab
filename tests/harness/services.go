package harness

import (
	"context"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
)

// RealStack is a cluster that runs Docker tasks, with Consul and Vault. Tests that use one have the build
// tag services. Their only image is sandbox.Image, and their tasks need network_mode = "host".
type RealStack struct {
	*Cluster
	*sandbox.Services
}

var startRealStack = sync.OnceValues(func() (*RealStack, error) {
	services, err := sandbox.StartServices(context.Background())
	if err != nil {
		return nil, err
	}
	agent, err := sandbox.StartAgent(context.Background(), sandbox.AgentConfig{Services: services})
	if err != nil {
		services.Stop()
		return nil, err
	}
	atExit(func() {
		agent.Stop()
		services.Stop()
	})
	return &RealStack{&Cluster{agent}, services}, nil
})

// Production returns the package's RealStack, which starts at first use.
func Production(t testing.TB) *RealStack {
	t.Helper()
	notAUnitTest(t)
	stack, err := startRealStack()
	require.NoError(t, err)
	return stack
}
