// Package spec_test runs typed jobs, and the programs that the converter writes, through the real engine.
package spec_test

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"slices"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
	"github.com/puluminomad/pulumi-nomad/tests/program"
)

func TestMain(m *testing.M) { harness.Main(m) }

// idle has no client, so no job that is registered there ever runs.
var idle = harness.Shared(sandbox.AgentConfig{Role: sandbox.Server})

type object = map[string]any

func liveJob(t *testing.T, cluster *harness.Cluster, namespace, id string) *api.Job {
	t.Helper()
	job, _, err := cluster.API.Jobs().Info(id, &api.QueryOptions{Namespace: namespace})
	require.NoError(t, err)
	return job
}

// takeJob is onlyJob, and then purges the job.
func takeJob(t *testing.T, cluster *harness.Cluster, namespace string) string {
	t.Helper()
	text := onlyJob(t, cluster, namespace)
	var job api.Job
	require.NoError(t, json.Unmarshal([]byte(text), &job))
	_, _, err := cluster.API.Jobs().Deregister(*job.ID, true, &api.WriteOptions{Namespace: namespace})
	require.NoError(t, err)
	return text
}

// onlyJob returns the one job of a namespace, without what differs between two registrations.
func onlyJob(t *testing.T, cluster *harness.Cluster, namespace string) string {
	t.Helper()
	jobs, _, err := cluster.API.Jobs().List(&api.QueryOptions{Namespace: namespace})
	require.NoError(t, err)
	jobs = slices.DeleteFunc(jobs, func(job *api.JobListStub) bool { return job.ParentID != "" })
	require.Len(t, jobs, 1, namespace)
	job := liveJob(t, cluster, namespace, jobs[0].ID)
	job.CreateIndex, job.ModifyIndex, job.JobModifyIndex, job.SubmitTime, job.Status = nil, nil, nil, nil, nil
	for _, group := range job.TaskGroups {
		policies := []*api.ScalingPolicy{group.Scaling}
		for _, task := range group.Tasks {
			policies = append(policies, task.ScalingPolicies...)
		}
		for _, policy := range policies {
			if policy != nil {
				policy.ID, policy.CreateIndex, policy.ModifyIndex = "", 0, 0
			}
		}
	}
	text, err := json.MarshalIndent(job, "", " ")
	require.NoError(t, err)
	return string(text)
}

// convert runs the plugin's convert command in dir, with nothing in its environment but env.
func convert(t *testing.T, dir string, env []string, args ...string) (code, messages string, err error) {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command(program.Built(t, "pulumi-resource-nomad"), append([]string{"convert"}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append([]string{"HOME=" + t.TempDir()}, env...), &stderr
	stdout, err := cmd.Output()
	return string(stdout), stderr.String(), err
}

func declare(t *testing.T, s *harness.Stack, variables object, resources map[string]object) {
	t.Helper()
	variablesText, err := json.Marshal(variables)
	require.NoError(t, err)
	resourcesText, err := json.Marshal(resources)
	require.NoError(t, err)
	s.Program("variables: %s\nresources: %s", variablesText, resourcesText)
}

func jobResource(properties object) object {
	return object{"type": "nomad:Job", "properties": properties}
}
