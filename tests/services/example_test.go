//go:build services

package services

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
	"github.com/puluminomad/pulumi-nomad/tests/program"
)

func fetch(url string) string {
	response, err := http.Get(url)
	if err != nil {
		return err.Error()
	}
	defer func() { _ = response.Body.Close() }()
	body, _ := io.ReadAll(response.Body)
	return strings.TrimSpace(string(body))
}

// requireShop waits until the instances that Consul knows serve just these pages.
func requireShop(t *testing.T, c *harness.RealStack, want ...string) {
	t.Helper()
	harness.Eventually(t, fmt.Sprintf("the shop serves %q", want), func() bool {
		var instances []struct{ Service struct{ Port int } }
		require.NoError(t, json.Unmarshal([]byte(fetch(c.Consul.Address+"/v1/health/service/shop")), &instances))
		var pages []string
		for _, instance := range instances {
			pages = append(pages, fetch(fmt.Sprint("http://127.0.0.1:", instance.Service.Port)))
		}
		return slices.Equal(pages, want)
	})
}

// requireAdoptable lets the adopt command write a project for the default namespace, whose first update must
// import the job and the volume, and change neither.
func requireAdoptable(t *testing.T, c *harness.RealStack, flags ...string) {
	t.Helper()
	before := c.Get(t, "/v1/job/shop")["JobModifyIndex"]
	dir := filepath.Join(t.TempDir(), "adopted")
	args := []string{"adopt", "-language", "yaml", "-out", dir, "-namespace", "default"}
	adopt := exec.CommandContext(t.Context(), program.Built(t, "pulumi-resource-nomad"), append(args, flags...)...)
	adopt.Env = append(c.Env(), "HOME="+t.TempDir())
	output, err := adopt.CombinedOutput()
	require.NoError(t, err, string(output))

	s := program.Open(t, c.Cluster, dir)
	steps := s.Up().Steps
	var types []string
	for _, resource := range s.State() {
		assert.Equal(t, "import", steps[resource.Name()][0])
		types = append(types, resource.Type)
	}
	assert.Subset(t, types, []string{"nomad:index/job:Job", "nomad:index/dynamicHostVolume:DynamicHostVolume"})
	s.Steady("--refresh")
	assert.Equal(t, before, c.Get(t, "/v1/job/shop")["JobModifyIndex"])
}

func TestTheRealStackExample(t *testing.T) {
	t.Parallel()
	c := harness.Production(t)
	const password = "kept-in-vault"
	require.NoError(t, c.Consul.Put(t.Context(), "shop/greeting", "Hello"))
	require.NoError(t, c.Vault.PutSecret(t.Context(), "shop", map[string]string{"password": password}))
	page := func(release string) string {
		return fmt.Sprintf("Hello from %s, with a password of %d characters", release, len(password))
	}
	s := program.Open(t, c.Cluster, program.Checkout(t).Path("examples", "real-stack"))
	s.Setenv("CONSUL_HTTP_ADDR", c.Consul.Address)

	s.UpAfterPreview("--config", "image="+sandbox.Image)
	requireShop(t, c, page("v1"), page("v1"))
	s.Steady("--refresh")

	assert.Equal(t, map[string][]string{"shop": {"update"}}, s.Up("--config", "release=v2").Steps)
	assert.Equal(t, "successful", s.Outputs()["deployment"])
	requireShop(t, c, page("v2"), page("v2"))
	directory := s.Outputs()["directory"].(string)
	starts, err := os.ReadFile(filepath.Join(directory, "starts"))
	require.NoError(t, err)
	assert.Equal(t, "v1\nv1\nv2\nv2\n", string(starts))

	missing := fakeRegistry(t) + "/shop:typo"
	s.Fail("up", "--config", "release=v3", "--config", "image="+missing)
	assert.Regexp(t, `(?s)failFast is on.*Failed to pull .`+missing+`.*/ui/allocations/.*Nomad reverted the job to version 1`,
		errorOf(t, s.Stack, "shop"))
	requireShop(t, c, page("v2"), page("v2"))

	s.Up("--config", "release=v2", "--config", "image="+sandbox.Image)
	s.Steady("--refresh")
	assert.NotContains(t, s.StateText(), password)

	requireAdoptable(t, c)
	requireAdoptable(t, c, "-typed")

	s.Destroy()
	requireShop(t, c)
	assert.NoDirExists(t, directory)
}
