package node_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// call makes the calls through a proxy that lowers the page size to one.
func call(t *testing.T, cluster *harness.Cluster, calls map[string]string) map[string]any {
	proxy := cluster.Proxy(t)
	proxy.Inject("^GET", harness.Always, harness.ShortPages)
	stack := cluster.Stack(t, harness.Calls(calls))
	stack.Setenv("NOMAD_ADDR", proxy.Address)
	stack.Up()
	return stack.StoredOutputs()
}

// column returns one field of each entry in a result's list.
func column(result any, list, field string) (values []string) {
	for _, entry := range result.(map[string]any)[list].([]any) {
		values = append(values, fmt.Sprint(entry.(map[string]any)[field]))
	}
	return values
}

func TestNodeFunctions(t *testing.T) {
	t.Parallel()
	cluster := configured(t)
	id := cluster.NodeID(t)
	// Its pool keeps other tests' jobs away.
	gone := cluster.AddClient(t, sandbox.AgentConfig{Name: "away", ExtraHCL: "datacenter = \"east\"\nclient { node_pool = \"far\" }"})
	goneID := gone.NodeID(t)
	gone.Kill()
	harness.Eventually(t, "the node is down", func() bool { return cluster.Get(t, "/v1/node/"+goneID)["Status"] == "down" })
	live, _, err := cluster.API.Nodes().Info(id, nil)
	require.NoError(t, err)

	outputs := call(t, cluster, map[string]string{
		"node":     "getNode {nodeId: " + id + "}",
		"all":      "getNodes {}",
		"detailed": "getNodes {os: true, resources: true, prefix: '" + id[:7] + "'}",
		"filtered": `getNodes {filter: 'NodePool == "far"'}`,
		"centers":  "getDatacenters {}",
		"up":       "getDatacenters {ignoreDownNodes: true}",
		"prefixed": "getDatacenters {prefix: ea}",
	})
	details := fmt.Sprintf(`id: %s, name: configured, datacenter: dc1, nodeClass: large, nodePool: default, drain: false,
  status: ready, schedulingEligibility: eligible, attributes: {os.name: %s},
  drivers: [{name: raw_exec, detected: true, healthy: true, attributes: {driver.raw_exec: 'true'}}],
  nodeResources: [{cpus: [{cpuShares: %d, totalCpuCores: %d}], memories: [{memoryMb: %d}], disks: [{diskMb: %d}],
    minDynamicPort: 20000, maxDynamicPort: 32000}],
  reservedResources: [{cpus: [{cpuShares: 100}], memories: [{memoryMb: 20}], disks: [{diskMb: 30}], networks: {reserved_host_ports: '22'}}]`,
		id, live.Attributes["os.name"], live.NodeResources.Cpu.CpuShares, live.NodeResources.Cpu.TotalCpuCores,
		live.NodeResources.Memory.MemoryMB, live.NodeResources.Disk.DiskMB)
	harness.RequireHolds(t, outputs, fmt.Sprintf(`
node: {%[1]s, httpAddr: '%s', hostVolumes: [{name: scratch, path: /tmp, readOnly: true}], meta: {connect.log_level: info}}
detailed: {nodes: [{%[1]s, address: 127.0.0.1, version: '%[3]s'}]}
all: {nodes: [{name: away, status: down, nodeResources: []}, {name: configured}]}
filtered: {nodes: [{name: away}]}
centers: {datacenters: [dc1, east]}
up: {datacenters: [dc1]}
prefixed: {datacenters: [east]}
`, details, live.HTTPAddr, live.Attributes["nomad.version"]))
	resources := outputs["node"].(map[string]any)["nodeResources"].([]any)[0]
	assert.Contains(t, column(resources, "networks", "ip"), "127.0.0.1")
}

