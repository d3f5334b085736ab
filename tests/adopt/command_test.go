package adopt_test

import (
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
	"github.com/puluminomad/pulumi-nomad/tests/program"
)

type resource struct {
	Type                string
	Properties, Options object
}

func (p project) resources(t *testing.T) map[string]resource {
	var program struct{ Resources map[string]resource }
	require.NoError(t, yaml.Unmarshal([]byte(p.files["Pulumi.yaml"]), &program))
	return program.Resources
}

func (p project) names(t *testing.T) []string { return slices.Sorted(maps.Keys(p.resources(t))) }

// requireResources compares whole resources, apart from their import IDs and their protection.
func (p project) requireResources(t *testing.T, text string) {
	t.Helper()
	var want map[string]resource
	require.NoError(t, yaml.Unmarshal([]byte(text), &want))
	got := p.resources(t)
	for name, r := range want {
		require.NotEmpty(t, got[name].Options["import"], name)
		require.Equal(t, true, got[name].Options["protect"], name)
		delete(got[name].Options, "import")
		delete(got[name].Options, "protect")
		if r.Options == nil {
			r.Options = object{}
		}
		require.Equal(t, r, got[name], name)
	}
}

func through(c *harness.Cluster, proxy *harness.Proxy) []string {
	return append(c.Env(), "NOMAD_ADDR="+proxy.Address)
}

func TestTheProgramHasReferencesAndNoDefaults(t *testing.T) {
	t.Parallel()
	proxy := sample(t).Proxy(t)
	p := adopt(t, through(sample(t), proxy), "yaml")
	requireOnlyReads(t, proxy)
	p.requireResources(t, `
global-scheduler: {type: "nomad:SchedulerConfig", properties: {schedulerAlgorithm: spread, preemptionConfig: {batch_scheduler_enabled: true}}}
ops-role: {type: "nomad:AclRole", properties: {name: ops, policies: [{name: "${read-policy.name}"}]}}
sso-ops-rule:
  type: nomad:AclBindingRule
  properties: {authMethod: "${sso-auth.name}", bindType: role, bindName: "${ops-role.name}", selector: '"ops" in list.groups'}
app-db-variable: {type: "nomad:Variable", properties: {path: app/db, items: "${appDbVariableItems}"}, options: {ignoreChanges: [items]}}
shop-db-volume:
  type: nomad:CsiVolumeRegistration
  properties:
    {name: database, volumeId: db, namespace: "${shop-namespace.name}", pluginId: folders, externalId: disk-1, mountOptions: {fsType: ext4},
     capabilities: [{accessMode: single-node-writer, attachmentMode: file-system}]}
  options: {dependsOn: ["${folders-job}"]}
shop-web-job:
  type: nomad:Job
  properties:
    namespace: ${shop-namespace.name}
    jobspec: {"fn::readFile": jobs/shop-web.nomad.hcl}
    hcl2: {vars: {image: "web:$${TAG}", ports: '["http", "admin"]'}}
    preserveCounts: true
  options: {dependsOn: ["${gpu-pool}", "${shop-cache-volume}", "${shop-db-volume}", "${shop-nomad-jobs-web-variable}"]}
stale-job:
  type: nomad:Job
  properties: {spec: {id: stale, priority: 70, datacenters: [nowhere], groups: [{name: g, tasks: [{name: t, driver: docker}]}]}}
mesh-job:
  type: nomad:Job
  properties:
    spec:
      id: mesh
      datacenters: [nowhere]
      update: {maxParallel: 0}
      groups:
        - name: api
          scaling: {min: 2, max: 5}
          networks: [{mode: bridge}]
          services: [{name: api, port: "8080", connect: {sidecarService: {}}}]
          tasks: [{name: api, docker: {image: api}}]
        - name: worker
          count: 2
          constraints: [{attribute: "$${attr.kernel.name}", value: linux}]
          restart: {attempts: 7}
          tasks: [{name: worker, docker: {image: worker}}]
`)
	require.Equal(t, testdata(t, "web.nomad.hcl"), p.files["jobs/shop-web.nomad.hcl"])
	require.Contains(t, p.progress, "reading job: 1 to 6 of 6")
	for _, line := range []string{
		"node-pool (built in): all, default", "namespace (built in): default", "acl-token (a token is a secret",
		"variable (used as a lock): leader@default", "job (stopped): old@default",
		"job (launched by a periodic or parameterized job): report/periodic-",
		"job (typed, because its source reads files or no longer gives the job): stale@default", "may hold secrets",
	} {
		require.Contains(t, p.summary, line)
		require.Contains(t, p.files["README.md"], line)
	}
	require.NotContains(t, p.summary, "management token")
	require.Contains(t, p.summary, "    2 variable\n    1 csi-volume\n    2 host-volume\n    6 job\n")
}

