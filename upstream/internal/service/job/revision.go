package job

import (
	"context"
	"strconv"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/handle"
)

// answer is a reply of Nomad that a context carries to read, which then need not ask again.
type answer struct {
	live *handle.Stored
	err  error
}

type answerKey struct{}

// Revision returns a job's present revision, as host.Host.Settled means it, or "" if there is none.
// A read under the returned context uses the same answer.
func Revision(ctx context.Context, c *client.Client, job host.Object) (string, context.Context) {
	live, err := handle.Job{Client: c, ID: job.ID, Namespace: job.Namespace, Region: job.Region}.Find(ctx)
	ctx = context.WithValue(ctx, answerKey{}, answer{live, err})
	if live == nil {
		return "", ctx
	}
	var now state
	now.observe(live)
	return now.digestOfObserved(), ctx
}

func findOnce(ctx context.Context, job handle.Job) (*handle.Stored, error) {
	if earlier, ok := ctx.Value(answerKey{}).(answer); ok {
		return earlier.live, earlier.err
	}
	return job.Find(ctx)
}

// revision is empty when read has more to do than observe the job: to look for drift, or to read
// something else.
func (s state) revision() string {
	if s.ModifyIndex != strconv.FormatUint(s.record.Index, 10) || s.followsDeployment() || s.ReadAllocationIDs {
		return ""
	}
	return s.digestOfObserved()
}

// digestOfObserved is stored in the clear, so it takes nothing from the job's definition, which may
// hold secrets. The index and the time stand for that.
func (s state) digestOfObserved() string {
	return document.Digest([]any{s.ModifyIndex, s.SubmitTime, s.Version, s.Status, s.StatusDescription, s.Stable, s.Stop})
}
