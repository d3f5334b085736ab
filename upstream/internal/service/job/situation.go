package job

import (
	"cmp"
	"context"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/await"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/nomadjob"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/journal"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/plan"
)

// situation gathers the facts that plan.Decide takes, and holds its decision.
type situation struct {
	*want
	// stored is nil for a new resource.
	stored   *state
	decision plan.Decision

	wanted plan.Want
	prior  *plan.Prior
	live   plan.Live
	// nomadsPlan is that for the decision's job, once it has been asked for.
	nomadsPlan *api.JobPlanResponse
	// canaryDeployment is that of the version in state, if it has canaries that were not promoted.
	canaryDeployment *api.Deployment
	// oldSourceParsed says that prior.Repeatable has been looked for.
	oldSourceParsed bool
	// canariesWaiting says that the version in state has canaries for the update to promote.
	canariesWaiting bool
	// earlierRun is what the journal says of live.EarlierRun.
	earlierRun journal.Entry
	// unanswered is when a register began that Nomad may have carried out unseen.
	unanswered time.Time
}

func addressOf(job nomadjob.Job) plan.Address {
	return plan.Address{ID: job.ID, Namespace: job.Namespace, Region: job.Region}
}

// newSituation parses the program's job. edited says that an input is not as it was stored.
func (j *jobs) newSituation(ctx context.Context, c *client.Client, in inputs, stored *state, edited bool) (*situation, error) {
	w, err := render(ctx, c, in, stored)
	if err != nil {
		return nil, err
	}
	h := host.From(ctx)
	s := &situation{want: w, stored: stored, wanted: plan.Want{
		Address: addressOf(w.target), Job: w.Job, Repeatable: w.Repeatable, Altered: w.source.Altered(w.Job), Edited: edited,
		Floating: in.floating(document.Autoscaled(w.Job)), Triggers: in.Triggers, SecretTriggers: h.Secret("triggers"),
		SecretSource: hasSecretSource(h),
		RunOnce:      in.RunOnce, RerunIfDead: in.RerunIfDead, MayOverwrite: c.Settings().AdoptExisting,
		Canaries: w.canaryPolicy(), Tagged: in.VersionTag != nil, Lineage: h.Lineage,
	}}
	s.wanted.Floating.Paths = w.source.JobPaths(h.IgnoredChanges())
	if stopped, due := j.deletedFirst.Load(nameOf(w.target)); due {
		// A preview deletes nothing.
		s.live.Cleared = stopped.(bool) || h.Previewing()
		s.live.Retained = !s.live.Cleared
	}
	if stored != nil {
		s.prior = new(stored.prior())
		s.wanted.Edited = edited || stored.record.Source != "" && stored.record.Files != w.source.FilesDigest()
	}
	return s, nil
}

// parseStored parses the source in state again, where its digest does not settle whether the job is the
// same. It returns nil if that source no longer gives the job that it gave then.
func (s *situation) parseStored(ctx context.Context) document.Object {
	was := s.stored.record
	if was.Source == document.Digest(s.Job) || s.wanted.Address != s.prior.Address {
		return nil
	}
	// The old source is read with the secret marks of the new one, so its errors must not be shown.
	old, err := render(ctx, s.target.Client, s.stored.inputs, s.stored)
	if err != nil || old.source.FilesDigest() != was.Files ||
		was.Source != "" && !old.source.Volatile() && was.Source != document.Digest(old.Job) {
		return nil
	}
	return old.Repeatable
}

// look reads the live job, and decides.
func (s *situation) look(ctx context.Context) error {
	if s.prior != nil && s.prior.Address != s.wanted.Address {
		return s.decide(ctx, nil)
	}
	live, err := s.target.Find(ctx)
	if err != nil {
		return err
	}
	return s.decide(ctx, live)
}

// decide asks Nomad for what else the decision takes, given the live job or nil.
func (s *situation) decide(ctx context.Context, live *document.Stored) error {
	return s.decideOn(ctx, reading{job: live})
}

func (s *situation) decideOn(ctx context.Context, seen reading) (err error) {
	live := seen.job
	s.live.Job, s.live.Plan, s.nomadsPlan = live, seen.planned, nil
	s.live.Own = live != nil && (s.prior == nil || s.prior.Unconfirmed || s.wanted.Lineage.Lost(*live.CreateIndex)) && s.findOwn()
	if s.prior == nil {
		err = cmp.Or(s.findPredecessor(ctx), s.findEarlierRun(ctx))
	} else if live != nil {
		err = s.findRollout(ctx)
	}
	s.decideOnFacts(ctx)
	if err != nil || !s.decision.Unsure || s.decision.Fixed != "" {
		return err
	}
	// Without a plan, the decision stands as it is. Whoever registers the job will hear what is wrong with it.
	if err := s.askForPlan(ctx); client.IsUnreachable(err) {
		return err
	} else if err == nil {
		s.live.Plan = cmp.Or(s.nomadsPlan.Diff, &api.JobDiff{})
		s.decideOnFacts(ctx)
	}
	return nil
}

// decideOnFacts decides on what has been gathered. It parses the source in state only if that matters.
func (s *situation) decideOnFacts(ctx context.Context) {
	s.decision = plan.Decide(s.wanted, s.prior, s.live)
	if s.prior == nil || s.oldSourceParsed {
		return
	}
	// Random values make every parse look like an edit.
	if s.source.Volatile() || s.decision.DependsOnOldSource(s.wanted, s.live) {
		s.oldSourceParsed = true
		s.prior.Repeatable = s.parseStored(ctx)
		s.decision = plan.Decide(s.wanted, s.prior, s.live)
	}
}

func (s *situation) askForPlan(ctx context.Context) (err error) {
	if s.nomadsPlan == nil {
		s.nomadsPlan, err = s.target.Plan(ctx, s.request(s.decision.Job))
	}
	return err
}

// findPredecessor looks at the job that a new resource replaces, whose live counts move with it.
func (s *situation) findPredecessor(ctx context.Context) (err error) {
	held, floating := s.wanted.Lineage.Prior, s.wanted.Floating
	if s.live.Job == nil && held.ID != "" && (floating.AllCounts || floating.Resources || len(floating.Counts) > 0) {
		s.live.Predecessor, err = nomadjob.Job{Client: s.target.Client, ID: held.ID, Namespace: held.Namespace, Region: held.Region}.Find(ctx)
	}
	return err
}

// findRollout learns what has become of the rollout of the version in state.
func (s *situation) findRollout(ctx context.Context) error {
	s.live.Rollout = plan.RolloutUnderway
	if s.prior.Pending && !s.prior.Unconfirmed && s.prior.Holds(s.live.Job) {
		prospect, err := await.Assess(ctx, s.target, s.live.Job, s.goal())
		if err != nil {
			return err
		}
		switch prospect {
		case await.Stuck:
			s.live.Rollout = plan.RolloutFailed
		case await.Idle:
			s.live.Rollout = plan.RolloutIdle
		}
	}
	return s.findCanaries(ctx)
}

// nameOf leaves out the region, which a new resource may not know before it is registered.
func nameOf(job nomadjob.Job) [2]string { return [2]string{job.Namespace, job.ID} }
