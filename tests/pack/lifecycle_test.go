package pack_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
	"github.com/puluminomad/pulumi-nomad/tests/program"
)

const shopVariables = `
variable "password" { type = string }
variable "release" { type = string }
variable "worker" {
  type    = bool
  default = true
}
nomad_variable "settings" {
  path  = "nomad/jobs/web"
  items = { mode = "fast" }
}`

type storedOptions struct {
	URN, Parent, Provider string
	Dependencies          []string
	Protect               bool
	CustomTimeouts        struct{ Create float64 }
}

func optionsOf(t *testing.T, s *harness.Stack, name string) storedOptions {
	var state struct {
		Checkpoint struct {
			Latest struct{ Resources []storedOptions }
		}
	}
	require.NoError(t, json.Unmarshal([]byte(s.StateText()), &state))
	for _, stored := range state.Checkpoint.Latest.Resources {
		if strings.HasSuffix(stored.URN, "::"+name) {
			return stored
		}
	}
	require.FailNow(t, "not in the state: "+name)
	return storedOptions{}
}

func TestAPackThroughItsLife(t *testing.T) {
	t.Parallel()
	c := harness.Nomad(t)
	namespace := c.Namespace(t)
	// The default provider has no cluster, so the children work only with the explicit one.
	s := harness.NewStack(t)
	declare := func(name, vars, options, more string) {
		s.Program(`
resources:
  cluster: {type: pulumi:providers:nomad, properties: {address: %q, secretId: %q}}
  first: {type: nomad:Variable, properties: {path: first, namespace: %[3]s, items: {a: b}}, options: {provider: "${cluster}"}}
  %[4]s:
    type: nomad:Pack
    properties:
      path: shop
      varFiles: [values.hcl]
      vars: {password: {fn::secret: marker-of-a-secret}, %[5]s}
      namespace: %[3]s
      detach: false
      purgeOnDestroy: true
    options: {provider: "${cluster}", dependsOn: ["${first}"], customTimeouts: {create: 9m}, %[6]s}
  %[7]s
outputs: {ids: "${%[4]s.jobIds}", message: "${%[4]s.message}", version: "${%[4]s.version}"}
`, c.Address, c.Token, namespace, name, vars, options, more)
	}
	writePack(s, "shop", shopVariables, map[string]string{
		"web": service("web", `meta { team = "sales" }`, `PASSWORD = [[ var "password" . | b64enc | quote ]]
			BANNER = [[ fileRelative "banner.txt" . | quote ]]`),
		"worker": `[[ if var "worker" . ]]` + service("worker", "", `RELEASE = [[ var "release" . | quote ]]`) + `[[ end ]]`,
	})
	s.WriteFile("shop/banner.txt", "open")
	s.WriteFile("shop/outputs.tpl", `Log in with [[ var "password" . ]].`)
	s.WriteFile("values.hcl", `release = "1"`)
	const secret = "marker-of-a-secret|bWFya2VyLW9mLWEtc2VjcmV0"

	declare("shop", "", "protect: true", "")
	require.NotRegexp(t, secret, s.Up("--diff").Output+s.StateText())
	require.Equal(t, map[string]any{
		"ids": map[string]any{web: "web", worker: "worker"}, "message": "Log in with marker-of-a-secret.", "version": "1.0.0",
	}, s.Outputs())
	require.Equal(t, "successful", s.Resource(web).Outputs["deploymentStatus"])
	require.Equal(t, map[string]string{
		"team": "sales", "pack.name": "shop", "pack.job": "web", "pack.deployment_name": "shop",
		"pack.registry": "<<local folder>>", "pack.version": "<<none>>",
	}, liveJob(t, namespace, "web").Meta)
	settings, _, err := c.API.Variables().Read("nomad/jobs/web", &api.QueryOptions{Namespace: namespace})
	require.NoError(t, err)
	require.Equal(t, api.VariableItems{"mode": "fast"}, settings.Items)
	require.Less(t, settings.CreateIndex, *liveJob(t, namespace, "web").CreateIndex)
	child := optionsOf(t, s, web)
	require.True(t, child.Protect)
	require.Equal(t, 540.0, child.CustomTimeouts.Create)
	require.Equal(t, s.Resource("shop").URN, child.Parent)
	require.ElementsMatch(t, []string{s.Resource("first").URN, s.Resource("shop/settings").URN}, child.Dependencies)
	s.Steady("--refresh")

	declare("shop", `release: "${later.name}-${later.id}"`, "", `later: {type: nomad:NodePool, options: {provider: "${cluster}"}}
  other: {type: nomad:Pack, properties: {path: "${later.id}"}}`)
	unknown := s.Preview()
	require.Equal(t, map[string][]string{"later": {"create"}, "other": {"create"}, worker: {"update"}}, unknown.Steps)
	require.Contains(t, unknown.Output, `not known yet which pack "other" is`)

	declare("shop", "", "", "")
	s.WriteFile("shop/banner.txt", "closed")
	s.WriteFile("values.hcl", `release = "2"`)
	edited := s.Preview()
	require.Equal(t, map[string][]string{web: {"update"}, worker: {"update"}}, edited.Steps)
	require.NotRegexp(t, secret, edited.Output)

	s.WriteFile("shop/banner.txt", "open")
	declare("store", "worker: false", "aliases: ["+s.Resource("shop").URN+"]", "")
	s.Run("state", "unprotect", "--all", "--yes")
	require.Equal(t, map[string][]string{worker: {"delete"}}, s.Up().Steps, "a rename with an alias moves the children")
	jobs, _, err := c.API.Jobs().List(&api.QueryOptions{Namespace: namespace})
	require.NoError(t, err)
	require.Len(t, jobs, 1)

	s.Destroy()
	jobs, _, err = c.API.Jobs().List(&api.QueryOptions{Namespace: namespace})
	require.NoError(t, err)
	require.Empty(t, jobs)
	variables, _, err := c.API.Variables().List(&api.QueryOptions{Namespace: namespace})
	require.NoError(t, err)
	require.Empty(t, variables)
}

