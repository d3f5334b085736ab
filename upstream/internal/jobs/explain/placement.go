// Package explain puts changes to a job, Nomad's plans and placement metrics into words.
package explain

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/redact"
)

// Placement says why the scheduler found no node for a group.
func Placement(group string, m *api.AllocationMetric, redactor *redact.Redactor) string {
	return unplaceable(group, obstacles(m, redactor))
}

func unplaceable(group, reason string) string {
	return fmt.Sprintf("group %q cannot be placed: %s", group, reason)
}

func obstacles(m *api.AllocationMetric, redactor *redact.Redactor) string {
	var reasons []string
	each := func(counts map[string]int, format string) {
		for _, key := range slices.Sorted(maps.Keys(counts)) {
			reasons = append(reasons, fmt.Sprintf(format, key, Count(counts[key], "node")))
		}
	}
	constraints := map[string]int{}
	for constraint, nodes := range m.ConstraintFiltered {
		constraints[redactor.Quote(constraint)] += nodes
	}
	each(constraints, `constraint "%s" rules out %s`)
	each(m.DimensionExhausted, "%s is exhausted on %s")
	for _, quota := range m.QuotaExhausted {
		reasons = append(reasons, "quota limit reached: "+quota)
	}
	switch {
	case len(reasons) > 0:
	case m.NodesEvaluated == 0:
		reasons = append(reasons, "no node is ready and eligible in the job's node pool and datacenters")
	default:
		reasons = append(reasons, "none of "+Count(m.NodesEvaluated, "node")+" fits")
	}
	return strings.Join(reasons, "; ")
}

// Count spells a number with its noun, as in "1 node" and "2 nodes".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
