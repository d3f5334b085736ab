package job

import (
	"context"
	"slices"
	"strconv"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/codec"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/await"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/nomadjob"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/plan"
)

// progressAttributes are the outputs that only the resource has.
func progressAttributes() attr.Schema {
	return attr.Join(planAttributes(), attr.Schema{
		"modify_index":  attr.String("The Raft index at which the job's definition last changed.", attr.Computed),
		"deployment_id": attr.String("The ID of the deployment that the last update waited for, if any.", attr.Computed),
		"deployment_status": attr.String("The status of that deployment. It is empty when the update did not wait.",
			attr.Computed),
		"allocation_ids": attr.StringList("The IDs of the job's allocations, sorted, when `readAllocationIds` is on.",
			attr.Computed, attr.Deprecated(useGetAllocations)),
		"drift": attr.String("Why the next update has work to do although the program is unchanged: what a refresh "+
			"found changed, or that the last rollout did not finish. It is empty otherwise.", attr.Computed),
		"outage": attr.String("Why a service job that should run had no allocation at all when it was last read, which a "+
			"refresh also warns of. It is empty otherwise, and makes no diff. A job with some allocations left has none, "+
			"nor has a system job.", attr.Computed),
		"applied": attr.String("A value that changes when an update has applied something new. Its form may change.", attr.Computed),
	})
}

// state is everything that is stored for a job.
type state struct {
	inputs
	summary
	ModifyIndex      string   `tf:"modify_index"`
	DeploymentID     string   `tf:"deployment_id"`
	DeploymentStatus string   `tf:"deployment_status"`
	AllocationIDs    []string `tf:"allocation_ids"`
	Drift            string   `tf:"drift"`
	Outage           string   `tf:"outage"`
	Applied          string   `tf:"applied"`

	id     string
	record plan.Record
}

// storedAttributes are those that save writes: inputs keep the exact form that the program gave.
func storedAttributes() attr.Schema {
	in := inputAttributes()
	return attr.Join(summaryAttributes(), progressAttributes(), attr.Schema{"namespace": in["namespace"], "region": in["region"]})
}

// loadState returns what the last run stored.
func loadState(id string, d codec.Source) state {
	s := codec.Prior[state](d)
	s.id, s.record = id, plan.DecodeRecord(s.Applied)
	if s.Applied == "" {
		// pulumi-nomad stored no record, only the index of the job that it last saw.
		s.record.Index, _ = strconv.ParseUint(s.ModifyIndex, 10, 64)
	}
	return s
}

func (s state) save(ctx context.Context, d *schema.ResourceData) error {
	s.Applied = s.record.Encode()
	if s.Drift == "" && s.record.Pending {
		s.Drift = unfinished
	}
	// With any of these, mayNeedWork can find work in unchanged inputs.
	if s.Drift == "" && !s.RerunIfDead && !s.readsFiles() {
		host.From(ctx).UpToDate(s.revision())
	}
	crud.SetID(d, s.id)
	return codec.Encode(d, storedAttributes(), s)
}

const unfinished = "the last rollout did not finish"

func (s state) job(c *client.Client) nomadjob.Job {
	return nomadjob.Job{Client: c, ID: s.id, Namespace: s.Namespace, Region: s.Region}
}

// observe takes over the outputs of a stored job.
func (s *state) observe(live *document.Stored) {
	s.summary = summarize(live.Job)
	s.Outage = outageOf(live.Job)
	s.Namespace, s.Region = value(live.Namespace), value(live.Region)
	s.ModifyIndex = strconv.FormatUint(*live.JobModifyIndex, 10)
}

// accept makes live the job that later ones are compared with.
func (s *state) accept(live *document.Stored) {
	s.record.Index, s.record.Stored = *live.JobModifyIndex, document.Digest(s.essence(live))
}

func (s state) essence(live *document.Stored) document.Object {
	return document.Essence(live.Document, s.floating(s.record.Autoscaled))
}

// prior returns the state as plan.Decide takes it.
func (s state) prior() plan.Prior {
	return plan.Prior{
		Record: s.record, Address: addressOf(s.job(nil)), Floating: s.floating(s.record.Autoscaled), Triggers: s.Triggers,
		IsBatch: await.IsBatch(s.Type) && !s.record.Template && s.Periodic == nil, Drifted: s.Drift != "", MayStop: s.DeregisterOnDestroy,
	}
}

// incarnation tells a job from an earlier or later one of the same name.
func (s state) incarnation() [4]any { return [4]any{s.Region, s.Namespace, s.id, s.CreateIndex} }

// awaitsOutcome tells whether runOnce has yet to learn how the job's run ends. Where an older plugin
// noted nothing, a wait for completion that did not fail is a success.
func (s state) awaitsOutcome() bool {
	return s.RunOnce && s.prior().IsBatch && !s.record.Succeeded && (s.record.Unproven || s.Detach || s.goal().StopAtStart)
}

// readOutcome notes how the run of a job that nobody waited for has ended, while Nomad still knows.
func (s *state) readOutcome(ctx context.Context, job nomadjob.Job, live *document.Stored) error {
	if !s.awaitsOutcome() || !s.prior().Holds(live) {
		return nil
	}
	succeeded, err := await.Succeeded(ctx, job, live)
	s.record.Succeeded, s.record.Unproven = succeeded, !succeeded
	return err
}

// isDead leaves out a job that is scaled to nothing, which Nomad calls dead too.
func (s summary) isDead() bool {
	return s.Status == "dead" && slices.ContainsFunc(s.Groups, func(g group) bool { return g.Count > 0 })
}

func (s *state) readAllocationIDs(ctx context.Context, job nomadjob.Job) error {
	s.AllocationIDs = nil
	if !s.ReadAllocationIDs {
		return nil
	}
	var allocations []api.AllocationListStub
	err := job.Get(ctx, job.Path("allocations"), &allocations)
	for _, allocation := range allocations {
		s.AllocationIDs = append(s.AllocationIDs, allocation.ID)
	}
	slices.Sort(s.AllocationIDs)
	return err
}
