package await

import (
	"context"
	"slices"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/nomadjob"
)

// A wait blocks on one list at a time, so that it holds one connection. What changes only in
// another list, such as a crash during a deployment, is seen when the block runs out.
const blockFor = time.Second

// observer keeps a Snapshot up to date.
type observer struct {
	Snapshot
	job    nomadjob.Job
	latest *document.Stored
	// indexes holds Nomad's index for each list that has been read.
	indexes map[string]uint64
}

func newObserver(job nomadjob.Job, version *document.Stored) *observer {
	return &observer{
		Snapshot: Snapshot{Job: version.Job, Latest: version.Job, Checks: map[string][]Check{}},
		job:      job, latest: version, indexes: map[string]uint64{},
	}
}

// list reads one of the job's lists; with block, once it has changed.
func list[T any](ctx context.Context, o *observer, name string, block bool) ([]T, error) {
	var after uint64
	if block {
		after = o.indexes[name]
	}
	var items []T
	index, err := o.job.Client.Watch(ctx, o.job.Path(name), after, &items, o.job.Scope(client.Wait(blockFor))...)
	if err == nil {
		o.indexes[name] = index
	}
	return items, err
}

// advance waits for news, and reads what it may have changed.
func (o *observer) advance(ctx context.Context) error {
	switch {
	case len(o.indexes) == 0:
		// Until the scheduler has run there is nothing else to see.
		if err := o.readEvaluations(ctx, false); err != nil || !o.scheduled() {
			return err
		}
		return o.readRest(ctx)
	case !o.scheduled():
		if err := o.readEvaluations(ctx, true); err != nil {
			return err
		}
		return o.readRest(ctx)
	case deploying(o.Deployment):
		if err := o.readDeployment(ctx, true); err != nil {
			return err
		}
		// A running deployment shows that nobody has stopped or replaced the job.
		if deploying(o.Deployment) && allPlaced(o.Deployment) && len(o.unplaced()) == 0 {
			return o.readAllocations(ctx, false)
		}
	default:
		if err := o.readAllocations(ctx, true); err != nil {
			return err
		}
	}
	return o.readAll(ctx)
}

func allPlaced(d *api.Deployment) bool {
	for _, group := range d.TaskGroups {
		if group.PlacedAllocs < group.DesiredTotal {
			return false
		}
	}
	return true
}

// readAll goes from causes to effects, so that a finished evaluation or a dead job is never judged
// with allocations from before it.
func (o *observer) readAll(ctx context.Context) error {
	if err := o.readEvaluations(ctx, false); err != nil {
		return err
	}
	return o.readRest(ctx)
}

func (o *observer) readRest(ctx context.Context) error {
	latest, err := o.job.Find(ctx)
	if err != nil {
		return err
	}
	if o.Latest = nil; latest != nil {
		o.Latest, o.latest = latest.Job, latest
	}
	if !IsBatch(*o.Job.Type) {
		if err := o.readDeployment(ctx, false); err != nil {
			return err
		}
	}
	return o.readAllocations(ctx, false)
}

func (o *observer) readEvaluations(ctx context.Context, block bool) error {
	all, err := list[*api.Evaluation](ctx, o, "evaluations", block)
	if err == nil {
		o.Evaluations = slices.DeleteFunc(all, func(e *api.Evaluation) bool { return e.CreateIndex < *o.Job.JobModifyIndex })
	}
	return err
}

// readDeployment looks for the version's own deployment: the latest may be that of a revert.
func (o *observer) readDeployment(ctx context.Context, block bool) error {
	all, err := list[*api.Deployment](ctx, o, "deployments", block)
	if err != nil {
		return err
	}
	var earlier *api.Deployment
	o.Deployment = nil
	for _, d := range all {
		if d.JobVersion < *o.Job.Version && d.JobCreateIndex == *o.Job.CreateIndex && (earlier == nil || d.CreateIndex > earlier.CreateIndex) {
			earlier = d
		}
		own := d.JobVersion == *o.Job.Version && d.JobCreateIndex == *o.Job.CreateIndex
		if own && (o.Deployment == nil || d.CreateIndex > o.Deployment.CreateIndex) {
			o.Deployment = d
		}
	}
	o.AfterFailure = o.Deployment == nil && *o.Job.Type == api.JobTypeSystem && earlier != nil && earlier.Status == api.DeploymentStatusFailed
	return nil
}

func (o *observer) readAllocations(ctx context.Context, block bool) error {
	all, err := list[*api.AllocationListStub](ctx, o, "allocations", block)
	if err != nil {
		return err
	}
	o.Allocations = all
	o.noteRuns(time.Now())
	return nil
}
