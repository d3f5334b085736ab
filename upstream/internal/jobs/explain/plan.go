package explain

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/redact"
)

// maxChanges is how many fields a plan shows.
const maxChanges = 200

// GroupPlan is what becomes of one group's allocations over a whole rollout.
type GroupPlan struct {
	Group       string `tf:"group" json:"group"`
	Placed      int    `tf:"placed" json:"placed"`
	InPlace     int    `tf:"in_place" json:"inPlace"`
	Destructive int    `tf:"destructive" json:"destructive"`
	Stopped     int    `tf:"stopped" json:"stopped"`
	Canaries    int    `tf:"canaries" json:"canaries"`
	Unplaceable int    `tf:"unplaceable" json:"unplaceable"`
	// Reason says why some are unplaceable.
	Reason string `tf:"unplaceable_reason" json:"unplaceableReason"`

	migrated, untouched int
}

// Groups reads Nomad's plan, whose own counts are only the first round of the rollout.
func Groups(plan *api.JobPlanResponse, jobType string, redactor *redact.Redactor) []GroupPlan {
	byName := map[string]GroupPlan{}
	if plan.Annotations != nil {
		for name, u := range plan.Annotations.DesiredTGUpdates {
			g := GroupPlan{
				Placed: int(u.Place), InPlace: int(u.InPlaceUpdate), Destructive: int(u.DestructiveUpdate), Stopped: int(u.Stop),
				Canaries: int(u.Canary), migrated: int(u.Migrate), untouched: int(u.Ignore),
			}
			if jobType == api.JobTypeService {
				// A new version updates every allocation. Those passed over wait for canaries or for max_parallel.
				g.Destructive, g.untouched = g.Destructive+g.untouched, 0
			} else if jobType != api.JobTypeBatch && g.Placed >= g.Destructive {
				// Since 1.11, a replaced allocation of a system job counts as placed too.
				g.Placed -= g.Destructive
			}
			byName[name] = g
		}
	}
	for name, metric := range plan.FailedTGAllocs {
		g := byName[name]
		g.Unplaceable, g.Reason = metric.CoalescedFailures+1, obstacles(metric, redactor)
		byName[name] = g
	}
	groups := make([]GroupPlan, 0, len(byName))
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		g := byName[name]
		g.Group = name
		groups = append(groups, g)
	}
	return groups
}

// Warning says why the group cannot be placed, or is empty.
func (g GroupPlan) Warning() string {
	if g.Unplaceable == 0 {
		return ""
	}
	return unplaceable(g.Group, g.Reason)
}

func (g GroupPlan) String() string {
	var parts []string
	add := func(n int, fate string) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, fate))
		}
	}
	add(g.Placed, "placed")
	add(g.Canaries, "run as canary")
	add(g.InPlace, "updated in place")
	add(g.Destructive, "replaced (destructive)")
	add(g.migrated, "migrated")
	add(g.Stopped, "stopped")
	add(g.untouched, "left as is")
	if parts == nil {
		parts = []string{"no allocation changes"}
	}
	return fmt.Sprintf("group %q: %s", g.Group, strings.Join(parts, ", "))
}

// Plan is the text of a preview: a headline, the changes, and what becomes of each group.
func Plan(headline string, changes []Change, groups []GroupPlan, remarks ...string) string {
	lines := []string{headline}
	for _, change := range changes[:min(len(changes), maxChanges)] {
		lines = append(lines, strings.ReplaceAll(change.Text, "\n", "\n  "))
	}
	if more := len(changes) - maxChanges; more > 0 {
		lines = append(lines, "and "+Count(more, "more field")+", past the limit for one plan")
	}
	for _, group := range groups {
		lines = append(lines, group.String())
	}
	return strings.Join(append(lines, remarks...), "\n  ")
}
