package await

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
)

// reporter shows each change of progress, and warns of each problem once.
type reporter struct {
	host   host.Reporter
	output *output
	link   linker
	line   string
	// since holds when each problem that is still there was first seen.
	since map[string]time.Time
	told  map[string]bool
}

func (r *reporter) report(ctx context.Context, s Snapshot, v Verdict) {
	if !s.scheduled() && v.State == Waiting {
		r.show(cmp.Or(r.line, "waiting for the scheduler"))
		return
	}
	shown, due := r.ripen(v.problems(r.output.redactor), s.Now)
	parts := []string{strings.Join(v.Progress, ", ")}
	if hint := awaitedAction(s, v); hint != "" {
		parts = append(parts, hint)
	}
	if len(shown) > 0 {
		parts = append(parts, r.output.inOneLine(ctx, shown[0]))
	}
	r.show(strings.Join(parts, "; "))
	if v.State == Failed {
		return
	}
	for _, p := range due {
		if !r.told[p.about] {
			r.told[p.about] = true
			r.host.Warn(r.warning(ctx, p))
		}
	}
}

// ripen returns the problems for the status line, and those that have lasted long enough for a warning.
func (r *reporter) ripen(problems []problem, now time.Time) (shown, due []problem) {
	since := map[string]time.Time{}
	for _, p := range problems {
		since[p.about] = cmp.Or(r.since[p.about], now)
		ripe := now.Sub(since[p.about]) >= p.grace
		if ripe {
			due = append(due, p)
		}
		if ripe || !p.quiet {
			shown = append(shown, p)
		}
	}
	r.since = since
	return shown, due
}

func (r *reporter) warning(ctx context.Context, p problem) string {
	lines := r.output.of(ctx, p)
	if p.check == nil || len(lines) == 0 {
		lines = append([]string{p.text}, indent(lines)...)
	}
	if p.allocation != nil && r.link(p.allocation) != "" {
		lines = append(lines, "  "+r.link(p.allocation))
	}
	return strings.Join(lines, "\n")
}

func (r *reporter) show(line string) {
	if line != r.line {
		r.line = line
		r.host.Status(line)
	}
}
