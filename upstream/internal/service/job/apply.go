package job

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/await"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/explain"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/nomadjob"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/plan"
)

const (
	// maxConflicts bounds how often a decision is made again because somebody else was faster.
	maxConflicts  = 20
	conflictPause = 50 * time.Millisecond
	// maxDifferences is how many fields an error names.
	maxDifferences = 5
)

func (j *jobs) create(ctx context.Context, c *client.Client, d *schema.ResourceData) error {
	s, err := j.newSituation(ctx, c, effectiveInputs(d, c), nil, true)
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
	s, err := j.newSituation(ctx, c, effectiveInputs(d, c), new(loadState(crud.ID(d), d)), true)
	if err == nil {
		err = j.lookForUpdate(ctx, s)
	}
	if err != nil {
		return err
	}
	return s.apply(ctx, d)
}

// apply carries out the decision. Once Nomad may have the job, it is stored however the rest ends.
func (s *situation) apply(ctx context.Context, d *schema.ResourceData) error {
	index, err := s.writeAndHold(ctx)
	for conflicts := 0; errors.Is(err, nomadjob.ErrConflict) && conflicts < maxConflicts; conflicts++ {
		_ = client.Sleep(ctx, time.Duration(conflicts)*conflictPause) // The look reports an interruption.
		if err = s.look(ctx); err == nil {
			index, err = s.writeAndHold(ctx)
		}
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
	now.record.Unconfirmed = unconfirmed
	switch {
	case unconfirmed:
	case s.decision.Action == plan.GiveUp:
		err = s.followGivingUp(ctx, &now)
	case s.decision.Registers() || s.live.Job != nil:
		s.tellOfNoCanaries(ctx)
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
	case plan.GiveUp:
		return 0, s.failCanaries(ctx)
	case plan.Nothing, plan.Store:
		return 0, nil
	}
	if s.decision.Fixed != "" {
		if err := s.checkBeforeStop(ctx); err != nil {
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
	if s.decision.Reason != "" {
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
	now.record.Run, now.record.Tags = s.decision.Run, was.Tags
	if s.decision.Registers() {
		now.Type, now.ModifyIndex = s.jobType(), strconv.FormatUint(index, 10)
		now.DeploymentID, now.DeploymentStatus = "", ""
		now.record.Index, now.record.Unproven = index, await.IsBatch(now.Type)
	} else {
		now.record.Index, now.record.Stored = was.Index, was.Stored
		now.record.Succeeded, now.record.Unproven = was.Succeeded, was.Unproven
	}
	return now
}
