package job

import (
	"context"
	"fmt"
	"strconv"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/nomadjob"
)

// revision is host.Traits.Revision. If it is not the stored one, a read follows, which need not ask again.
func (j *jobs) revision(ctx context.Context, meta any, object host.Object, stored string) (host.Revision, error) {
	job := nomadjob.Job{Client: client.From(meta), ID: object.ID, Namespace: object.Namespace, Region: object.Region}
	live, err := job.Find(ctx)
	if err != nil {
		return host.Revision{}, fmt.Errorf("cannot read %s %q: %w", kind, job.ID, err)
	}
	var revision host.Revision
	if live != nil {
		var now state
		now.observe(live)
		revision = host.Revision{Digest: now.digestOfObserved(), Outputs: map[string]string{"outage": now.Outage}}
	}
	if revision.Digest != stored {
		j.justRead.Store(job, live)
	} else {
		warnOfOutage(ctx, job, live)
	}
	return revision, nil
}

func (j *jobs) find(ctx context.Context, job nomadjob.Job) (*document.Stored, error) {
	if live, ok := j.justRead.LoadAndDelete(job); ok {
		return live.(*document.Stored), nil
	}
	return job.Find(ctx)
}

// revision is empty when read has more to do than observe the job: to look for drift, or to read
// something else.
func (s state) revision() string {
	if s.ModifyIndex != strconv.FormatUint(s.record.Index, 10) || s.followsDeployment() || s.ReadAllocationIDs || s.awaitsOutcome() {
		return ""
	}
	return s.digestOfObserved()
}

// digestOfObserved is stored in the clear, so it takes nothing from the job's definition, which may
// hold secrets. The index and the time stand for that.
func (s state) digestOfObserved() string {
	return document.Digest([]any{s.ModifyIndex, s.SubmitTime, s.Version, s.Status, s.StatusDescription, s.Stable, s.Stop})
}
