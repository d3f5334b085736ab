package await

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/hashicorp/nomad/api"
)

const (
	// DefaultTimeout is how long a wait lasts where Nomad has no deadline of its own. It is pulumi-nomad's.
	DefaultTimeout = 5 * time.Minute
	// NoTimeout stands for the absence of customTimeouts, as Terraform's SDK gives every call a deadline.
	NoTimeout = 100 * 365 * 24 * time.Hour
)

// untimed tells whether the user has left it to the provider when a wait ends.
func untimed(ctx context.Context) bool {
	deadline, set := ctx.Deadline()
	return !set || time.Until(deadline) > NoTimeout/2
}

// Bounded gives a step that Nomad never judges a limit, unless customTimeouts has set one.
func Bounded(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	if untimed(ctx) {
		return context.WithTimeout(ctx, limit)
	}
	return context.WithCancel(ctx)
}

// patience ends an untimed wait for something that Nomad will never judge. It counts from the last
// progress of the deployment, by our own clock.
type patience struct {
	progress string
	since    time.Time
}

func (p *patience) check(s Snapshot, now time.Time) error {
	if progress := progressOf(s.Deployment); progress != p.progress || p.since.IsZero() {
		p.progress, p.since = progress, now
	}
	if limit := s.nomadsDeadline() + DefaultTimeout; now.Sub(p.since) > limit {
		return fmt.Errorf("timed out after %s with no verdict from Nomad (the customTimeouts option allows more time)", limit)
	}
	return nil
}

// progressOf changes with each step of a deployment after which Nomad starts its deadline anew.
func progressOf(d *api.Deployment) string {
	if d == nil {
		return ""
	}
	progress := d.ID + d.Status
	for _, name := range slices.Sorted(maps.Keys(d.TaskGroups)) {
		group := d.TaskGroups[name]
		progress += fmt.Sprint(" ", group.HealthyAllocs, group.Promoted, group.RequireProgressBy.UnixNano())
	}
	return progress
}

// nomadsDeadline is how long Nomad may take to judge a deployment that makes no progress. It is zero when
// Nomad would wait for ever: with no deployment, a paused one, one that has placed nothing, or canaries
// that wait to be promoted.
func (s Snapshot) nomadsDeadline() (longest time.Duration) {
	d := s.Deployment
	if !deploying(d) || d.Status == api.DeploymentStatusPaused {
		return 0
	}
	for _, group := range s.Job.TaskGroups {
		state := d.TaskGroups[*group.Name]
		if state == nil {
			continue
		}
		want := state.DesiredTotal
		if hasCanaries(state) {
			want = state.DesiredCanaries
		}
		// The other regions of a multiregion deployment have the same deadlines.
		if inOtherRegions := d.Status != api.DeploymentStatusRunning; !inOtherRegions && (state.PlacedAllocs == 0 || state.HealthyAllocs >= want) {
			continue
		}
		longest = max(longest, state.ProgressDeadline)
		// With a progress_deadline of zero, the first unhealthy allocation fails the deployment.
		if group.Update != nil && group.Update.HealthyDeadline != nil {
			longest = max(longest, *group.Update.HealthyDeadline)
		}
	}
	return longest
}
