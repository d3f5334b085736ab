//go:build shared

package checks

import (
	"encoding/json"
	"fmt"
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

// realMistakes has, by job or pack, the rules that are right to find something.
var realMistakes = map[string][]string{
	// The manifest gives "example" for variables that hold whole env files.
	"grapl-core": {"env-template"},
	// Its image is a placeholder for another tool, $SKAFFOLD_IMAGE.
	"hcloud-csi-controller": {"image-name"},
	// It never closes ${NOMAD_META_TIME.
	"json-parameterized": {"interpolation"},
	// It renders an image with nothing after the colon.
	"signoz": {"image-name"},
}

func readJSON(t *testing.T, path string, out any) {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err, "set SHARED to the folder that holds jobs/ and packs/")
	require.NoError(t, json.Unmarshal(text, out))
}

// publicJobs returns the job files, and the jobs of the packs as nomad-pack renders them.
func publicJobs(t *testing.T) map[string]harness.JobFile {
	root, jobs := os.Getenv("SHARED"), map[string]harness.JobFile{}
	var manifest map[string]struct {
		File string
		Vars map[string]string
	}
	readJSON(t, filepath.Join(root, "jobs", "manifest.json"), &manifest)
	for name, entry := range manifest {
		dir := filepath.Join(root, "jobs", name)
		text, err := os.ReadFile(filepath.Join(dir, entry.File))
		require.NoError(t, err)
		jobs[name] = harness.JobFile{Text: string(text), Dir: dir, Vars: entry.Vars, JSON: filepath.Ext(entry.File) == ".json"}
	}
	files, err := filepath.Glob(filepath.Join(root, "packs", "*", "expected.json"))
	require.NoError(t, err)
	for _, file := range files {
		var renders []struct{ Jobs map[string]string }
		readJSON(t, file, &renders)
		pack := filepath.Base(filepath.Dir(file))
		for i, render := range renders {
			for template, text := range render.Jobs {
				// A pack's files are named from the root of its registry.
				jobs[fmt.Sprintf("%s %d %s", pack, i, template)] = harness.JobFile{Text: text, Dir: root}
			}
		}
	}
	return jobs
}

// parsed asks the server, and the slower CLI only for what that does not take: JSON, variables and files.
func parsed(t *testing.T, cluster *harness.Cluster, file harness.JobFile) (*api.Job, error) {
	if !file.JSON && len(file.Vars) == 0 && !strings.Contains(file.Text, "file(") {
		return cluster.API.Jobs().ParseHCL(file.Text, false)
	}
	stdout, stderr, err := file.Run(t, nil, "-output")
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, stderr)
	}
	var request struct{ Job *api.Job }
	require.NoError(t, json.Unmarshal(stdout, &request))
	return request.Job, nil
}

// These are strangers' jobs, and are only parsed. Their own clusters are not known, so no rule judges by one.
func TestPublicJobsAndPacksRaiseNoFalseAlarm(t *testing.T) {
	cluster := harness.Start(t, sandbox.AgentConfig{Role: sandbox.Server})
	found, checked := map[string][]string{}, 0
	for name, file := range publicJobs(t) {
		job, err := parsed(t, cluster, file)
		if err != nil {
			t.Logf("%s is no job: %.100s", name, err)
			continue
		}
		checked++
		origin, _, _ := strings.Cut(name, " ")
		for _, finding := range Run(Request{Job: job, Namespace: api.DefaultNamespace, Cluster: new(fakeCluster)}) {
			t.Logf("%s: %s", name, finding)
			found[origin] = slices.Compact(slices.Sorted(slices.Values(append(found[origin], finding.Rule))))
		}
	}
	t.Logf("checked %d jobs", checked)
	assert.Equal(t, realMistakes, found)
}
