package await

import (
	"cmp"
	"context"
	"strings"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
)

// reporter shows each change of progress, and each problem once.
type reporter struct {
	host   host.Reporter
	output *output
	line   string
	told   map[string]bool
}

func (r *reporter) report(ctx context.Context, s Snapshot, v Verdict) {
	if !s.scheduled() && v.State == Waiting {
		r.show(cmp.Or(r.line, "waiting for the scheduler"))
		return
	}
	redactor := r.output.redactor
	line := status(s, v, redactor)
	// A failing check is no warning, as most fail for a moment while their task starts.
	if len(v.Checks) > 0 {
		line += "; " + strings.TrimSuffix(v.Checks[0].summary(redactor)+": "+r.output.ofCheck(ctx, v.Checks[0]), ": ")
	}
	r.show(line)
	if v.State == Failed {
		return
	}
	for _, p := range v.problems(redactor) {
		if !r.told[p.about] {
			r.told[p.about] = true
			r.host.Warn(p.text)
		}
	}
}

func (r *reporter) show(line string) {
	if line != r.line {
		r.line = line
		r.host.Status(line)
	}
}