func TestFiltersNarrowTheProject(t *testing.T) {
	t.Parallel()
	inShop := []string{"shop-cache-volume", "shop-db-volume", "shop-namespace", "shop-nomad-jobs-web-variable", "shop-web-job"}
	for flags, want := range map[string][]string{
		"-namespace shop": inShop,
		"-namespace shop -namespace default -kind variable": {"app-db-variable", "shop-nomad-jobs-web-variable"},
		"-namespace shop -kind job -kind node-pool":         {"gpu-pool", "shop-web-job"},
		"-prefix re": {"read-policy", "report-job"},
	} {
		require.Equal(t, want, adopt(t, sample(t).Env(), "yaml", strings.Fields(flags)...).names(t), flags)
	}
	// What the project lacks is named by its text.
	job := adopt(t, sample(t).Env(), "yaml", "-kind", "job", "-prefix", "web", "-protect=false").resources(t)["shop-web-job"]
	require.Equal(t, "shop", job.Properties["namespace"])
	require.Equal(t, object{"import": "web@shop"}, job.Options)
}

func TestWhatTheTokenMayNotReadIsListed(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, sandbox.AgentConfig{Role: sandbox.Server})
	c.Put(t, "/v1/namespace", "{Name: shop}")
	c.Put(t, "/v1/node/pools", "{Name: gpu}")
	c.Put(t, "/v1/var/app", "{Items: {password: first}}")
	addScaledJobs(t, c)
	runWithCLI(t, c, "default", harness.JobFile{Text: small("plain", "")})
	token := c.TokenFor(t, `
namespace "default" {
  policy = "read"
  variables {
    path "*" { capabilities = ["list"] }
  }
}
namespace "shop" { capabilities = ["list-jobs"] }`)
	p := adopt(t, append(c.Env(), "NOMAD_TOKEN="+token), "yaml")
	for _, line := range []string{
		"job (the token may not read it): web@shop", "variable (the token may not read it): app@default",
		"scheduler-config (the token may not list them): *", "not a management token",
	} {
		require.Contains(t, p.summary, line)
	}
	// A token that may not plan still gets the source, and a spec that changes nothing.
	require.Contains(t, p.files, "jobs/plain.nomad.hcl")
	require.Contains(t, p.resources(t)["mesh-job"].Properties, "spec")
	importsAll(t, c, p)
}

func TestAFailureLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	c := sample(t)
	broken := c.Proxy(t)
	broken.Inject("GET /v1/job/web$", harness.Always, harness.Reply(http.StatusInternalServerError, "disk on fire"))
	full := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(full, ".keep"), []byte("mine"), 0o600))
	for want, run := range map[string]struct{ env, args []string }{
		"set -language to one of csharp, go, java, python": {c.Env(), []string{"-language", "ruby"}},
		"set -out to a new or empty folder":                {c.Env(), []string{"-out", ""}},
		`there is no kind "jobs": set -kind to one of acl`: {c.Env(), []string{"-kind", "jobs"}},
		`"web" is not a flag`:                              {c.Env(), []string{"web"}},
		"is not empty, and was left as it is":              {c.Env(), []string{"-out", full}},
		"-out must name a new or empty folder":             {c.Env(), []string{"-out", filepath.Join(full, ".keep")}},
		`the cluster has no namespace "shpo"`:              {c.Env(), []string{"-namespace", "shpo"}},
		"this needs Nomad Enterprise":                      {c.Env(), []string{"-kind", "quota"}},
		"found nothing to adopt":                           {[]string{"NOMAD_ADDR=" + c.Address}, nil},
		`cannot read the job "web@shop"`:                   {through(c, broken), nil},
	} {
		cmd := command(t, run.env, append([]string{"-language", "yaml", "-out", "a/b"}, run.args...)...)
		output, err := cmd.CombinedOutput()
		require.Error(t, err, want)
		require.Contains(t, string(output), want)
		left, err := os.ReadDir(cmd.Dir)
		require.NoError(t, err)
		require.Empty(t, left, want)
	}
	require.Equal(t, map[string]string{".keep": "mine"}, filesIn(t, full))
}

func TestCtrlCLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	proxy := sample(t).Proxy(t)
	proxy.Inject("GET /v1/job/web$", harness.Always, harness.Hang)
	cmd := command(t, through(sample(t), proxy), "-language", "yaml", "-out", "infra")
	require.NoError(t, cmd.Start())
	harness.Eventually(t, "the command reads the job", func() bool { return len(proxy.Requests("GET /v1/job/web$")) > 0 })
	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	require.EqualError(t, cmd.Wait(), "exit status 1")
	require.NoDirExists(t, filepath.Join(cmd.Dir, "infra"))
}

func TestTheDocumentedCommandWritesCSharpIntoAnEmptyFolder(t *testing.T) {
	t.Parallel()
	s := sample(t).Stack(t, "")
	dir := filepath.Join(s.Dir, "infra")
	require.NoError(t, os.Mkdir(dir, 0o700))
	s.Run("plugin", "run", "--kind", "resource", "nomad", "--", "adopt", "-language", "csharp", "-out", "infra")
	files := filesIn(t, dir)
	require.Contains(t, files, "infra.csproj")
	require.Equal(t, len(sampleResources), strings.Count(files["Program.cs"], "ImportId = "))
	require.Contains(t, files["Program.cs"], "Namespace = shopNamespace.Name,")
}

// The Enterprise endpoints are faked.
func TestQuotasAndSentinelPoliciesAreAdoptedWhereTheClusterHasThem(t *testing.T) {
	t.Parallel()
	proxy := sample(t).Proxy(t)
	for path, body := range map[string]string{
		"quotas":               `[{"Name": "small"}]`,
		"quota/small":          `{"Name": "small", "Limits": [{"Region": "global", "RegionLimit": {"CPU": 500, "Storage": {}}}]}`,
		"sentinel/policies":    `[{"Name": "safe"}]`,
		"sentinel/policy/safe": `{"Name": "safe", "Scope": "submit-job", "EnforcementLevel": "advisory", "Policy": "main = true"}`,
		"namespace/shop": `{"Name": "shop", "Quota": "small", "NodePoolConfiguration": {"Default": "gpu"},
			"VaultConfiguration": {"Default": "default"}, "ConsulConfiguration": {"Default": "default", "Denied": ["x"]}}`,
	} {
		proxy.Inject("GET /v1/"+path+"$", harness.Always, harness.Reply(http.StatusOK, body))
	}
	p := adopt(t, through(sample(t), proxy), "yaml", "-kind", "quota,sentinel-policy,namespace,node-pool")
	p.requireResources(t, `
safe-sentinel: {type: "nomad:SentinelPolicy", properties: {name: safe, scope: submit-job, enforcementLevel: advisory, policy: main = true}}
small-quota: {type: "nomad:QuotaSpecification", properties: {name: small, limits: [{region: global, regionLimit: {cpu: 500}}]}}
shop-namespace:
  type: nomad:Namespace
  properties: {name: shop, quota: "${small-quota.name}", nodePoolConfig: {default: "${gpu-pool.name}"}, consulConfig: {denieds: [x]}}
`)
	s := program.Open(t, sample(t), p.dir)
	s.Setenv("NOMAD_ADDR", proxy.Address)
	for name, steps := range s.Up().Steps {
		require.Equal(t, []string{"import"}, steps, name)
	}
	require.Len(t, s.State(), 4)
}

func TestAnOldClusterWithoutACLsIsAdopted(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, sandbox.AgentConfig{
		Program: "nomad-old", Role: sandbox.Server, Unbootstrapped: true, WithoutACLs: true,
	})
	runWithCLI(t, c, "default", harness.JobFile{Text: small("plain", "")})
	runWithoutSource(t, c, testdata(t, "mesh.nomad.hcl"), func(*api.Job) {})
	p := adopt(t, c.Env(), "yaml")
	require.Equal(t, []string{"mesh-job", "plain-job"}, p.names(t))
	require.Contains(t, p.summary, "scheduler-config (built in): global")
	require.NotContains(t, p.summary, "management token")
	require.NotContains(t, p.summary, "written as JSON")
	require.Equal(t, "import", program.Open(t, c, p.dir).Up().Steps["mesh-job"][0])
	c.RequireLive(t, "/v1/job/mesh", "{Version: 0}")
}
