package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/await"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/explain"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/nomadjob"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/plan"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/source"
)

const (
	// maxConflicts bounds how often a decision is made again because somebody else was faster.
	maxConflicts  = 20
	conflictPause = 50 * time.Millisecond
	// maxDifferences is how many fields an error names.
	maxDifferences = 5
)

func (j *jobs) create(ctx context.Context, c *client.Client, d *schema.ResourceData) error {
	s, err := j.situate(ctx, c, effectiveInputs(d, c), nil, true)
	if err != nil {
		return err
	}
	// The register itself finds out if the name is taken, which saves a request. That of a multiregion job
	// cannot, and a runOnce job may need no register.
	if s.typed.Multiregion != nil || s.runsOnce() {
		err = s.look(ctx)
	} else {
		err = s.decide(ctx, nil)
	}
	if err != nil {
		return err
	}
	return s.apply(ctx, d)
}

func (j *jobs) update(ctx context.Context, c *client.Client, d *schema.ResourceData) error {
	// Until Nomad has taken the job, the old state holds.
	d.Partial(true)
	s, err := j.situate(ctx, c, effectiveInputs(d, c), new(loadState(crud.ID(d), d)), true)
	if err == nil {
		err = s.look(ctx)
	}
	if err != nil {
		return err
	}
	return s.apply(ctx, d)
}

// apply carries out the decision. Once Nomad may have the job, it is stored however the rest ends.
func (s *situation) apply(ctx context.Context, d *schema.ResourceData) error {
	index, err := s.write(ctx)
	for conflicts := 0; errors.Is(err, nomadjob.ErrConflict) && conflicts < maxConflicts; conflicts++ {
		_ = client.Sleep(ctx, time.Duration(conflicts)*conflictPause) // The look reports an interruption.
		if err = s.look(ctx); err == nil {
			index, err = s.write(ctx)
		}
	}
	if err == nil && s.decision.Adopts {
		err = s.adoption().Record(ctx, s.target.Client)
	}
	unconfirmed := s.stored == nil && errors.Is(err, nomadjob.ErrMaybeRegistered)
	if err != nil && !unconfirmed {
		return err
	}
	d.Partial(false)
	now := s.nextState(index)
	if s.inheritsRun() {
		err = s.inheritRun(ctx, &now)
	}
	if now.record.Unconfirmed = unconfirmed; !unconfirmed && (s.decision.Registers() || s.live.Job != nil) {
		err = s.follow(ctx, &now, index)
	}
	now.record.Pending = err != nil
	s.noteRun(ctx, now)
	return cmp.Or(err, now.save(ctx, d))
}

// write returns the index of the register, if there is one.
func (s *situation) write(ctx context.Context) (uint64, error) {
	seen := s.live.Job
	switch s.decision.Action {
	case plan.Refuse:
		return 0, s.refusal()
	case plan.Replace:
		return 0, errors.New("the job has to be replaced, which could not be known while Nomad did not answer; " +
			"nothing was changed, so run the update again")
	case plan.Evaluate:
		return 0, s.target.Put(ctx, s.target.Path("evaluate"), api.JobEvaluateRequest{JobID: s.target.ID}, nil)
	case plan.Nothing, plan.Store:
		return 0, nil
	}
	if s.decision.Fixed != "" {
		// The plan shows that the new job is valid.
		if err := s.askForPlan(ctx); err != nil {
			return 0, err
		}
		if err := stop(ctx, s.target, stopping{purge: true}); err != nil {
			return 0, err
		}
		seen = nil
	}
	request := s.request(s.decision.Job)
	request.Submission = new(s.submission())
	return s.register(ctx, request, seen)
}

func (s *situation) refusal() error {
	if !s.decision.Taken {
		return errors.New(s.decision.Reason)
	}
	var fields []string
	for _, change := range s.decision.Changes {
		fields = append(fields, explain.Field(change))
	}
	if len(fields) > maxDifferences {
		fields = append(fields[:maxDifferences], "more")
	}
	return crud.AlreadyExists("job "+strconv.Quote(s.target.ID), fields)
}

