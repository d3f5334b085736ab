package acl

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
	"github.com/puluminomad/pulumi-nomad/tests/volume/csiplugin"
)

const mode = `capability: [{access_mode: single-node-writer, attachment_mode: file-system}]`

// batch returns the jobspec property of a batch job that ends at once.
func batch(id, inJob, inGroup string) string {
	return "jobspec: " + strconv.Quote(fmt.Sprintf(`job %q {
  type = "batch"
  %s
  group "g" {
    %s
    task "t" {
      driver = "raw_exec"
      config { command = "/bin/true" }
    }
  }
}`, id, inJob, inGroup))
}

// cluster is an agent with a CSI plugin.
type cluster struct {
	*harness.Cluster
	store csiplugin.Store
}

func start(t *testing.T) cluster {
	c := cluster{harness.Start(t, sandbox.AgentConfig{}), csiplugin.Store(t.TempDir())}
	plugin, err := csiplugin.Job("folders", c.store)
	require.NoError(t, err)
	_, err = c.as(t, "`Job`", "is a CSI plugin").create("job", "jobspec: "+strconv.Quote(plugin))
	require.NoError(t, err)
	return c
}

// as returns a provider whose token has the policy of some rows.
func (c cluster) as(t *testing.T, subjects ...string) provider {
	if strings.Contains(rowOf(t, subjects[0]).needs, "management token") {
		return withToken(t, c.Cluster, c.Token)
	}
	return c.granted(t, grants(t, subjects...))
}

func (c cluster) granted(t *testing.T, grants []string) provider {
	return withToken(t, c.Cluster, c.TokenFor(t, policy(grants)))
}

func (c cluster) make(t *testing.T, kind, properties string) string {
	state, err := withToken(t, c.Cluster, c.Token).create(kind, properties)
	require.NoError(t, err)
	return state.ID
}

func TestRowsOfResourcesAndFunctions(t *testing.T) {
	t.Parallel()
	c := start(t)
	t.Run("all at once", func(t *testing.T) {
		t.Run("resources", func(t *testing.T) { testResources(t, c) })
		t.Run("functions", func(t *testing.T) { testFunctions(t, c) })
		t.Run("more for jobs", func(t *testing.T) { testMoreForJobs(t, c) })
	})
	// This one is last, as its delete drains the node.
	lifecycle(c.as(t, "`NodeDrain`", "`NodeDrain` waiting"), "node_drain", "move_timeout: 1s, node_id: "+c.NodeID(t), "deadline: 1m", "deadline: 1s")
}

// lifecycle creates, refreshes, updates, imports and deletes a resource.
func lifecycle(p provider, kind, fixed, before, after string) {
	state, err := p.create(kind, fixed+", "+before)
	require.NoError(p.t, err)
	state = p.refresh(kind, state)
	if after != "" {
		state, err = p.apply(kind, state, fixed+", "+after)
		require.NoError(p.t, err)
		p.importID(kind, state.ID)
	}
	require.NoError(p.t, p.destroy(kind, state))
}

func testResources(t *testing.T, c cluster) {
	t.Parallel()
	node := "node_id: " + c.NodeID(t)
	c.make(t, "job", batch("template", "parameterized {}", ""))
	c.make(t, "job", batch("yearly", `periodic { crons = ["0 0 1 1 *"] }`, ""))
	csi := func(id string) string {
		return fmt.Sprintf("volume_id: %s, name: %[1]s, plugin_id: folders, %s", id, mode)
	}
	registered := func(id string) string {
		require.NoError(t, os.MkdirAll(c.store.Folder(id), 0o700))
		return csi(id) + ", external_id: " + id
	}
	for subject, it := range map[string]struct{ kind, fixed, before, after string }{
		"`Job`":                            {"job", "detach: false, purge_on_destroy: true", batch("j", "", ""), batch("j", "priority = 60", "")},
		"`JobDispatch` of a parameterized": {"job_dispatch", "job_id: template", "detach: false", ""},
		"`JobDispatch` of a periodic":      {"job_dispatch", "job_id: yearly", "detach: false", ""},
		"`Variable`":                       {"variable", "path: v", "items: {a: b}", "items: {a: c}"},
		"`DynamicHostVolume`":              {"dynamic_host_volume", "name: made, plugin_id: mkdir, " + mode, "parameters: {}", "parameters: {mode: '0750'}"},
		"`DynamicHostVolumeRegistration`": {
			"dynamic_host_volume_registration", "name: given, " + node + ", " + mode, "host_path: " + t.TempDir(), "host_path: " + t.TempDir(),
		},
		"`CsiVolume`":             {"csi_volume", csi("a"), "secrets: {a: b}", "secrets: {a: c}"},
		"`ExternalVolume`":        {"external_volume", csi("b"), "secrets: {a: b}", "secrets: {a: c}"},
		"`CsiVolumeRegistration`": {"csi_volume_registration", registered("c"), "secrets: {a: b}", "secrets: {a: c}"},
		"`Volume`":                {"volume", registered("d"), "secrets: {a: b}", "secrets: {a: c}"},
		"`NodePool`":              {"node_pool", "name: p", "description: a", "description: b"},
		"`NodeMeta`":              {"node_meta", node, "meta: {a: b}", "meta: {a: c}"},
		"`SchedulerConfig`":       {"scheduler_config", "memory_oversubscription_enabled: true", "scheduler_algorithm: spread", "scheduler_algorithm: binpack"},
		"`AclPolicy`":             {"acl_policy", `name: p, rules_hcl: 'node { policy = "read" }'`, "description: a", "description: b"},
		"`Namespace`":             {"namespace", "name: n", "description: a", "description: b"},
	} {
		t.Run(subject, func(t *testing.T) {
			t.Parallel()
			lifecycle(c.as(t, subject), it.kind, it.fixed, it.before, it.after)
		})
	}
}

