package enterprise

import (
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestLifecycleOnFakeEnterprise(t *testing.T) {
	t.Parallel()
	quota := func(name, kind string) harness.Subject {
		return harness.Subject{
			Name: name, Type: kind, Path: "/v1/quota/{id}",
			Created: harness.Form{Properties: `
name: ` + name + `
description: first
limits:
  - region: eu
    regionLimit:
      cpu: 1000
      cores: 2
      memoryMb: 512
      memoryMaxMb: -1
      devices: [{name: nvidia/gpu, count: 2}, {name: fpga}]
      storage: {variablesMb: 5, hostVolumesMb: 6}
      nodePools:
        - {nodePool: gpu, cpu: 1, cores: 2, memoryMb: 3, memoryMaxMb: 4, devices: [{name: tpu, count: 5}],
           storage: {variablesMb: 6, hostVolumesMb: 7}}`, Live: `
Description: first
Limits:
  - Region: eu
    RegionLimit:
      {CPU: 1000, Cores: 2, MemoryMB: 512, MemoryMaxMB: -1, Storage: {VariablesMB: 5, HostVolumesMB: 6},
       Devices: [{Name: nvidia/gpu, Count: 2}, {Name: fpga, Count: 0}],
       NodePools: [{NodePool: gpu, CPU: 1, Cores: 2, MemoryMB: 3, MemoryMaxMB: 4, Devices: [{Name: tpu, Count: 5}],
         Storage: {VariablesMB: 6, HostVolumesMB: 7}}]}`},
			Updated: harness.Form{
				Properties: `{name: ` + name + `, limits: [{region: eu, regionLimit: {cpu: 2000, devices: [{name: fpga, count: 1}]}}]}`,
				Live: `{Description: "", Limits: [{Region: eu, RegionLimit: {CPU: 2000, Cores: 0, MemoryMB: 0, MemoryMaxMB: 0,
 Devices: [{Name: fpga, Count: 1}], NodePools: null, Storage: {VariablesMB: 0}}}]}`,
			},
		}
	}
	harness.Lifecycle{
		Shared:  true,
		Cluster: enterprise(t, asSent),
		Subjects: []harness.Subject{quota("quota", "QuotaSpecification"), quota("quote", "QuoteSpecification"), {
			Name: "sentinel", Type: "SentinelPolicy", Path: "/v1/sentinel/policy/{id}",
			Created: harness.Form{
				Properties: `{name: s, description: first, scope: submit-job, enforcementLevel: advisory, policy: "main = true\r\n"}`,
				Live:       `{Description: first, Scope: submit-job, EnforcementLevel: advisory, Policy: "main = true\r\n"}`,
			},
			Updated: harness.Form{
				Properties: `{name: s, scope: submit-host-volume, enforcementLevel: hard-mandatory, policy: main = false}`,
				Live:       `{Description: "", Scope: submit-host-volume, EnforcementLevel: hard-mandatory, Policy: main = false}`,
			},
		}, {
			Name: "pool", Type: "NodePool", Path: "/v1/node/pool/{id}",
			Created: harness.Form{
				Properties: `{name: p, schedulerConfig: {schedulerAlgorithm: spread, memoryOversubscription: enabled}}`,
				Live:       `SchedulerConfiguration: {SchedulerAlgorithm: spread, MemoryOversubscriptionEnabled: true}`,
			},
			Updated: harness.Form{
				Properties: `{name: p, schedulerConfig: {memoryOversubscription: disabled}}`,
				Live:       `SchedulerConfiguration: {SchedulerAlgorithm: "", MemoryOversubscriptionEnabled: false}`,
			},
		}, {
			Name: "namespace", Type: "Namespace", Path: "/v1/namespace/{id}",
			Created: harness.Form{Properties: `
name: n
quota: quota
nodePoolConfig: {alloweds: ["gpu-*"]}
vaultConfig: {default: one, denieds: [two]}
consulConfig: {alloweds: []}`, Live: `
Quota: quota
NodePoolConfiguration: {Default: default, Allowed: ["gpu-*"], Denied: null}
VaultConfiguration: {Default: one, Allowed: null, Denied: [two]}
ConsulConfiguration: {Default: default, Allowed: [], Denied: null}`},
			Updated: harness.Form{Properties: `
name: n
nodePoolConfig: {default: p, denieds: [gpu]}
vaultConfig: {default: two, alloweds: [one]}
consulConfig: {default: three, denieds: [four]}`, Live: `
Quota: ""
NodePoolConfiguration: {Default: p, Allowed: null, Denied: [gpu]}
VaultConfiguration: {Default: two, Allowed: [one], Denied: null}
ConsulConfiguration: {Default: three, Allowed: null, Denied: [four]}`},
		}},
		Rest: `
outputs:
  namespace: {"fn::invoke": {function: "nomad:getNamespace", arguments: {name: "${namespace.id}"}}}
  pool: {"fn::invoke": {function: "nomad:getNodePool", arguments: {name: "${pool.id}"}}}
`,
		Updated: func(s *harness.Stack) {
			harness.RequireHolds(t, s.Outputs(), `
namespace:
  nodePoolConfigs: [{default: p, denieds: [gpu]}]
  vaultConfigs: [{default: two, alloweds: [one]}]
  consulConfigs: [{default: three, denieds: [four]}]
pool: {schedulerConfigs: [{memoryOversubscription: disabled, schedulerAlgorithm: ""}]}`)
		},
	}.Run(t)
}

const twoRegions = `
resources:
  quota:
    type: nomad:%s
    properties:
      name: q
      limits:
        - {region: eu, regionLimit: {cpu: %d, nodePools: [{nodePool: gpu, cpu: 1}]}}
        - {region: us, regionLimit: {memoryMb: 64}}
`

func TestMovingToQuotaSpecificationKeepsTheQuotaWhole(t *testing.T) {
	t.Parallel()
	var writes atomic.Int32
	c := enterprise(t, func(limit *api.QuotaResources) {
		// Only the first write's two limits are given a field that no program can declare.
		if writes.Add(1) <= 2 {
			limit.SecretsMB = new(7)
		}
	})
	s := c.Stack(t, twoRegions, "QuoteSpecification", 1)
	s.Up()
	s.Program(twoRegions, "QuotaSpecification", 1)
	require.Empty(t, s.Up().Steps)
	require.Equal(t, "nomad:index/quotaSpecification:QuotaSpecification", s.Resource("quota").Type)

	s.Program(twoRegions, "QuotaSpecification", 2)
	require.Equal(t, []string{"update"}, s.Up().Steps["quota"])
	spec, _, err := c.API.Quotas().Info("q", nil)
	require.NoError(t, err)
	sums := map[string]int{}
	for _, limit := range spec.Limits {
		require.Equal(t, new(7), limit.RegionLimit.SecretsMB, limit.Region)
		sums[limit.Region] += *limit.RegionLimit.CPU + *limit.RegionLimit.MemoryMB
	}
	require.Equal(t, map[string]int{"eu": 2, "us": 64}, sums)
}

func TestANamespaceLosesItsQuotaOnlyToBeDeleted(t *testing.T) {
	t.Parallel()
	c := enterprise(t, asSent)
	s := c.Stack(t, `
resources:
  idle: {type: "nomad:Namespace", properties: {name: idle, quota: q}}
  busy: {type: "nomad:Namespace", properties: {name: busy, quota: q, meta: {jobs: running}}}
`)
	s.Up()
	s.Fail("destroy", "--continue-on-error").RequireError(t, "busy", "has non-terminal jobs")
	require.False(t, c.Has(t, "/v1/namespace/idle"))
	c.RequireLive(t, "/v1/namespace/busy", `Quota: q`)
}

func TestLimitsThatTheServerDropsAreAnError(t *testing.T) {
	t.Parallel()
	c := enterprise(t, func(limit *api.QuotaResources) { limit.NodePools = nil })
	require.Regexp(t, `Nomad 1\.\d+\.\d+ does not know limits on nodePools`,
		c.Stack(t, twoRegions, "QuotaSpecification", 1).Fail("up").Output)
}

func TestCommunitySaysThatEnterpriseIsNeeded(t *testing.T) {
	t.Parallel()
	resources := map[string]string{
		"quota":    `QuotaSpecification", properties: {limits: [{region: global, regionLimit: {cpu: 1}}]`,
		"quote":    `QuoteSpecification", properties: {limits: [{region: global, regionLimit: {cpu: 1}}]`,
		"sentinel": `SentinelPolicy", properties: {scope: submit-job, enforcementLevel: advisory, policy: main = true`,
		"pool":     `NodePool", properties: {schedulerConfig: {schedulerAlgorithm: spread}`,
		"limited":  `Namespace", properties: {quota: q`,
		"pools":    `Namespace", properties: {nodePoolConfig: {default: gpu}`,
		"vault":    `Namespace", properties: {vaultConfig: {default: one}`,
		"consul":   `Namespace", properties: {consulConfig: {default: one}`,
	}
	program := "resources:\n"
	for name, text := range resources {
		program += fmt.Sprintf("  %s: {type: \"nomad:%s}}\n", name, text)
	}
	s := community(t).Stack(t, program)
	result := s.Fail("up", "--continue-on-error")
	for name := range resources {
		result.RequireError(t, name, "needs Nomad Enterprise")
	}
	require.Empty(t, s.State())
}
