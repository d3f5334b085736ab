package job

import (
	"context"
	"fmt"
	"sync"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/await"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/handle"
)

func remove(ctx context.Context, c *client.Client, d *schema.ResourceData) error {
	s := loadState(d.Id(), d)
	if !s.DeregisterOnDestroy {
		return nil
	}
	if _, ok := spared.Load(s.incarnation()); ok {
		host.From(ctx).Info(fmt.Sprintf("job %q keeps running, as deregisterOnIdChange is off", s.id))
		return nil
	}
	// pulumi-nomad did not store whether a job is parameterized.
	launches := s.record.Template || s.record.Source == "" && await.IsBatch(s.Type)
	return stop(ctx, s.job(c), stopping{purge: s.PurgeOnDestroy, children: launches && !s.KeepChildren})
}

type stopping struct{ purge, children bool }

// stop ends a job and waits until its allocations have. A purge comes last, because it hides the
// allocations while their tasks still run.
func stop(ctx context.Context, job handle.Job, how stopping) error {
	// The parent goes first, so that it launches no more.
	evaluation, err := deregister(ctx, job, false)
	if err != nil {
		return err
	}
	ending, family := map[handle.Job]string{job: evaluation}, []handle.Job{job}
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
				if ending[child], err = deregister(ctx, child, false); err != nil {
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
	for i := len(family) - 1; how.purge && i >= 0; i-- {
		if _, err := deregister(ctx, family[i], true); err != nil {
			return err
		}
	}
	return nil
}

// deregister returns the evaluation that Nomad made, if any. A missing job is no error to Nomad.
func deregister(ctx context.Context, job handle.Job, purge bool) (string, error) {
	var reply api.JobDeregisterResponse
	err := job.Client.Delete(ctx, job.Path(), &reply, job.Scope(client.Param("purge", fmt.Sprint(purge)))...)
	return reply.EvalID, err
}

// A change of ID is a replacement, whose delete sees only the old job's state and cannot tell itself
// from a destroy. So with deregisterOnIdChange off, the diff notes the old job here. The new job's
// record carries the note to a later run, in case this one fails before the delete.
var (
	// spared holds the incarnations that are not to be stopped.
	spared sync.Map
	// predecessors maps a new job's namespace and ID to the incarnation that it spares.
	predecessors sync.Map
)

// incarnation tells a job from an earlier or later one of the same name.
func (s state) incarnation() string {
	return document.Digest([]any{s.Region, s.Namespace, s.id, s.CreateIndex})
}

func spare(old state, successor handle.Job) {
	keepSparing(old.incarnation())
	predecessors.Store([2]string{successor.Namespace, successor.ID}, old.incarnation())
}

func keepSparing(incarnation string) {
	if incarnation != "" {
		spared.Store(incarnation, true)
	}
}

// sparedBy returns the incarnation that a new job leaves running, or "".
func sparedBy(job handle.Job) string {
	stored, _ := predecessors.Load([2]string{job.Namespace, job.ID})
	incarnation, _ := stored.(string)
	return incarnation
}
