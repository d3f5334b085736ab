//go:build services

package services

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
	"github.com/puluminomad/pulumi-nomad/tests/volume/csiplugin"
)

const withVault = "vault {}"

func readsSecret(name string) string {
	return fmt.Sprintf(`{{ with secret "secret/data/%s" }}{{ .Data.data.password }}{{ end }}`, name)
}

// failDeployment gives the verdict that Nomad would give after ten minutes.
func failDeployment(t *testing.T, c *harness.RealStack, namespace, id string) {
	deployment, _, err := c.API.Jobs().LatestDeployment(id, &api.QueryOptions{Namespace: namespace})
	require.NoError(t, err)
	_, _, err = c.API.Deployments().Fail(deployment.ID, &api.WriteOptions{Namespace: namespace})
	require.NoError(t, err)
}

// unmountableVolume starts a CSI plugin, and returns a volume of it as a resource and as a group's claim.
func unmountableVolume(t *testing.T, c *harness.RealStack, namespace string) (resource, claim string) {
	plugin, err := csiplugin.Job("folders", csiplugin.Store(filepath.Join(c.Dir, "store")))
	require.NoError(t, err)
	c.RunJob(t, namespace, plugin, 1)
	resource = fmt.Sprintf(`  volume:
    type: nomad:CsiVolume
    properties:
      namespace: %s
      pluginId: folders
      volumeId: data
      name: %s
      capabilities: [{accessMode: single-node-writer, attachmentMode: file-system}]
`, namespace, csiplugin.Unmountable)
	return resource, `volume "data" {
  type            = "csi"
  source          = "${volume.volumeId}"
  access_mode     = "single-node-writer"
  attachment_mode = "file-system"
}`
}

func TestAStuckContainerIsAWarningAndThenTheError(t *testing.T) {
	t.Parallel()
	c := harness.Production(t)
	ns := c.Namespace(t)
	slow := fakeRegistry(t) + "/shop:slow"
	volume, claim := unmountableVolume(t, c, ns)
	const lacks = `task "app" waits for what is missing, or what it may not read: `
	causes := map[container]string{
		{id: "check", path: "/missing"}:                            `service "check" check "ready" is failing with HTTP status 404`,
		{id: "mount", group: claim}:                                `waits for its node to claim and mount the CSI volume "data"`,
		{id: "pull", image: slow}:                                  `task "app" is pulling the image "` + slow + `"`,
		{id: "key", page: `{{ key "shop/typo" }}`}:                 lacks + `the Consul key "shop/typo" for the template "local/index.html"`,
		{id: "secret", page: readsSecret("typo"), task: withVault}: lacks + `the Vault secret "secret/data/typo" for the template "local/index.html"`,
	}
	resources := []string{volume}
	for job := range causes {
		resources = append(resources, job.in(ns))
	}
	s := c.Stack(t, programOf(resources...))
	s.Run("config", "set", "--path", "nomad:consul.address", c.Consul.Address)
	s.Run("config", "set", "--path", "--secret", "nomad:consul.token", "hush")

	up := s.Start("up", "--continue-on-error", "--parallel=10")
	for job, cause := range causes {
		up.AwaitOutput(`warning: group "web" ` + cause)
		failDeployment(t, c, ns, job.id)
	}
	result := up.Wait()
	require.Error(t, result.Err)
	for job, cause := range causes {
		assert.Regexp(t, `(?s)`+regexp.QuoteMeta(cause)+`.*/ui/allocations/`, errorOf(t, s, job.id))
	}
	assert.Contains(t, result.Output, "The requested URL was not found")
	assert.NotRegexp(t, "The requested URL was not found|hush", s.StateText())
}

func TestAFailedContainerNamesItsCauseAndKeepsVaultsSecret(t *testing.T) {
	t.Parallel()
	c := harness.Production(t)
	ns := c.Namespace(t)
	require.NoError(t, c.Vault.PutSecret(t.Context(), "db", map[string]string{"password": "hush"}))
	leaky := func(id string) container {
		// Nomad can lose the output of a container that ends at once.
		script := "echo " + id + " has $(cat /local/index.html) >&2; sleep 3; exit 1"
		return container{id: id, script: script, page: readsSecret("db"), group: noRestart, task: withVault}
	}
	s := c.Stack(t, programOf(
		container{id: "role", task: `vault { role = "nobody" }`}.in(ns),
		container{id: "memory", script: "head -c 200000000 /dev/zero | tail", group: noRestart}.in(ns),
		leaky("quiet").in(ns),
		leaky("loud").in(ns, "showTaskOutput: true"),
	))
	s.Configure("failFast", true)
	up := s.Fail("up", "--continue-on-error", "--parallel=10")

	assert.Regexp(t, `task "app" failed: .*role .*nobody`, errorOf(t, s, "role"))
	c.RequireLive(t, "/v1/job/role/deployment?namespace="+ns, "{Status: failed}")
	assert.Contains(t, errorOf(t, s, "memory"), "exited with code 137, out of memory")
	assert.Regexp(t, "is withheld, as task \"app\" has a vault block\n +see `nomad alloc logs ", up.Output)
	assert.NotContains(t, up.Output, "quiet has hush")
	assert.Contains(t, up.Output, "loud has hush")
	assert.NotContains(t, s.StateText(), "hush")
}

// The provider is pointed at a fake that refuses everything, while Nomad has the real Consul.
func TestAConsulThatRefusesChangesNoVerdict(t *testing.T) {
	t.Parallel()
	c := harness.Production(t)
	ns := c.Namespace(t)
	var token atomic.Value
	refusing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		token.Store(r.Header.Get("X-Consul-Token"))
		http.Error(w, "ACL not found", http.StatusForbidden)
	}))
	t.Cleanup(refusing.Close)
	s := c.Stack(t, programOf(
		container{id: "good", script: "sleep 5; exec httpd -f -h /local -p $NOMAD_ADDR_http"}.in(ns),
		container{id: "bad", path: "/missing"}.in(ns),
	))
	s.Setenv("CONSUL_HTTP_ADDR", refusing.URL)
	// The token is not given as a secret, and must be stored as one all the same.
	s.Configure("consul", map[string]string{"token": "hush"})

	const cause = `check "ready" may be failing: see the service in Consul's UI, or Consul's /v1/health/checks/bad ` +
		`(Consul was asked, but it refuses the token`
	up := s.Start("up", "--continue-on-error")
	up.AwaitOutput(cause)
	failDeployment(t, c, ns, "bad")
	assert.NotContains(t, up.Wait().Output+s.StateText(), "hush")
	assert.Contains(t, errorOf(t, s, "bad"), cause)
	assert.Equal(t, "successful", s.Resource("good").Outputs["deploymentStatus"])
	assert.Equal(t, "hush", token.Load())
}

// This takes over five minutes, nearly all of them asleep.
func TestWithoutCustomTimeoutsNomadHasTheLastWord(t *testing.T) {
	t.Parallel()
	c := harness.Production(t)
	stuck := container{id: "patient", page: `{{ key "never/written" }}`, update: `progress_deadline = "5m15s"`}
	s := c.Stack(t, programOf(stuck.in(c.Namespace(t))))
	s.Fail("up")
	assert.Regexp(t, `(?s)failed \(Failed due to progress deadline\).*the Consul key "never/written"`, errorOf(t, s, "patient"))
}
