// Package examples runs the projects in examples/, as they are, on a real Nomad.
package examples

import (
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
	"github.com/puluminomad/pulumi-nomad/tests/program"
)

func TestMain(m *testing.M) { harness.Main(m) }

func open(t *testing.T, example string) *program.Stack {
	t.Helper()
	return program.Open(t, harness.Nomad(t), program.Checkout(t).Path("examples", example))
}

// pages fetches the page of each instance of a service, sorted, with the instance's tags in front.
func pages(t *testing.T, service string) (found []string) {
	t.Helper()
	instances, _, err := harness.Nomad(t).API.Services().Get(service, nil)
	require.NoError(t, err)
	for _, instance := range instances {
		response, err := http.Get("http://" + net.JoinHostPort(instance.Address, strconv.Itoa(instance.Port)))
		if err != nil {
			found = append(found, err.Error())
			continue
		}
		page, _ := io.ReadAll(response.Body)
		require.NoError(t, response.Body.Close())
		found = append(found, strings.Join(append(instance.Tags, string(page)), " "))
	}
	slices.Sort(found)
	return found
}

// requireServed allows for the catalog, which drops or retags an instance a moment after its deployment has ended.
func requireServed(t *testing.T, service string, want ...string) {
	t.Helper()
	var got []string
	defer func() {
		if !slices.Equal(got, want) {
			t.Logf("%s serves %q", service, got)
		}
	}()
	harness.Eventually(t, service+" serves "+strings.Join(want, ", "), func() bool {
		got = pages(t, service)
		return slices.Equal(got, want)
	})
}

func TestFirstJob(t *testing.T) {
	t.Parallel()
	for _, language := range []string{"YAML", "Python", "TypeScript", "Go"} {
		t.Run(language, func(t *testing.T) { firstJob(t, language) })
	}
}

func firstJob(t *testing.T, language string) {
	t.Parallel()
	s, id := open(t, "first-job-"+strings.ToLower(language)), "hello-"+strings.ToLower(language)

	require.Equal(t, map[string][]string{"hello": {"create"}}, s.Up().Steps)
	require.Equal(t, "successful", s.Outputs()["deployment"])
	require.Equal(t, []string{"Hello from " + language}, pages(t, id))
	s.Steady()

	require.Equal(t, map[string][]string{"hello": {"update"}}, s.Up("--config", "greeting=Goodbye").Steps)
	requireServed(t, id, "Goodbye from "+language)

	s.Destroy()
	job, _, err := harness.Nomad(t).API.Jobs().Info(id, nil)
	require.NoError(t, err)
	require.True(t, *job.Stop)
	requireServed(t, id)
}
