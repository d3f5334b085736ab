package await

import (
	"context"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/nomadjob"
)

// Causes looks at a version once, and returns a line for each thing that keeps it from running. They hold
// nothing that a task has printed.
func Causes(ctx context.Context, job nomadjob.Job, version *document.Stored) ([]string, error) {
	o := newObserver(job, version)
	// With no deployment in the snapshot, only the allocations are judged.
	if err := o.readEvaluations(ctx, false); err != nil {
		return nil, err
	}
	if err := o.readAllocations(ctx, false); err != nil {
		return nil, err
	}
	var causes []string
	for _, found := range Judge(o.Snapshot, Goal{}).problems(host.From(ctx).Redactor()) {
		causes = append(causes, found.text)
	}
	return causes, nil
}
