package job

import (
	"context"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/plan"
)

// The engine diffs a job, plans it again and then updates it, and each of these decides anew. They share
// the diff's reading. That is safe for a register, which names the version that was read: if the job has
// changed since, Nomad refuses, and the update reads it again.

// reading is what Nomad said of a job at one moment.
type reading struct {
	// job is nil if there was none.
	job *document.Stored
	// planned is the diff of Nomad's plan, if the decision took one.
	planned *api.JobDiff
}

// readingKey has the parsed job, as the plan is for that job alone.
type readingKey struct {
	address plan.Address
	source  string
}

func (s *situation) readingKey() readingKey {
	return readingKey{s.wanted.Address, document.Digest(s.Job)}
}

// lookForDiff decides for a diff, or for the planning that opens an update.
func (j *jobs) lookForDiff(ctx context.Context, s *situation) error {
	key := s.readingKey()
	if seen, ok := j.diffed.Load(key); ok && host.From(ctx).Updating() {
		return s.decideOn(ctx, seen.(reading))
	}
	j.diffed.Delete(key)
	err := s.look(ctx)
	if err == nil && s.decision.Action != plan.Nothing && s.decision.Action != plan.Replace {
		j.diffed.Store(key, reading{s.live.Job, s.live.Plan})
	}
	return err
}

// lookForUpdate decides on the diff's reading where Nomad will check that it still holds, and otherwise reads anew.
func (j *jobs) lookForUpdate(ctx context.Context, s *situation) error {
	// The register of a multiregion job names no version.
	if seen, ok := j.diffed.LoadAndDelete(s.readingKey()); ok && s.typed.Multiregion == nil {
		err := s.decideOn(ctx, seen.(reading))
		if err != nil || s.decision.Registers() && s.decision.Fixed == "" {
			return err
		}
	}
	return s.look(ctx)
}
