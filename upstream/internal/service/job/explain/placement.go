// Package explain puts Nomad's plans and placement metrics into words, and keeps
// secrets out of them.
package explain

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"
)

// Placement says why the scheduler found no node for a group.
func Placement(group string, m *api.AllocationMetric, mask *Mask) string {
	var reasons []string
	each := func(counts map[string]int, format string) {
		for _, key := range slices.Sorted(maps.Keys(counts)) {
			reasons = append(reasons, fmt.Sprintf(format, key, Count(counts[key], "node")))
		}
	}
	masked := map[string]int{}
	for constraint, nodes := range m.ConstraintFiltered {
		masked[mask.Apply(constraint)] += nodes
	}
	each(masked, `constraint "%s" rules out %s`)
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
	return fmt.Sprintf("group %q cannot be placed: %s", group, strings.Join(reasons, "; "))
}

// Count spells a number with its noun, as in "1 node" and "2 nodes".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
