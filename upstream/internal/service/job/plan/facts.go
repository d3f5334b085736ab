package plan

import (
	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
)

// Address says which job is meant. Region is empty for the provider's own.
type Address struct{ ID, Namespace, Region string }

// Want is what the program asks for.
type Want struct {
	Address Address
	// Job is the parsed job, and Repeatable the same with fixed values in the place of random ones.
	Job, Repeatable document.Object
	// Altered says that parsing has changed some of the program's text.
	Altered bool
	// Edited says that an input, or a file that the job reads, is not as it was stored.
	Edited   bool
	Floating document.Floating

	Triggers map[string]string
	// SecretSource keeps the values of the job out of a Reason.
	SecretSource bool
	// TriggersUnknown is for a preview. SecretTriggers must leave no trace in the job.
	TriggersUnknown, SecretTriggers bool
	RunOnce, RerunIfDead            bool
	Canaries                        CanaryPolicy
	// Tagged says that the version is to get a tag.
	Tagged bool

	Lineage host.Lineage
	// MayOverwrite lets a new resource take over a different job of the same name.
	MayOverwrite bool
}

// Replaces tells whether a new resource takes the place of the one that holds a live job.
func (w Want) Replaces(live *document.Stored) bool {
	return live != nil && w.Lineage.Replaces(w.object(live), *live.CreateIndex)
}

func (w Want) object(live *document.Stored) host.Object {
	return host.Object{ID: w.Address.ID, Namespace: w.Address.Namespace, Region: *live.Region}
}

// CanaryPolicy is what an update does with a job's canaries.
type CanaryPolicy int

// The policies.
const (
	// LeaveCanaries is also for a job that has none.
	LeaveCanaries CanaryPolicy = iota
	// PromoteCanaries is done by the update or through auto_promote.
	PromoteCanaries
	FailCanaries
)

// Prior is what state remembers.
type Prior struct {
	Record
	Address Address
	// Repeatable is the stored source parsed again, or nil where that is not possible or not needed.
	Repeatable document.Object
	Floating   document.Floating
	Triggers   map[string]string
	// IsBatch says that the job runs once to its end, and is no template.
	IsBatch bool
	// Drifted says that a refresh has found the job changed.
	Drifted bool
	// MayStop is deregisterOnDestroy.
	MayStop bool
}

// Live is what Nomad has. Beyond the job itself, only the facts that matter need be filled in.
type Live struct {
	// Job is nil if there is none.
	Job *document.Stored
	// Plan is the diff of Nomad's plan for the decision's job. It settles Decision.Unsure.
	Plan *api.JobDiff
	// Rollout and Canaries are those of the version in state.
	Rollout  Rollout
	Canaries Canaries
	// Own says that the job is from an earlier register of the resource, whose outcome it never learned.
	Own bool
	// Predecessor is the job that a new resource replaces under another address.
	Predecessor *document.Stored
	// EarlierRun is for a new runOnce resource.
	EarlierRun *EarlierRun
	// For a job that cannot be changed in place: Cleared says that the replacement has deleted its
	// resource first, and Retained that this delete was due and has left the job alone.
	Cleared, Retained bool
}

// Rollout is what a version that was not seen to work still needs.
type Rollout int

// The states of a rollout.
const (
	// RolloutUnderway needs at most more waiting.
	RolloutUnderway Rollout = iota
	// RolloutIdle needs the scheduler to look at the job again.
	RolloutIdle
	// RolloutFailed needs a new version.
	RolloutFailed
)

// Canaries is what has become of a version's canaries.
type Canaries int

// The states of canaries.
const (
	// NoCanaries is also for those that were promoted.
	NoCanaries Canaries = iota
	// CanariesOpen can still be promoted.
	CanariesOpen
	// CanariesEnded belong to a deployment that Nomad has failed or cancelled.
	CanariesEnded
	// CanariesRejected were failed by an operator, or given up by an update.
	CanariesRejected
)

// EarlierRun is the run that a resource has had under another name.
type EarlierRun struct {
	// Index is the JobModifyIndex of the version that ran.
	Index                 uint64
	SameJob, SameTriggers bool
}

// Holds tells whether a version is the one in state, floating values apart.
func (p Prior) Holds(version *document.Stored) bool {
	return *version.JobModifyIndex == p.Index || document.Digest(document.Essence(version.Document, p.Floating)) == p.Stored
}

// Completed tells whether the job's run counts for runOnce. Nomad collects failed jobs too, so the
// absence of a job proves nothing.
func (p Prior) Completed() bool { return p.IsBatch && !p.Unproven && !p.Pending && !p.Drifted }
