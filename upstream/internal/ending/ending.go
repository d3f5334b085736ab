// Package ending helps a wait for allocations whose end Nomad's servers have missed.
//
// A node reports the end of an allocation once. Servers that are restored from an earlier snapshot list it as
// running for good. A node tells nobody else what runs, unless it publishes metrics. But it agrees to
// collect an allocation only once that has ended, so its answer to that request is the proof.
package ending

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
)

const (
	// reportTime is ample for a node to take up a stop, and to say so: it reports every 200 ms.
	reportTime = 3 * time.Second
	// askingTime bounds one request to a node, and the time in which one look starts such requests.
	askingTime = 2 * time.Second

	wayOut = "remove its job with `nomad job stop -purge`"
)

// Collector has nodes collect the allocations that were told to stop, and show no sign of having heard.
// That deletes the logs and files of one that has ended, so it is only for a job that is being deleted.
// Its zero value is ready for use.
type Collector struct {
	// silentSince has when each was first seen, and collected the answer of each node that was asked.
	silentSince map[string]time.Time
	collected   map[string]bool
}

// Running takes each new list of the allocations that Nomad lists as running, and leaves out those that have ended.
func (k *Collector) Running(
	ctx context.Context, c *client.Client, listed []*api.AllocationListStub, options ...client.Option,
) []*api.AllocationListStub {
	start := time.Now()
	for _, a := range k.due(listed, start) {
		if time.Since(start) > askingTime {
			break
		}
		// A refusal means that the allocation runs, or that nothing is known: the wait goes on.
		k.collected[a.ID] = collect(ctx, c, a, options) == nil
		if k.collected[a.ID] {
			host.From(ctx).Warn(fmt.Sprintf("The allocation %s has ended on the node %q, but the servers list it as running, as they do "+
				"after a snapshot is restored. That keeps its volumes and its namespace from being deleted until you %s.",
				a.ID, a.NodeName, wayOut))
		}
	}
	return slices.DeleteFunc(listed, func(a *api.AllocationListStub) bool { return k.collected[a.ID] })
}

func (k *Collector) due(running []*api.AllocationListStub, now time.Time) (found []*api.AllocationListStub) {
	if k.collected == nil {
		k.silentSince = map[string]time.Time{}
		k.collected = map[string]bool{}
	}
	for _, a := range running {
		_, asked := k.collected[a.ID]
		switch since, seen := k.silentSince[a.ID]; {
		case a.DesiredStatus == api.AllocDesiredStatusRun || asked || isBeingKilled(a):
		case !seen:
			k.silentSince[a.ID] = now
		case now.Sub(since) >= reportTime:
			found = append(found, a)
		}
	}
	return found
}

func isBeingKilled(a *api.AllocationListStub) bool {
	for _, task := range a.TaskStates {
		if slices.ContainsFunc(task.Events, func(e *api.TaskEvent) bool { return e.Type == api.TaskKilling }) {
			return true
		}
	}
	return false
}

func collect(ctx context.Context, c *client.Client, a *api.AllocationListStub, options []client.Option) error {
	ctx, cancel := context.WithTimeout(client.WithRetryLimit(ctx, 0), askingTime)
	defer cancel()
	return c.Put(ctx, client.Path("/v1/client/allocation", a.ID, "gc"), nil, nil, append(slices.Clone(options), client.MayBeDenied())...)
}

// Explain adds to a timeout one of the allocations that it was spent on, and the way past one that has ended.
func Explain(err error, running []*api.AllocationListStub) error {
	if !errors.Is(err, context.DeadlineExceeded) || len(running) == 0 {
		return err
	}
	a := running[0]
	return fmt.Errorf("%w. Nomad still lists the allocation %s of the job %q as %s. If it has in fact ended, as before a snapshot "+
		"was restored, %s, and try again", err, a.ID, a.JobID, a.ClientStatus, wayOut)
}