func TestWorkloadFunctions(t *testing.T) {
	t.Parallel()
	cluster := configured(t)
	here, there := cluster.Namespace(t), cluster.Namespace(t)
	served := func(service string, count int) string {
		return fmt.Sprintf(`count = %d
network {
  port "http" {}
}
service {
  name     = %q
  provider = "nomad"
  port     = "http"
  tags     = ["z", "a"]
}
scaling {
  min = 1
  max = 7
  policy {
    cooldown = "1m"
  }
}`, count, service)
	}
	cluster.RunJob(t, here, job("web", "", served("web", 3)), 3)
	cluster.RunJob(t, here, job("api", "", served("api", 1)), 1)
	cluster.RunJob(t, there, job("web", "", served("web", 1)), 1)
	var registrations []*api.ServiceRegistration
	harness.Eventually(t, "the services are registered", func() bool {
		get := func(namespace, name string) []*api.ServiceRegistration {
			found, _, _ := cluster.API.Services().Get(name, &api.QueryOptions{Namespace: namespace})
			return found
		}
		registrations = slices.Concat(get(here, "api"), get(here, "web"), get(there, "web"))
		return len(registrations) == 5
	})
	allocation, service := cluster.Running(t, here, "api")[0], registrations[0]
	policies, _, err := cluster.API.Scaling().ListPolicies(&api.QueryOptions{Namespace: there})
	require.NoError(t, err)

	in := "{namespace: " + here
	outputs := call(t, cluster, map[string]string{
		"allocations":    "getAllocations " + in + "}",
		"allAllocations": "getAllocations {namespace: '*'}",
		"filtered":       "getAllocations " + in + `, filter: 'JobID == "api"'}`,
		"prefixed":       "getAllocations " + in + ", prefix: '" + allocation.ID[:10] + "'}",
		"deployments":    "getDeployments " + in + "}",
		"allDeployments": "getDeployments {namespace: '*'}",
		"noDeployments":  "getDeployments {}",
		"policy":         "getScalingPolicy {id: " + policies[0].ID + "}",
		"policies":       "getScalingPolicies " + in + ", type: horizontal}",
		"webPolicies":    "getScalingPolicies {namespace: '*', jobId: web}",
		"noPolicies":     "getScalingPolicies " + in + ", type: vertical}",
		"services":       "getServices " + in + "}",
		"allServices":    "getServices {namespace: '*'}",
		"service":        "getService " + in + ", name: api}",
		"web":            "getService " + in + ", name: web}",
		"allWeb":         "getService {namespace: '*', name: web}",
		"untagged":       "getService " + in + `, name: web, filter: 'Tags contains "q"'}`,
		"chosen":         "getService " + in + ", serviceName: web, choose: '1|key'}",
		"missing":        "getService " + in + ", name: missing}",
	})
	harness.RequireHolds(t, outputs, strings.NewReplacer("THERE", there, "HERE", here, "NODE", allocation.NodeID, "ALLOC", allocation.ID).Replace(fmt.Sprintf(`
filtered: {allocations: [{id: ALLOC, name: 'api.main[0]', namespace: HERE, evalId: %s, nodeId: NODE, nodeName: configured, jobId: api,
  jobType: service, jobVersion: 0, taskGroup: main, desiredStatus: run, clientStatus: running, createIndex: %d, createTime: %d,
  exactCreateTime: '%[3]d'}]}
prefixed: {allocations: [{id: ALLOC}]}
noDeployments: {deployments: []}
policy: {id: %s, enabled: true, type: horizontal, min: 1, max: 7, policy: '{"cooldown":"1m"}', target: {Namespace: THERE, Job: web, Group: main}}
policies: {policies: [{enabled: true, type: horizontal, target: {Namespace: HERE}}, {target: {Namespace: HERE}}]}
webPolicies: {policies: [{target: {Job: web}}, {target: {Job: web}}]}
noPolicies: {policies: []}
services: {services: [{name: api, namespace: HERE, tags: [a, z]}, {name: web}]}
service: {instances: [{id: %s, namespace: HERE, address: '%s', port: %d, tags: [z, a], datacenter: dc1, nodeId: NODE, jobId: api, allocationId: ALLOC, allocId: ALLOC}]}
chosen: {name: web, instances: [{jobId: web}]}
untagged: {instances: []}
missing: {instances: []}
deployments: {deployments: [{Namespace: HERE, JobVersion: '0'}, {Namespace: HERE}]}
`, allocation.EvalID, allocation.CreateIndex, allocation.CreateTime, policies[0].ID, service.ID, service.Address, service.Port)))
	assert.ElementsMatch(t, []string{"api", "web"}, column(outputs["deployments"], "deployments", "JobID"))
	assert.Subset(t, []string{"running", "successful"}, column(outputs["deployments"], "deployments", "Status"))
	for _, list := range []struct {
		output, list, sortedBy string
		length                 int
	}{
		{"allocations", "allocations", "id", 4},
		{"allAllocations", "allocations", "id", 5},
		{"allDeployments", "deployments", "ID", 3},
		{"policies", "policies", "id", 2},
		{"allServices", "services", "namespace", 3},
		{"web", "instances", "id", 3},
		{"allWeb", "instances", "namespace", 4},
	} {
		values := column(outputs[list.output], list.list, list.sortedBy)
		assert.Len(t, values, list.length, list.output)
		assert.IsNonDecreasing(t, values, list.output)
	}
}
