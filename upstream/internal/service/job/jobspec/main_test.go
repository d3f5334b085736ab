package jobspec

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/bounded"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
)

func TestMain(m *testing.M) { harness.Main(m) }

var pool = new(bounded.Pool)

func parserOf(t testing.TB, cluster *harness.Cluster) ParseFunc {
	c, err := client.New(client.Settings{Address: cluster.Address, Token: cluster.Token, RequestTimeout: time.Minute})
	require.NoError(t, err)
	return ParseOn(c)
}

func current(t testing.TB) ParseFunc { return parserOf(t, harness.Nomad(t)) }

func old(t testing.TB) ParseFunc { return parserOf(t, harness.OldNomad(t)) }
