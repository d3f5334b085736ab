package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strconv"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/await"
)

func create(ctx context.Context, c *client.Client, d *schema.ResourceData) error {
	want, err := render(ctx, c, loadInputs(d))
	if err != nil {
		return err
	}
	s := newStep(want, nil)
	index, err := s.send(ctx, true)
	if client.Says(err, "job already exists") {
		s, index, err = takeOver(ctx, want)
	}
	if err != nil {
		return err
	}
	return s.finish(ctx, d, state{id: want.job.ID, record: record{Index: index, Left: sparedBy(want.job)}})
}

// takeOver registers a job under a name that is in use, if no one loses by it. The job there may
// also be this very one, from a register whose reply was lost.
func takeOver(ctx context.Context, want *desired) (step, uint64, error) {
	live, err := want.job.Find(ctx)
	if err != nil {
		return step{}, 0, err
	}
	s, different, err := decideCreate(ctx, want, live)
	if err != nil {
		return s, 0, err
	}
	if len(different) > 0 {
		return s, 0, refuseAdoption(want.job.ID, different)
	}
	if !s.register {
		return s, *live.JobModifyIndex, nil
	}
	if want.cannotBecome(live) != "" {
		// Nomad refuses such a change even to a stopped job. The plan shows that the new job is valid.
		if _, err := s.plan(ctx, s.body()); err != nil {
			return s, 0, err
		}
		if err := stop(ctx, want.job, stopping{purge: true}); err != nil {
			return s, 0, err
		}
	}
	index, err := s.send(ctx, false)
	return s, index, err
}

func update(ctx context.Context, c *client.Client, d *schema.ResourceData) error {
	// Until Nomad has taken the job, the old state holds.
	d.Partial(true)
	prior := loadState(d.Id(), d)
	want, err := render(ctx, c, loadInputs(d))
	if err != nil {
		return err
	}
	same, err := want.follow(ctx, prior)
	if err != nil {
		return err
	}
	live, err := prior.job(c).Find(ctx)
	if err != nil {
		return err
	}
	if !same || want.cannotBecome(live) != "" {
		return errors.New("the job has to be replaced, which could not be known while Nomad did not answer; " +
			"nothing was changed, so run the update again")
	}
	s, err := decideUpdate(ctx, want, prior, live)
	if err != nil {
		return err
	}
	if s.register {
		prior.record.Index, err = s.send(ctx, false)
	} else if s.evaluate {
		err = s.job.Put(ctx, s.job.Path("evaluate"), api.JobEvaluateRequest{JobID: s.job.ID}, nil)
	}
	if err != nil {
		return err
	}
	d.Partial(false)
	if !prior.record.Pending {
		prior.record.Left = ""
	}
	return s.finish(ctx, d, prior)
}

// finish waits for a step that Nomad has taken, and stores the job however the wait ends.
func (s step) finish(ctx context.Context, d *schema.ResourceData, prior state) error {
	now := prior
	now.inputs, now.Namespace, now.Region = s.inputs, s.job.Namespace, s.job.Region
	now.Drift, now.record = "", s.record()
	now.record.Index, now.record.Left, now.record.Run = prior.record.Index, prior.record.Left, s.run
	if s.register {
		now.Type, now.ModifyIndex = s.jobType(), strconv.FormatUint(prior.record.Index, 10)
		now.DeploymentID, now.DeploymentStatus = "", ""
	}
	var err error
	if s.register || s.live != nil {
		err = s.settle(ctx, &now)
	} else {
		now.record.Stored = prior.record.Stored
	}
	now.record.Pending = err != nil
	return cmp.Or(err, now.save(ctx, d))
}

func (s step) settle(ctx context.Context, now *state) error {
	version := s.live
	if s.register {
		readCtx, cancel := crud.Aftermath(ctx)
		defer cancel()
		var err error
		if version, err = s.job.Fetch(readCtx); err != nil {
			return fmt.Errorf("the job is registered, but cannot be read back: %w", err)
		}
	}
	now.accept(version)
	now.observe(version)
	if s.live != nil && *version.Version == *s.live.Version {
		s.warnOfStoredSource(ctx)
	}
	if !s.Detach && !*version.Stop {
		wait := await.Wait{Job: s.job, Version: version, Goal: s.goal(), Promote: s.Canaries == canariesPromote, Mask: s.mask}
		outcome, err := wait.Run(ctx)
		now.observe(outcome.Latest)
		if deployment := outcome.Deployment; deployment != nil {
			now.DeploymentID, now.DeploymentStatus = deployment.ID, deployment.Status
		}
		if err != nil {
			return err
		}
	}
	return now.readAllocationIDs(ctx, s.job)
}

// warnOfStoredSource covers a source that has become private while the job stayed the same: Nomad
// takes a new source only with a new version.
func (s step) warnOfStoredSource(ctx context.Context) {
	now := s.submission()
	if now.Source != "" && !s.source.SecretText && len(s.source.SecretVars) == 0 {
		return
	}
	stored, err := storedSource(ctx, s.job, s.live)
	maps.DeleteFunc(stored.VariableFlags, func(name, _ string) bool { return !s.source.SecretVars[name] })
	hidesMore := now.Source == "" || s.source.SecretText && now.Source != stored.Source
	if err == nil && (hidesMore && stored.Source != "" || len(stored.VariableFlags) > 0) {
		host.From(ctx).Warn("Nomad still holds the source that was stored with this version of the job. " +
			"The next version is stored without it; changing triggers makes one.")
	}
}
