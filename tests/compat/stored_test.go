//go:build shared

package compat

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

type object = map[string]any

// sample is the stack that pulumi-nomad 2.6.1 stored, with its IDs and indexes swapped for those of live objects.
type sample struct {
	cluster        *harness.Cluster
	program, state string
}

func (s sample) deployment(t *testing.T) (file object, resources []object) {
	require.NoError(t, json.Unmarshal([]byte(s.state), &file))
	for _, resource := range file["deployment"].(object)["resources"].([]any) {
		resources = append(resources, resource.(object))
	}
	return file, resources
}

// newSample makes the sample's objects: its jobs with Nomad's CLI, which adds nothing of this
// provider's, and the rest through a stack that is then left alone.
func newSample(t *testing.T) sample {
	local := strings.NewReplacer("nomad-state-sample", harness.ProjectName, "/srv/example/registered", t.TempDir())
	_, program, _ := strings.Cut(local.Replace(reference(t, "stack-2.6.1/Pulumi.yaml")), "runtime: yaml\n")
	s := sample{harness.Nomad(t), program, local.Replace(reference(t, "stack-2.6.1/state.json"))}

	var parsed struct{ Resources map[string]object }
	require.NoError(t, yaml.Unmarshal([]byte(program), &parsed))
	maps.DeleteFunc(parsed.Resources, func(_ string, resource object) bool { return resource["type"] == "nomad:Job" })
	withoutJobs, err := yaml.Marshal(parsed)
	require.NoError(t, err)
	maker := s.cluster.Stack(t, string(withoutJobs))
	maker.Up()

	_, resources := s.deployment(t)
	var swaps []string
	for _, stored := range resources {
		name := harness.Resource{URN: stored["urn"].(string)}.Name()
		if stored["type"] == jobType {
			s.runJob(t, stored["inputs"].(object))
			outputs := stored["outputs"].(object)
			live := s.cluster.Get(t, fmt.Sprintf("/v1/job/%s?namespace=%s", stored["id"], outputs["namespace"]))
			const index = `"modifyIndex": "%v"`
			swaps = append(swaps, fmt.Sprintf(index, outputs["modifyIndex"]), fmt.Sprintf(index, live["JobModifyIndex"]))
		} else if _, made := parsed.Resources[name]; made {
			live := maker.Resource(name)
			swaps = append(swaps, stored["id"].(string), live.ID)
			if node, ok := stored["outputs"].(object)["nodeId"].(string); ok {
				swaps = append(swaps, node, live.Expand("{nodeId}"))
			}
		}
	}
	s.state = strings.NewReplacer(swaps...).Replace(s.state)
	return s
}

const jobType = "nomad:index/job:Job"

func (s sample) runJob(t *testing.T, inputs object) {
	file := harness.JobFile{Text: inputs["jobspec"].(string), JSON: inputs["json"] == true, Vars: map[string]string{}}
	if hcl2, ok := inputs["hcl2"].(object); ok {
		for name, value := range hcl2["vars"].(object) {
			file.Vars[name] = value.(string)
		}
	}
	_, stderr, err := file.Run(t, s.cluster.Env(), "-detach")
	require.NoError(t, err, stderr)
}

// open imports the state into a new stack, after edit has seen each resource.
func (s sample) open(t *testing.T, edit func(resource object)) *harness.Stack {
	stack := s.cluster.Stack(t, s.program)
	text, err := os.ReadFile(filepath.Join(stack.Dir, "Pulumi."+harness.StackName+".yaml"))
	require.NoError(t, err)
	var settings struct{ EncryptionSalt string }
	require.NoError(t, yaml.Unmarshal(text, &settings))

	file, resources := s.deployment(t)
	file["deployment"].(object)["secrets_providers"] = object{"type": "passphrase", "state": object{"salt": settings.EncryptionSalt}}
	for _, resource := range resources {
		edit(resource)
	}
	state, err := json.Marshal(file)
	require.NoError(t, err)
	stack.Run("stack", "import", "--file", stack.WriteFile("state.json", string(state)))
	return stack
}

func TestStoredStackOpensWithNoChanges(t *testing.T) {
	s := newSample(t)
	requireSteady := func(stack *harness.Stack) {
		t.Helper()
		stack.Steady()
		stack.Refresh("--expect-no-changes")
		stack.Steady()
	}

	t.Run("as stored", func(t *testing.T) { requireSteady(s.open(t, func(object) {})) })

	t.Run("with inputs that are gone", func(t *testing.T) {
		requireSteady(s.open(t, func(resource object) {
			if resource["type"] != jobType {
				return
			}
			// The versions that had these inputs stored no delta either.
			delete(resource["outputs"].(object), "__pulumi_raw_state_delta")
			for _, properties := range []object{resource["inputs"].(object), resource["outputs"].(object)} {
				properties["hcl1"] = false
				if hcl2, ok := properties["hcl2"].(object); ok {
					hcl2["enabled"] = true
				}
			}
		}))
	})

	t.Run("by a versioned provider, then changed and destroyed", func(t *testing.T) {
		// An SDK names its version in the default provider, which a YAML program does not.
		s := s
		s.state = strings.ReplaceAll(s.state, "pulumi:providers:nomad::default", "pulumi:providers:nomad::default_2_6_1")
		// 2.6.1 stores every key of preemptionConfig, however few the program has.
		s.program = strings.Replace(s.program, "        batch_scheduler_enabled: false\n", "", 1)
		stack := s.open(t, func(resource object) {
			if resource["type"] == "pulumi:providers:nomad" {
				resource["inputs"], resource["outputs"] = object{"version": "2.6.1"}, object{"version": "2.6.1"}
			}
		})
		require.Empty(t, stack.Up().Steps)

		stack.Program(strings.NewReplacer("A sample", "A changed", "greeting: hello", "greeting: bye").Replace(s.program))
		updated := []string{"update"}
		require.Equal(t, map[string][]string{
			"namespace": updated, "pool": updated, "policy": updated, "role": updated, "bindingRule": updated, "service": updated,
		}, stack.Up().Steps)
		s.cluster.RequireLive(t, "/v1/job/web?namespace=sample", `TaskGroups: [{Tasks: [{Env: {GREETING: bye}}]}]`)

		token := "/v1/acl/token/" + stack.Resource("token").ID
		stack.Destroy()
		for _, path := range []string{token, "/v1/namespace/sample", "/v1/job/nightly"} {
			require.False(t, s.cluster.Has(t, path), path)
		}
	})
}