func TestAFailedJobHoldsBackWhatDependsOnThePack(t *testing.T) {
	t.Parallel()
	c := harness.Nomad(t)
	namespace := c.Namespace(t)
	s := c.Stack(t, `
resources:
  shop: {type: nomad:Pack, properties: {path: shop, namespace: %[1]s}}
  after: {type: nomad:Variable, properties: {path: after, namespace: %[1]s, items: {a: b}}, options: {dependsOn: ["${shop}"]}}
`, namespace)
	writePack(s, "shop", "", map[string]string{"web": service("web", "", ""), "worker": service("worker", "", "")})
	s.Up("--target", "**::shop", "--target", "**::"+web)
	require.Len(t, s.State(), 2)

	// A child that was not registered must not be taken for one that is gone.
	writePack(s, "shop", "", map[string]string{"worker": service("worker", "priority = 1000", "")})
	failed := s.Fail("up", "--continue-on-error")
	require.Contains(t, failed.Output, "priority")
	require.NotContains(t, failed.Steps, "after")
	require.NotContains(t, failed.Steps, web)

	writePack(s, "shop", "", map[string]string{"worker": service("worker", "", "")})
	require.Equal(t, map[string][]string{worker: {"create"}, "after": {"create"}}, s.Up().Steps)

	writePack(s, "shop", "", map[string]string{"worker": "", "moved": service("worker", "", "")})
	require.Equal(t, []string{"delete"}, s.Up().Steps[worker])
	require.False(t, *liveJob(t, namespace, "worker").Stop, "a job that moves to another template keeps running")
}

func TestTransformsAndSecretsInPython(t *testing.T) {
	t.Parallel()
	c := harness.Nomad(t)
	namespace := c.Namespace(t)
	s := program.Open(t, c, "testdata/transform-python", "NAMESPACE="+namespace)
	writePack(s.Stack, "shop", `variable "ports" { type = list(number) }`, map[string]string{
		"web": service("web", "", `PORTS = [[ var "ports" . | toJson | quote ]]
			NOTE = file("note.txt")`),
	})
	s.WriteFile("note.txt", "read by HCL")
	s.Up()
	// The job is in that namespace only because of the transform.
	require.Equal(t, map[string]string{"PORTS": "[80,443]", "NOTE": "read by HCL"}, envOf(liveJob(t, namespace, "web")))
	outputs := s.StoredOutputs()
	require.Equal(t, map[string]any{web: "web"}, outputs["ids"])
	require.Contains(t, outputs["plain"], `PORTS = "[]"`)
	require.True(t, harness.IsSecret(outputs["secret"]))
}

func TestAJobOfNomadPackIsTakenOverByItsOwnDeploymentOnly(t *testing.T) {
	t.Parallel()
	c := harness.Nomad(t)
	namespace := c.Namespace(t)
	// nomad-pack is not among the tools, so this is the job as its `run` submits it.
	meta := fmt.Sprintf(`meta = {
    "pack.name" = "shop", "pack.path" = "/home/someone/shop", "pack.job" = "web", "pack.deployment_name" = "shop@v1",
    "pack.registry" = "default", "pack.version" = "v1"
  }
  namespace = %q`, namespace)
	_, stderr, err := harness.JobFile{Text: service("web", meta, "")}.Run(t, c.Env())
	require.NoError(t, err, stderr)
	before := liveJob(t, namespace, "web")

	s := c.Stack(t, "resources: {shop: {type: nomad:Pack, properties: {path: shop, namespace: %s, deploymentName: staging}}}", namespace)
	writePack(s, "shop", "", map[string]string{"web": service("web", "", "")})
	require.Contains(t, s.Fail("up").Output, `belongs to the pack deployment "shop@v1", and this is "staging"`)
	s.Destroy()
	require.Equal(t, *before.JobModifyIndex, *liveJob(t, namespace, "web").JobModifyIndex)

	s.Program("resources: {shop: {type: nomad:Pack, properties: {path: shop, namespace: %s}}}", namespace)
	preview := s.Preview().Output
	require.Contains(t, preview, "pack.path")
	require.Contains(t, preview, "1 replaced")
	require.NotContains(t, preview, "will fail")
	s.Up()
	after := liveJob(t, namespace, "web")
	require.Equal(t, *before.CreateIndex, *after.CreateIndex)
	require.NotContains(t, after.Meta, "pack.path")
}