func testMoreForJobs(t *testing.T, c cluster) {
	t.Parallel()
	volume := func(kind string) string {
		return fmt.Sprintf("volume \"v\" {\n type = %q\n source = \"absent\"\n access_mode = \"single-node-writer\"\n"+
			"attachment_mode = \"file-system\"\n}", kind)
	}
	for subject, properties := range map[string]string{
		"mounts a CSI volume":  batch("csi", "", volume("csi")),
		"mounts a host volume": batch("host", "", volume("host")),
		"`policyOverride`":     batch("override", "", "") + ", policy_override: true",
	} {
		_, err := c.as(t, "`Job`").create("job", properties)
		require.ErrorContains(t, err, `submit-job (and those for the job's volumes, CSI plugin and policyOverride, if it has any) in namespace "default"`)
		_, err = c.as(t, "`Job`", subject).create("job", properties)
		require.NoError(t, err, subject)
	}

	p := c.as(t, "`Job`", "Stopping the children")
	parent, err := p.create("job", batch("parent", "parameterized {}", ""))
	require.NoError(t, err)
	child, _, err := c.API.Jobs().Dispatch("parent", nil, nil, "", nil)
	require.NoError(t, err)
	parent.Attributes["purge_on_destroy"] = "true"
	require.NoError(t, p.destroy("job", parent))
	require.False(t, c.Has(t, "/v1/job/"+child.DispatchedJobID))

	_, err = c.as(t, "`SchedulerConfig`", "the cluster's own version").create("scheduler_config", "node_limit_for_feasibility_checks: 5")
	require.ErrorContains(t, err, "this cluster runs 1.")
}