// nextState is the state after a write, before anything has been read back.
func (s *situation) nextState(index uint64) state {
	now := value(s.stored)
	was := now.record
	now.id, now.inputs, now.Namespace, now.Region = s.target.ID, s.inputs, s.target.Namespace, s.target.Region
	now.Drift, now.record = "", s.record()
	if now.record.Run = s.decision.Run; s.decision.Registers() {
		now.Type, now.ModifyIndex, now.DeploymentID, now.DeploymentStatus = s.jobType(), strconv.FormatUint(index, 10), "", ""
		now.record.Index, now.record.Unproven = index, await.IsBatch(now.Type)
	} else {
		now.record.Index, now.record.Stored, now.record.Succeeded, now.record.Unproven = was.Index, was.Stored, was.Succeeded, was.Unproven
	}
	return now
}

// follow finds the version that the write stands for, and waits for it. It is never the latest by
// default: Nomad may have reverted it since, or somebody else may have registered another.
func (s *situation) follow(ctx context.Context, now *state, index uint64) error {
	version, latest := s.live.Job, s.live.Job
	if s.decision.Registers() {
		readCtx, cancel := crud.Aftermath(ctx)
		defer cancel()
		var err error
		if latest, err = s.target.Fetch(readCtx); err == nil {
			now.observe(latest)
			version, err = s.target.Version(readCtx, index, s.live.Job, latest)
		}
		if err != nil {
			return fmt.Errorf("the job is registered, but cannot be read back: %w", err)
		}
		if version == nil {
			return overtaken(latest)
		}
	} else if s.prior == nil || !s.prior.Holds(version) {
		now.record.Succeeded, now.record.Unproven = false, await.IsBatch(*version.Type)
	}
	now.accept(version)
	now.observe(latest)
	if s.live.Job != nil && *version.JobModifyIndex == *s.live.Job.JobModifyIndex {
		s.warnOfStoredSource(ctx)
	}
	if err := s.tag(ctx, version); err != nil {
		return err
	}
	if s.waits() && !*version.Stop {
		outcome, err := s.waitOn(version).Run(ctx)
		if *outcome.Latest.ModifyIndex >= *latest.ModifyIndex {
			latest = outcome.Latest
		}
		if now.observe(latest); outcome.Deployment != nil {
			now.DeploymentID, now.DeploymentStatus = outcome.Deployment.ID, outcome.Deployment.Status
		}
		if err != nil {
			return err
		}
		if await.IsBatch(now.Type) && !s.goal().StopAtStart {
			now.record.Succeeded, now.record.Unproven = true, false
		}
	}
	if !now.prior().Holds(latest) {
		return overtaken(latest)
	}
	return cmp.Or(now.readOutcome(ctx, s.target, latest), now.readAllocationIDs(ctx, s.target))
}

func overtaken(latest *document.Stored) error {
	return fmt.Errorf("the update was overtaken: the job is now version %d, which somebody else registered or Nomad reverted to; "+
		"run the update again to register it anew", *latest.Version)
}

func (s *situation) tag(ctx context.Context, version *document.Stored) error {
	if s.VersionTag != nil {
		return s.target.Tag(ctx, version, s.VersionTag.Name, s.VersionTag.Description)
	}
	if old := value(s.stored).VersionTag; old != nil && value(version.VersionTag).Name == old.Name {
		return s.target.Untag(ctx, old.Name)
	}
	return nil
}

// warnOfStoredSource covers a source that has become private while the job stayed the same: Nomad
// takes a new source only with a new version.
func (s *situation) warnOfStoredSource(ctx context.Context) {
	h, now := host.From(ctx), s.submission()
	if source.Text(now) != "" && !h.Secret("spec") && !h.Secret("hcl2") {
		return
	}
	stored, err := s.target.Submission(ctx, s.live.Job)
	holdsSecretVar := slices.ContainsFunc(slices.Collect(maps.Keys(stored.VariableFlags)), func(name string) bool {
		return h.Secret("hcl2", "vars", name)
	})
	showsMore := source.Text(now) == "" || h.Secret("spec") && source.Text(stored) != source.Text(now)
	if err == nil && (showsMore && source.Text(stored) != "" || holdsSecretVar) {
		h.Warn("Nomad still holds the source that was stored with this version of the job. " +
			"The next version is stored without it; changing triggers makes one.")
	}
}
