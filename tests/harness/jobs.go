package harness

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
)

// JobFile is a job as `nomad job run` is given it.
type JobFile struct {
	// Dir is where the command runs.
	Dir, Text string
	JSON      bool
	Vars      map[string]string
}

// Run runs `nomad job run` with more variables in its environment, and returns what it printed.
func (f JobFile) Run(t testing.TB, env []string, flags ...string) (stdout []byte, stderr string, err error) {
	t.Helper()
	notAUnitTest(t)
	nomad, err := sandbox.Bin("nomad")
	require.NoError(t, err)
	args := append([]string{"job", "run"}, flags...)
	if f.JSON {
		args = append(args, "-json")
	}
	for name, value := range f.Vars {
		args = append(args, "-var", name+"="+value)
	}
	var errors bytes.Buffer
	cmd := exec.CommandContext(t.Context(), nomad, append(args, "-")...)
	cmd.Env = append(append(sandbox.Environ(), "NOMAD_ADDR=unix://"+filepath.Join(t.TempDir(), "none")), env...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = f.Dir, strings.NewReader(f.Text), &errors
	stdout, err = cmd.Output()
	return stdout, errors.String(), err
}

// CLI runs Nomad's own command line against the cluster.
func (c *Cluster) CLI(t testing.TB, args ...string) (string, error) {
	nomad, err := sandbox.Bin("nomad")
	if err != nil {
		return "", err
	}
	cmd := exec.CommandContext(t.Context(), nomad, args...)
	cmd.Env = append(sandbox.Environ(), c.Env()...)
	output, err := cmd.CombinedOutput()
	return string(output), err
}

// Parsed returns the job that Nomad's CLI makes of the file, which needs no cluster.
func (f JobFile) Parsed(t testing.TB) *api.Job {
	t.Helper()
	stdout, stderr, err := f.Run(t, nil, "-output")
	require.NoError(t, err, stderr)
	var request struct{ Job json.RawMessage }
	require.NoError(t, json.Unmarshal(stdout, &request))
	return DecodeJob(t, request.Job)
}

// DecodeJob reads a bare job object.
func DecodeJob(t testing.TB, text []byte) *api.Job {
	t.Helper()
	job := new(api.Job)
	require.NoError(t, json.Unmarshal(text, job))
	return job
}