func testFunctions(t *testing.T, c cluster) {
	t.Parallel()
	c.make(t, "job", "detach: false, jobspec: "+strconv.Quote(`job "read" {
  update { min_healthy_time = "1ms" }
  group "g" {
    scaling { max = 2 }
    service {
      name     = "read"
      provider = "nomad"
    }
    task "t" {
      driver = "raw_exec"
      config {
        command = "/bin/sleep"
        args    = ["600"]
      }
    }
  }
}`))
	c.make(t, "variable", "path: read, items: {a: b}")
	c.make(t, "csi_volume", "volume_id: read, name: read, plugin_id: folders, "+mode)
	hostVolume := c.make(t, "dynamic_host_volume", "name: read, plugin_id: mkdir, "+mode)
	scaling, _, err := c.API.Scaling().ListPolicies(nil)
	require.NoError(t, err)

	// Each call has a key that its results lack when Nomad has left out what the token may not see.
	for subject, call := range map[string]struct{ kind, arguments, key string }{
		"`getJob`":                     {"job", "job_id: read", "type"},
		"`getAllocations`":             {"allocations", "", "allocations.0.id"},
		"`getDeployments`":             {"deployments", "", "deployments.0.ID"},
		"`getService`":                 {"service", "name: read", "instances.0.id"},
		"`getServices`":                {"services", "", "services.0.name"},
		"`getJobs`":                    {"jobs", "", "jobs.0.id"},
		"`getJobParser`":               {"job_parser", `hcl: 'job "a" {}'`, "json"},
		"`getScalingPolicy`":           {"scaling_policy", "id: " + scaling[0].ID, "type"},
		"`getScalingPolicies`":         {"scaling_policies", "", "policies.0.id"},
		"`getVariable`":                {"variable", "path: read", "items.a"},
		"`getVariables`":               {"variables", "", "variables.0.path"},
		"`getDynamicHostVolume`":       {"dynamic_host_volume", "id: " + hostVolume, "host_path"},
		"`getVolumes` of host volumes": {"volumes", "type: host", "volumes.0.id"},
		"`getVolumes` of CSI volumes":  {"volumes", "", "volumes.0.id"},
		"`getPlugin`":                  {"plugin", "plugin_id: folders", "plugin_provider"},
		"`getPlugins`":                 {"plugins", "", "plugins.0.id"},
		"`getNode`":                    {"node", "node_id: " + c.NodeID(t), "name"},
		"`getNodes`":                   {"nodes", "", "nodes.0.id"},
		"`getDatacenters`":             {"datacenters", "", "datacenters.0"},
		"`getNodeIntroToken`":          {"node_intro_token", "", "jwt"},
		"`getNodePool`":                {"node_pool", "name: default", "description"},
		"`getNodePools`":               {"node_pools", "", "node_pools.0.name"},
		"`getSchedulerConfig`":         {"scheduler_config", "", "scheduler_algorithm"},
		"`getAclTokens`":               {"acl_tokens", "", "acl_tokens.0.accessor_id"},
		"`getAclPolicies`":             {"acl_policies", "", "policies.0.name"},
	} {
		results, err := c.as(t, subject).query(call.kind, call.arguments)
		assert.NoError(t, err, subject)
		assert.NotEmpty(t, results[call.key], subject)

		// Nothing in the row is too much, and an error names what is missing.
		all := grants(t, subject)
		for i, grant := range all {
			results, err := c.granted(t, slices.Delete(slices.Clone(all), i, i+1)).query(call.kind, call.arguments)
			assert.Empty(t, results[call.key], "%s without %s", subject, grant)
			if word, _, _ := strings.Cut(grant, " "); err != nil {
				assert.ErrorContains(t, err, word, subject)
			}
		}
	}

	role := c.make(t, "acl_role", "name: own, policy: [{name: "+c.make(t, "acl_policy", "name: own, rules_hcl: '"+`node { policy = "read" }`+"'")+"}]")
	own, _, err := c.API.ACLTokens().Create(&api.ACLToken{Type: "client", Policies: []string{"own"}, Roles: []*api.ACLTokenRoleLink{{ID: role}}}, nil)
	require.NoError(t, err)
	holder := withToken(t, c.Cluster, own.SecretID)
	anyCapability, noToken := c.granted(t, []string{"read-fs"}), withToken(t, c.Cluster, "")
	for kind, call := range map[string]struct {
		provider
		arguments, key string
	}{
		"namespace":        {anyCapability, "name: default", "description"},
		"namespaces":       {anyCapability, "", "namespaces.0"},
		"acl_policies":     {holder, "", "policies.0.name"},
		"acl_policy":       {holder, "name: own", "rules"},
		"acl_roles":        {holder, "", "acl_roles.0.name"},
		"acl_role":         {holder, "id: " + role, "name"},
		"acl_token":        {holder, "accessor_id: " + own.AccessorID, "secret_id"},
		"acl_auth_methods": {noToken, "", "id"},
		"jwks":             {noToken, "", "keys.0.key_id"},
		"regions":          {noToken, "", "regions.0"},
	} {
		results, err := call.query(kind, call.arguments)
		assert.NoError(t, err, kind)
		assert.NotEmpty(t, results[call.key], kind)
	}
}

func TestTheRowForSeveralRegions(t *testing.T) {
	t.Parallel()
	c := cluster{Cluster: harness.Start(t, sandbox.AgentConfig{Role: sandbox.Server})}
	harness.Start(t, sandbox.AgentConfig{
		Role: sandbox.Server, Region: "eu", Join: []*sandbox.Agent{c.Agent},
		ExtraHCL: fmt.Sprintf("acl { replication_token = %q }\nserver { authoritative_region = \"global\" }", c.Token),
	})
	harness.Eventually(t, "the regions have met", func() bool {
		regions, _ := c.API.Regions().List()
		return len(regions) == 2
	})
	_, err := c.as(t, "`SchedulerConfig`").create("scheduler_config", "")
	require.ErrorContains(t, err, "agent:read")
	_, err = c.as(t, "`SchedulerConfig`", "with several regions").create("scheduler_config", "")
	require.NoError(t, err)
}

func TestTheTeamPolicyThroughPulumi(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, sandbox.AgentConfig{Role: sandbox.Server})
	c.Put(t, "/v1/namespace", "Name: apps")
	s := c.Stack(t, `
resources:
  job: {type: "nomad:Job", properties: {namespace: apps, %s}}
  variable: {type: "nomad:Variable", properties: {namespace: apps, path: v, items: {a: b}}}
`, batch("j", "", ""))
	s.Setenv("NOMAD_TOKEN", c.TokenFor(t, `namespace "apps" { policy = "write" }`))
	s.Fail("up", "--continue-on-error").RequireError(t, "variable", `needs a variables rule .* in namespace "apps"`)
	require.Len(t, s.State(), 1)

	_, documented, _ := strings.Cut(readFile(t, "docs/acl.md"), "```hcl\n")
	documented, _, _ = strings.Cut(documented, "```")
	s.Setenv("NOMAD_TOKEN", c.TokenFor(t, documented))
	s.Up("--refresh")
	require.Len(t, s.State(), 2)
	s.Destroy()
}
