// Package sandbox runs private Nomad agents, their services and Pulumi commands for the demo and the
// tests. Nothing it starts leaves loopback, or sees the user's own cluster, credentials or state.
package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/puluminomad/pulumi-nomad/internal/project"
)

// Bin returns the path of a program in the repository's bin folder.
func Bin(name string) (string, error) {
	root, err := project.Root()
	if err != nil {
		return "", err
	}
	path := filepath.Join(root, "bin", name)
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("bin/%s is missing: run `make test_tools provider`", name)
	}
	return path, nil
}

// Environ returns the caller's environment without what would point a tool at their own systems.
func Environ() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return slices.ContainsFunc([]string{"NOMAD_", "PULUMI_", "CONSUL_", "VAULT_", "DOCKER_", "TF_"}, func(prefix string) bool {
			return strings.HasPrefix(entry, prefix)
		})
	})
}
