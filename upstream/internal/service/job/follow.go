package job

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/await"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/source"
)

// follow finds the version that the write stands for, waits for it, and tags it once it works.
func (s *situation) follow(ctx context.Context, now *state, index uint64) error {
	version, latest := s.live.Job, s.live.Job
	if s.decision.Registers() {
		var err error
		if version, latest, err = s.readBack(ctx, now, index); err != nil {
			return err
		}
	} else if s.prior == nil || !s.prior.Holds(version) {
		now.record.Succeeded, now.record.Unproven = false, await.IsBatch(*version.Type)
	}
	now.accept(version)
	now.observe(latest)
	// A job that was registered a moment ago has had no time to be placed.
	if s.decision.Registers() && !s.waits() {
		now.Outage = ""
	}
	if s.live.Job != nil && *version.JobModifyIndex == *s.live.Job.JobModifyIndex {
		s.warnOfStoredSource(ctx)
	}
	onlyCanariesRun := false
	if s.waits() && !*version.Stop {
		outcome, err := s.waitOn(version).Run(ctx)
		if *outcome.Latest.ModifyIndex >= *latest.ModifyIndex {
			latest = outcome.Latest
		}
		now.observeWait(outcome, latest)
		if err != nil {
			return err
		}
		if await.IsBatch(now.Type) && !s.goal().StopAtStart {
			now.record.Succeeded, now.record.Unproven = true, false
		}
		onlyCanariesRun = outcome.Deployment != nil && !await.Finished(outcome.Deployment.Status) && s.goal().StopAtCanaries
	}
	if !now.prior().Holds(latest) {
		return overtaken(latest)
	}
	if !onlyCanariesRun {
		if err := s.tag(ctx, now, version); err != nil {
			return err
		}
	} else if s.VersionTag != nil {
		host.From(ctx).Info("The version is not tagged yet, as only its canaries run. The update that promotes them tags it.")
	}
	return cmp.Or(now.readOutcome(ctx, s.target, latest), now.readAllocationIDs(ctx, s.target))
}

// readBack returns the version that a register has made, and the latest. They differ if Nomad has reverted
// the job since, or somebody else has registered another.
func (s *situation) readBack(ctx context.Context, now *state, index uint64) (version, latest *document.Stored, err error) {
	ctx, cancel := crud.Aftermath(ctx)
	defer cancel()
	if latest, err = s.target.Fetch(ctx); err == nil {
		now.observe(latest)
		version, err = s.target.Version(ctx, index, s.live.Job, latest)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("the job is registered, but cannot be read back: %w", err)
	}
	if version == nil {
		return nil, nil, overtaken(latest)
	}
	return version, latest, nil
}

// observeWait takes over the outputs that a wait has seen.
func (s *state) observeWait(outcome await.Outcome, latest *document.Stored) {
	s.observe(latest)
	if outcome.Deployment != nil {
		s.DeploymentID, s.DeploymentStatus = outcome.Deployment.ID, outcome.Deployment.Status
	}
	// A wait does not read the job again while its deployment runs, so the status may be from before it was placed.
	if outcome.State == await.Ready {
		s.Outage = ""
	}
}

func overtaken(latest *document.Stored) error {
	return fmt.Errorf("the update was overtaken: the job is now version %d, which somebody else registered or Nomad reverted to; "+
		"run the update again to register it anew", *latest.Version)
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
