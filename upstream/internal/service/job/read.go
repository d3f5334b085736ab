package job

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/await"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/explain"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/nomadjob"
)

// read makes one request for a job that nobody has touched.
func (j *jobs) read(ctx context.Context, c *client.Client, d *schema.ResourceData) error {
	id, importing := crud.ImportID(d)
	s := loadState(id, d)
	// Job.get may pass some properties, which makes it look like a refresh.
	if importing || s.ModifyIndex == "" {
		return importJob(ctx, c, d, id)
	}
	job := s.job(c)
	live, err := j.find(ctx, job)
	if live != nil && !s.record.Unconfirmed && !heldObject(job).StillHeld(ctx, *live.CreateIndex) {
		live = nil
	}
	switch {
	case err != nil:
		return err
	case live == nil && s.RunOnce && s.prior().Completed():
		s.Status, s.AllocationIDs = "dead", nil
		return s.save(ctx, d)
	case live == nil:
		d.SetId("")
		return nil
	case s.record.Unconfirmed:
		// Only an update, which has the program, can tell whose job this is.
		return nil
	}
	if err := s.findDrift(ctx, job, live); err != nil {
		return err
	}
	s.observe(live)
	warnOfOutage(ctx, job, live)
	awaited := s.awaitsOutcome()
	if err := cmp.Or(s.readOutcome(ctx, job, live), s.readDeployment(ctx, job), s.readAllocationIDs(ctx, job)); err != nil {
		return err
	}
	if awaited && s.record.Succeeded {
		s.noteSuccess(ctx, job)
	}
	return s.save(ctx, d)
}

// findDrift compares live with the job that was applied. The digest decides, and Nomad's short
// history only supplies the words.
func (s *state) findDrift(ctx context.Context, job nomadjob.Job, live *document.Stored) error {
	s.Drift = ""
	if s.prior().Holds(live) {
		s.accept(live)
		return nil
	}
	versions, err := job.Versions(ctx)
	if err != nil && !client.IsNotFound(err) {
		return err
	}
	changes := []string{fmt.Sprintf("it is now version %d", *live.Version)}
	if *live.Stop {
		changes = []string{"stopped"}
	}
	if applied := slices.IndexFunc(versions, s.prior().Holds); applied >= 0 {
		changes = nil
		for _, change := range document.Changes(s.essence(versions[applied]), s.essence(live)) {
			changes = append(changes, explain.Drift(change))
		}
		changes = slices.Compact(changes)
		if len(changes) == 0 {
			s.accept(live)
			return nil
		}
	}
	s.Drift = "changed outside the stack: " + someFields(changes) + s.wayToKeep(live)
	if s.record.Pending {
		s.Drift = unfinished + ", and the job has " + s.Drift
	}
	return nil
}

// followsDeployment reports whether a deployment was still going on when last seen.
func (s state) followsDeployment() bool {
	return s.DeploymentID != "" && !await.Finished(s.DeploymentStatus)
}

func (s *state) readDeployment(ctx context.Context, job nomadjob.Job) error {
	if !s.followsDeployment() {
		return nil
	}
	var deployment api.Deployment
	err := job.Get(ctx, client.Path("/v1/deployment", s.DeploymentID), &deployment)
	s.DeploymentStatus = deployment.Status
	if client.IsNotFound(err) {
		// Nomad has collected it, so it has ended. Only a success would have made the version stable.
		if s.Drift == "" && !s.Stable {
			s.DeploymentStatus = api.DeploymentStatusFailed
		} else {
			s.DeploymentID = ""
		}
		return nil
	}
	return err
}
