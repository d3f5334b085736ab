package await

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/ending"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/explain"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/nomadjob"
)

// Stopped waits until the allocations of a stopped job have ended. Nomad calls the job dead while
// they still run.
func Stopped(ctx context.Context, job nomadjob.Job, stopEvaluation string) error {
	// An evaluation from before the stop can still place allocations.
	if err := Evaluated(ctx, job, stopEvaluation); err != nil {
		return fmt.Errorf("the job is stopped, but the scheduler has not acted on that yet: %w", err)
	}
	o := &observer{job: job, indexes: map[string]uint64{}}
	reporter := reporter{host: host.From(ctx)}
	var collector ending.Collector
	var running []*api.AllocationListStub
	for {
		if err := o.readAllocations(ctx, true); err != nil {
			return ending.Explain(fmt.Errorf("the job is stopped, but its allocations have not ended: %w", err), running)
		}
		unended, err := withoutRestarted(ctx, job, slices.DeleteFunc(o.Allocations, Ended))
		if err != nil {
			return fmt.Errorf("the job is stopped, but cannot be read back: %w", err)
		}
		running = collector.Running(ctx, job.Client, unended, job.Scope()...)
		if len(running) == 0 {
			return nil
		}
		reporter.show(fmt.Sprintf("waiting for %s of %s to stop", explain.Count(len(running), "allocation"), job.ID))
	}
}

// withoutRestarted leaves out the allocations that are meant to run, if somebody has started the job again.
func withoutRestarted(ctx context.Context, job nomadjob.Job, allocations []*api.AllocationListStub) ([]*api.AllocationListStub, error) {
	meantToRun := func(a *api.AllocationListStub) bool { return a.DesiredStatus == api.AllocDesiredStatusRun }
	if !slices.ContainsFunc(allocations, meantToRun) {
		return allocations, nil
	}
	live, err := job.Find(ctx)
	if live == nil || *live.Stop {
		return allocations, err
	}
	return slices.DeleteFunc(allocations, meantToRun), nil
}

// Evaluated waits until the scheduler has taken up an evaluation, if there is one.
func Evaluated(ctx context.Context, job nomadjob.Job, id string) error {
	for index, pending := uint64(0), id != ""; pending; {
		var evaluation api.Evaluation
		var err error
		index, err = job.Client.Watch(ctx, client.Path("/v1/evaluation", id), index, &evaluation, job.Scope()...)
		if err != nil && !client.IsNotFound(err) {
			return err
		}
		pending = evaluation.Status == api.EvalStatusPending
	}
	return nil
}
