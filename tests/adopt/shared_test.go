//go:build shared

package adopt_test

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// idle has no client, so the public jobs, which are strangers', can never run.
func idle(t *testing.T) *harness.Cluster {
	return harness.Start(t, sandbox.AgentConfig{Role: sandbox.Server})
}

func withPublicJobs(t *testing.T) *harness.Cluster {
	c, root := idle(t), filepath.Join(os.Getenv("SHARED"), "jobs")
	manifest, err := os.ReadFile(filepath.Join(root, "manifest.json"))
	require.NoError(t, err, "set SHARED to the folder that holds jobs/")
	var jobs map[string]struct {
		File, Nomad, Namespace, NodePool string
		Vars                             map[string]string
	}
	require.NoError(t, json.Unmarshal(manifest, &jobs))
	for name, job := range jobs {
		if job.Nomad != "registered" {
			continue
		}
		// Some jobs share an ID, so each that names no namespace gets one of its own.
		namespace := cmp.Or(job.Namespace, name)
		c.Put(t, "/v1/namespace", "{Name: "+namespace+"}")
		if job.NodePool != "" {
			c.Put(t, "/v1/node/pools", "{Name: "+job.NodePool+"}")
		}
		text, err := os.ReadFile(filepath.Join(root, name, job.File))
		require.NoError(t, err)
		runWithCLI(t, c, namespace, harness.JobFile{
			Dir: filepath.Join(root, name), Text: string(text), JSON: filepath.Ext(job.File) == ".json", Vars: job.Vars,
		})
	}
	return c
}

func TestPublicJobsAreImportedAndRebuilt(t *testing.T) {
	t.Parallel()
	c := withPublicJobs(t)
	for _, args := range [][]string{{"yaml"}, {"yaml", "-typed"}, {"python", "-typed"}, {"typescript", "-typed"}, {"go", "-typed"}} {
		t.Run(strings.Join(args, " "), func(t *testing.T) {
			p := adopt(t, c.Env(), args[0], args[1:]...)
			require.NotContains(t, p.summary, "written as JSON")
			importsAll(t, c, p)
			empty := idle(t)
			withoutImports(t, empty, p).Up()
			requireEqualObjects(t, c, empty)
		})
	}
}

func TestTheStackThatPulumiNomadStoredExcludesItsObjects(t *testing.T) {
	t.Parallel()
	c := idle(t)
	c.Put(t, "/v1/namespace", "{Name: sample}")
	c.Put(t, "/v1/node/pools", "{Name: sample}")
	c.Put(t, "/v1/var/sample/config?namespace=sample", "{Items: {a: b}}")
	c.Put(t, "/v1/operator/scheduler/configuration", "{SchedulerAlgorithm: spread}")
	for _, namespace := range []string{"sample", "default"} {
		runWithCLI(t, c, namespace, harness.JobFile{Text: small("web", "")})
	}
	left := check(t, c.Env(), "-except", filepath.Join(os.Getenv("SHARED"), "compat", "stack-2.6.1", "state.json"))
	require.Equal(t, "job web@default\n", left.stdout, left.stderr)
	require.Contains(t, left.stderr, "holds no proof of which cluster it is of")
}
