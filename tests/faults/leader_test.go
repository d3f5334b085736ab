package faults_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// threeServers returns the leader of three real servers, and a follower.
func threeServers(t *testing.T) (leader, follower *harness.Cluster, all []*sandbox.Agent) {
	var servers []*harness.Cluster
	for range 3 {
		c := harness.Start(t, sandbox.AgentConfig{Role: sandbox.Server, Servers: 3, Join: slices.Clone(all)})
		servers, all = append(servers, c), append(all, c.Agent)
	}
	for _, c := range servers {
		require.NoError(t, c.Ready(t.Context()))
	}
	harness.Eventually(t, "three servers vote", func() bool {
		raft, err := servers[0].API.Operator().RaftGetConfiguration(nil)
		if err != nil || len(raft.Servers) < 3 {
			return false
		}
		for _, peer := range raft.Servers {
			c := servers[slices.IndexFunc(servers, func(c *harness.Cluster) bool { return peer.Node == c.Name+".global" })]
			if peer.Leader {
				leader = c
			} else {
				follower = c
			}
		}
		return leader != nil && !slices.ContainsFunc(raft.Servers, func(peer *api.RaftServer) bool { return !peer.Voter })
	})
	return leader, follower, all
}

func TestKillingTheLeaderDuringALargeUpdateLosesNothing(t *testing.T) {
	t.Parallel()
	const each = 20
	leader, follower, _ := threeServers(t)
	program := "resources:\n"
	for i := range each {
		program += strings.ReplaceAll(`  namespace#: {type: "nomad:Namespace", properties: {name: team-#}}
  policy#: {type: "nomad:AclPolicy", properties: {name: team-#, rulesHcl: 'node { policy = "read" }'}}
  token#: {type: "nomad:AclToken", properties: {name: team-#, type: client, policies: ["${policy#.name}"]}}
  variable#: {type: "nomad:Variable", properties: {namespace: "${namespace#.name}", path: app, items: {key: value}}}
  job#:
    type: nomad:Job
    properties:
      jobspec: |
        job "app" {
          namespace = "${namespace#.name}"
          group "app" {
            task "app" {
              driver = "raw_exec"
              config { command = "/bin/true" }
            }
          }
        }
`, "#", fmt.Sprint(i))
	}
	// The proxy only picks the moment: the leader dies as the tenth token is being written.
	proxy := follower.Proxy(t)
	proxy.Inject("^PUT /v1/acl/token", each/2-1, func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		nomad.ServeHTTP(w, r)
	})
	proxy.Inject("^PUT /v1/acl/token", 1, func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		go leader.Kill()
		nomad.ServeHTTP(w, r)
	})
	s := follower.Stack(t, program)
	s.Setenv("NOMAD_ADDR", proxy.Address)
	s.Configure("retryTimeout", "2m")
	s.Up("--parallel", "16")

	_, err := leader.API.Regions().List()
	require.Error(t, err, "the leader is still alive")
	assert.Len(t, s.State(), 5*each)
	tokens, _, err := follower.API.ACLTokens().List(nil)
	require.NoError(t, err)
	assert.Len(t, tokens, each+1, "one token a resource, and the bootstrap token")
	s.Steady("--refresh")
}

func TestKillingTheLeaderDuringAWaitLosesNothing(t *testing.T) {
	t.Parallel()
	leader, follower, servers := threeServers(t)
	harness.Start(t, sandbox.AgentConfig{Role: sandbox.Client, Join: servers})
	gate := filepath.Join(t.TempDir(), "gate")
	s := follower.Stack(t, `resources:
  migration:
    type: nomad:Job
    properties:
      detach: false
      jobspec: |
        job "migration" {
          type = "batch"
          group "migration" {
            task "migration" {
              driver = "raw_exec"
              config {
                command = "/bin/sh"
                args    = ["-c", "touch %[1]s.started; until [ -e %[1]s ]; do sleep 0.2; done"]
              }
            }
          }
        }
`, gate)
	s.Configure("retryTimeout", "2m")
	up := s.Start("up")
	harness.Eventually(t, "the task starts", func() bool { _, err := os.Stat(gate + ".started"); return err == nil })
	leader.Kill()
	require.NoError(t, os.WriteFile(gate, nil, 0o600))
	result := up.Wait()
	require.NoError(t, result.Err, result.Output)

	allocations, _, err := follower.API.Jobs().Allocations("migration", true, nil)
	require.NoError(t, err)
	require.Len(t, allocations, 1)
	assert.Equal(t, api.AllocClientStatusComplete, allocations[0].ClientStatus)
}
