package job

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/await"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/nomadjob"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/ownership"
)

func (j *jobs) delete(ctx context.Context, c *client.Client, d *schema.ResourceData) error {
	s := loadState(crud.ID(d), d)
	l := host.From(ctx).Lineage
	if l.Successors == nil && l.Pending == "" {
		s.forgetRun(ctx, c)
	}
	if s.record.Unconfirmed {
		if ours, err := j.registered(ctx, c, s); !ours {
			return err
		}
	}
	return heldObject(s.job(c)).Release(ctx, l, 0, func(seen ownership.Seen) error { return j.remove(ctx, c, s, seen.Gone) })
}

// remove is the delete of the job's last holder. A job that is gone may still have children, or run in other regions.
func (j *jobs) remove(ctx context.Context, c *client.Client, s state, gone bool) error {
	if !s.DeregisterOnDestroy {
		return nil
	}
	if _, ok := j.leftRunning.Load(s.incarnation()); ok {
		host.From(ctx).Info(fmt.Sprintf("job %q keeps running, as deregisterOnIdChange is off", s.id))
		return nil
	}
	if err := j.checkSuccessor(ctx, s.job(c)); err != nil {
		return err
	}
	// pulumi-nomad did not store whether a job is parameterized.
	launches := s.record.Template || s.record.Source == "" && await.IsBatch(s.Type)
	err := stop(ctx, s.job(c), stopping{
		purge: s.PurgeOnDestroy, children: launches && !s.KeepChildren, onlyChildren: gone && !s.record.Multiregion,
		everyRegion: s.record.Multiregion, noShutdownDelay: s.NoShutdownDelay, evalPriority: s.EvalPriority,
	})
	j.deletedFirst.CompareAndSwap(nameOf(s.job(c)), false, err == nil)
	if err == nil && !s.PurgeOnDestroy && !gone {
		s.removeTags(ctx, s.job(c))
	}
	return err
}

// registered tells whether a create that got no answer has made the job that Nomad has.
func (j *jobs) registered(ctx context.Context, c *client.Client, stored state) (bool, error) {
	s, err := j.newSituation(ctx, c, stored.inputs, &stored, false)
	if err == nil {
		err = s.look(ctx)
	}
	if err != nil || s.live.Job == nil || len(s.decision.Changes) > 0 {
		return false, err
	}
	if !s.live.Own {
		host.From(ctx).Info(fmt.Sprintf("job %q stays in Nomad: the create got no answer, so it may be somebody else's", stored.id))
	}
	return s.live.Own, nil
}

type stopping struct {
	purge, children, onlyChildren, everyRegion, noShutdownDelay bool
	evalPriority                                                int
}

// stop ends a job and waits until its allocations have. A purge comes last, because it hides the
// allocations while their tasks still run.
func stop(ctx context.Context, job nomadjob.Job, how stopping) error {
	// A change of type stops a job within an update, which may have no timeout.
	ctx, cancel := await.Bounded(ctx, stopTimeout)
	defer cancel()
	ending := map[nomadjob.Job]string{}
	var family []nomadjob.Job
	// The parent goes first, so that it launches no more.
	if !how.onlyChildren {
		evaluation, err := how.deregister(ctx, job, false)
		if err != nil {
			return err
		}
		ending[job], family = evaluation, []nomadjob.Job{job}
	}
	if how.children {
		children, err := job.Descendants(ctx)
		if err != nil {
			return fmt.Errorf("the job is stopped, but those that it launched cannot be listed (keepChildren leaves them alone): %w", err)
		}
		for _, stub := range children {
			child := job.Sibling(stub.ID)
			// A job that was stopped is dead at once, and may be from a delete that was interrupted.
			if family = append(family, child); stub.Stop {
				ending[child] = ""
			} else if stub.Status != "dead" {
				if ending[child], err = how.deregister(ctx, child, false); err != nil {
					return err
				}
			}
		}
	}
	for member, evaluation := range ending {
		if err := await.Stopped(ctx, member, evaluation); err != nil {
			return err
		}
	}
	if !how.purge {
		return nil
	}
	// The wait can be long enough for another stack to register the job again.
	if live, err := job.Find(ctx); err != nil {
		return err
	} else if live != nil && !*live.Stop {
		host.From(ctx).Info(fmt.Sprintf("job %q is not purged: somebody else has started it again", job.ID))
		return nil
	}
	var evaluation string
	for _, member := range slices.Backward(family) {
		var err error
		if evaluation, err = how.deregister(ctx, member, true); err != nil {
			return err
		}
	}
	// The scheduler would apply it to the next job of that ID, and so run even a periodic one, for good.
	return await.Evaluated(ctx, job, evaluation)
}

// deregister returns the evaluation that Nomad made, if any. A missing job is no error to Nomad.
func (how stopping) deregister(ctx context.Context, job nomadjob.Job, purge bool) (string, error) {
	options := job.Scope(client.Param("purge", fmt.Sprint(purge)))
	for name, on := range map[string]bool{"global": how.everyRegion, "no_shutdown_delay": how.noShutdownDelay} {
		if on {
			options = append(options, client.Param(name, "true"))
		}
	}
	if how.evalPriority > 0 {
		options = append(options, client.Param("eval_priority", fmt.Sprint(how.evalPriority)))
	}
	var reply api.JobDeregisterResponse
	err := job.Client.Delete(ctx, job.Path(), &reply, options...)
	return reply.EvalID, err
}
