package harness

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
)

// Resource is an entry of a stack's state. Secrets in it are encrypted; see IsSecret.
type Resource struct {
	URN, ID, Type   string
	Inputs, Outputs map[string]any
	InitErrors      []string
	// Delete marks a replaced resource whose deletion is still due.
	Delete bool
}

// Name returns the resource's name in the program.
func (r Resource) Name() string { return nameOf(r.URN) }

// StateText returns the stored state as it lies on disk.
func (s *Stack) StateText() string {
	s.t.Helper()
	text, err := os.ReadFile(filepath.Join(sandbox.BackendDir(s.root), ".pulumi", "stacks", ProjectName, StackName+".json"))
	require.NoError(s.t, err)
	return string(text)
}

func (s *Stack) entries() []Resource {
	s.t.Helper()
	var file struct {
		Checkpoint struct {
			Latest struct {
				Resources []Resource
				Pending   []any `json:"pending_operations"`
			}
		}
	}
	require.NoError(s.t, json.Unmarshal([]byte(s.StateText()), &file))
	require.Empty(s.t, file.Checkpoint.Latest.Pending, "the state has operations of unknown outcome")
	return file.Checkpoint.Latest.Resources
}

// State returns the stack's Nomad resources, without running the CLI.
func (s *Stack) State() []Resource {
	s.t.Helper()
	var resources []Resource
	for _, entry := range s.entries() {
		if strings.HasPrefix(entry.Type, "nomad:") {
			resources = append(resources, entry)
		}
	}
	return resources
}

// Resource returns the resource of a name, which must be in the state.
func (s *Stack) Resource(name string) Resource {
	s.t.Helper()
	for _, resource := range s.State() {
		if resource.Name() == name && !resource.Delete {
			return resource
		}
	}
	require.FailNow(s.t, "not in the state: "+name)
	return Resource{}
}

// StoredOutputs returns the stack's outputs as stored, without running the CLI.
func (s *Stack) StoredOutputs() map[string]any {
	s.t.Helper()
	// A default provider may be registered before the stack.
	for _, entry := range s.entries() {
		if entry.Type == "pulumi:pulumi:Stack" {
			return entry.Outputs
		}
	}
	require.FailNow(s.t, "the state has no stack")
	return nil
}

// Outputs returns the stack's outputs with secrets revealed. It runs the CLI only if there are any.
func (s *Stack) Outputs() map[string]any {
	s.t.Helper()
	outputs := s.StoredOutputs()
	if text, _ := json.Marshal(outputs); !strings.Contains(string(text), `"ciphertext"`) {
		return outputs
	}
	text, err := pulumi(s.Dir, s.Env, "stack", "output", "--json", "--show-secrets").Output()
	require.NoError(s.t, err)
	var revealed map[string]any
	require.NoError(s.t, json.Unmarshal(text, &revealed))
	return revealed
}

// IsSecret tells whether a stored value is encrypted.
func IsSecret(value any) bool {
	object, _ := value.(map[string]any)
	return object["ciphertext"] != nil
}
