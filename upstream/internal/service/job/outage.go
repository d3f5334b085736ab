package job

import (
	"context"
	"fmt"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/await"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/nomadjob"
)

// outageOf says why a service that should run has no allocation. It goes by the job's status alone, so that
// a refresh needs no other request. That status is "running" while any allocation is, and always for a system job.
func outageOf(job *api.Job) string {
	wantsAllocations := false
	for _, group := range job.TaskGroups {
		wantsAllocations = wantsAllocations || value(group.Count) > 0
	}
	if value(job.Type) != api.JobTypeService || value(job.Stop) || !wantsAllocations {
		return ""
	}
	switch value(job.Status) {
	case "dead":
		return "all its allocations have ended, and Nomad will start no other"
	case "pending":
		return "it waits for Nomad to find a node, or to replace an allocation that has failed"
	}
	return ""
}

// warnOfOutage is for a refresh. live is nil if there is no job.
func warnOfOutage(ctx context.Context, job nomadjob.Job, live *document.Stored) {
	if live == nil || outageOf(live.Job) == "" {
		return
	}
	warning := fmt.Sprintf("job %q should run, and does not: %s.", job.ID, outageOf(live.Job))
	if *live.Status == "pending" {
		host.From(ctx).Warn(fmt.Sprintf("%s See `nomad job status -namespace %s %s`.", warning, job.Namespace, job.ID))
		return
	}
	warning += " To start it again, change its triggers or turn on rerunIfDead."
	// The warning stands without its causes.
	causes, _ := await.Causes(ctx, job, live)
	for _, cause := range causes {
		warning += "\n  " + cause
	}
	host.From(ctx).Warn(warning)
}
