// Package node_test runs the node resources, and the functions that read nodes and workloads,
// through the engine against real agents.
package node_test

import (
	"fmt"
	"testing"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// declare returns one resource of a program. Its properties are the members of a YAML flow mapping.
func declare(name, kind, properties string) string {
	return fmt.Sprintf("  %s:\n    type: nomad:%s\n    properties: {%s}\n", name, kind, properties)
}

func job(id, jobSettings, groupSettings string) string {
	return fmt.Sprintf("job %q {\n%s\ngroup \"main\" {\n%s\n%s\n}\n}", id, jobSettings, groupSettings, harness.SlowTask)
}
