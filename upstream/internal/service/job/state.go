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
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/await"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/handle"
)

// progressAttributes are the outputs that only the resource has.
func progressAttributes() attr.Schema {
	return attr.Schema{
		"modify_index":  attr.String("The Raft index at which the job's definition last changed.", attr.Computed),
		"deployment_id": attr.String("The ID of the deployment that the last update waited for, if any.", attr.Computed),
		"deployment_status": attr.String("The status of that deployment. It is empty when the update did not wait.",
			attr.Computed),
		"allocation_ids": attr.StringList("The IDs of the job's allocations, sorted, when `readAllocationIds` is on.",
			attr.Computed, attr.Deprecated(useGetAllocations)),
		"drift": attr.String("Why the next update has work to do although the program is unchanged: what a refresh "+
			"found changed, or that the last rollout did not finish. It is empty otherwise.", attr.Computed),
		"applied": attr.String("The provider's own notes on what it last registered. Their form may change.", attr.Computed),
	}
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
	Applied          string   `tf:"applied"`

	id     string
	record record
}

// storedAttributes are those that save writes: inputs keep the exact form that the program gave.
var storedAttributes = func() attr.Schema {
	in := inputAttributes()
	return attr.Join(summaryAttributes(), progressAttributes(), attr.Schema{"namespace": in["namespace"], "region": in["region"]})
}()

// loadState returns what the last run stored.
func loadState(id string, d codec.Source) state {
	s := codec.Prior[state](d)
	s.id, s.record = id, decodeRecord(s.Applied)
	if s.Applied == "" {
		// pulumi-nomad stored no record, only the index of the job that it last saw.
		s.record.Index, _ = strconv.ParseUint(s.ModifyIndex, 10, 64)
	}
	return s
}

func (s state) save(ctx context.Context, d *schema.ResourceData) error {
	s.Applied = s.record.encode()
	if s.Drift == "" && s.record.Pending {
		s.Drift = unfinished
	}
	// These are the ways in which differ finds work in unchanged inputs.
	if s.Drift == "" && !s.RerunIfDead && !value(s.HCL2).AllowFS && s.record.Left == "" {
		host.From(ctx).Settled(s.revision())
	}
	d.SetId(s.id)
	return codec.Encode(d, storedAttributes, s)
}

const unfinished = "the last rollout did not finish"

func (s state) job(c *client.Client) handle.Job {
	return handle.Job{Client: c, ID: s.id, Namespace: s.Namespace, Region: s.Region}
}

// observe takes over the outputs of a stored job.
func (s *state) observe(live *handle.Stored) {
	s.summary = summarize(live.Job)
	s.Namespace, s.Region = value(live.Namespace), value(live.Region)
	s.ModifyIndex = strconv.FormatUint(*live.JobModifyIndex, 10)
}

// accept makes live the job that later ones are compared with.
func (s *state) accept(live *handle.Stored) {
	s.record.Index, s.record.Stored = *live.JobModifyIndex, document.Digest(s.essence(live))
}

// intact reports whether live is the job that was accepted, floating values apart.
func (s state) intact(live *handle.Stored) bool {
	return *live.JobModifyIndex == s.record.Index || document.Digest(s.essence(live)) == s.record.Stored
}

func (s state) essence(live *handle.Stored) document.Object {
	return document.Essence(live.Document, s.floating(s.record.Autoscaled))
}

// doneForGood reports whether runOnce keeps the job from running again when Nomad no longer has it.
// Nomad collects only dead jobs, and never a periodic or parameterized one that was not stopped.
func (s state) doneForGood() bool {
	return s.RunOnce && await.IsBatch(s.Type) && !s.record.Template && s.Periodic == nil && !s.record.Pending && s.Drift == ""
}

// isDead leaves out a job that is scaled to nothing, which Nomad calls dead too.
func (s summary) isDead() bool {
	return s.Status == "dead" && slices.ContainsFunc(s.Groups, func(g group) bool { return g.Count > 0 })
}

func (s *state) readAllocationIDs(ctx context.Context, job handle.Job) error {
	if s.AllocationIDs = nil; !s.ReadAllocationIDs {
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
