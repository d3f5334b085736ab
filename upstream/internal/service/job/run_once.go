package job

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/await"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/nomadjob"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/journal"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/plan"
)

// A renamed resource has no state, and Nomad collects a batch job that has ended. So the run of a
// runOnce job is noted in the journal too, one entry for each stack.

const (
	runSucceeded = "complete"
	repeatRisk   = "A rename would repeat this run once Nomad has collected it"
)

func runsOf(job nomadjob.Job) journal.Page {
	return journal.PageAt(job.Client, job.Namespace, job.Region, journal.Key("run once", job.ID))
}

func (w *want) runsOnce() bool {
	return w.RunOnce && await.IsBatch(w.jobType()) && !await.IsTemplate(w.typed)
}

func (s state) runsOnce() bool { return s.RunOnce && s.prior().IsBatch }

func hasSecretSource(secrets host.Secrets) bool {
	return slices.ContainsFunc([]string{"jobspec", "spec", "hcl2"}, func(name string) bool { return secrets.Secret(name) })
}

// publicDigests leave out what is secret, since a digest would let somebody test guesses at it.
func (w *want) publicDigests(secrets host.Secrets) (job, triggers string) {
	if !hasSecretSource(secrets) {
		job = document.Digest(w.Repeatable)
	}
	public := map[string]string{}
	maps.Copy(public, w.Triggers)
	maps.DeleteFunc(public, func(key, _ string) bool { return secrets.Secret("triggers", key) })
	return job, document.Digest(public)
}

// findEarlierRun learns whether a new resource has run its job under another name.
func (s *situation) findEarlierRun(ctx context.Context) error {
	s.live.EarlierRun, s.earlierRun = nil, journal.Entry{}
	h, page := host.From(ctx), runsOf(s.target)
	if !h.Lineage.Known() || !s.runsOnce() {
		return nil
	}
	entries, _, err := page.Read(ctx)
	if journal.Unreadable(err) {
		if h.Previewing() {
			page.Warn(ctx, repeatRisk, err)
		}
		return nil
	}
	if earlier := journal.EarlierNames(entries, h.Lineage.Self, h.Lineage.Prior.ID); len(earlier) > 0 {
		e := earlier[0]
		job, triggers := s.publicDigests(h)
		s.earlierRun, s.live.EarlierRun = e, &plan.EarlierRun{Index: e.Index, SameJob: job == e.Inputs, SameTriggers: triggers == e.Triggers}
	}
	return err
}

// inheritsRun tells whether the decision spares a renamed resource its run.
func (s *situation) inheritsRun() bool {
	return s.live.EarlierRun != nil && s.decision.Action == plan.Store
}

func (s *situation) tellOfInheritedRun(ctx context.Context) {
	h := host.From(ctx)
	notice := fmt.Sprintf("Job %q does not run again: this resource takes over the run of %q, as its new name.", s.target.ID, s.earlierRun.By.Name)
	if h.Secret("triggers") || s.live.Job == nil && hasSecretSource(h) {
		h.Warn(notice + " Whether its secret inputs are the same is not known. For another run, change triggers.")
	} else {
		h.Info(notice)
	}
}

// inheritRun makes now the state that the resource had under its old name, if Nomad has collected the job.
func (s *situation) inheritRun(ctx context.Context, now *state) error {
	if s.tellOfInheritedRun(ctx); s.live.Job != nil {
		return nil
	}
	job, err := document.WithDefaults(s.decision.Job).Typed()
	if err != nil {
		return err
	}
	e := s.earlierRun
	now.summary = summarize(job)
	now.Type, now.Status, now.Region, now.ModifyIndex = s.jobType(), "dead", e.Region, strconv.FormatUint(e.Index, 10)
	now.record.Index, now.record.Succeeded, now.record.Unproven = e.Index, e.Status == runSucceeded, e.Status != runSucceeded
	return nil
}

// noteRun brings the journal up to date with the state that a create or an update stores. A run that
// has failed is not noted, as the next update repeats it.
func (s *situation) noteRun(ctx context.Context, now state) {
	h := host.From(ctx)
	if !h.Lineage.Known() || !now.runsOnce() && !value(s.stored).runsOnce() || !h.Awaited() {
		return
	}
	entry := journal.Entry{By: h.Lineage.Self, Region: now.Region, Index: now.record.Index}
	entry.Inputs, entry.Triggers = s.publicDigests(h)
	if !now.record.Unproven {
		entry.Status = runSucceeded
	}
	editRuns(ctx, s.target, func(entries []journal.Entry) []journal.Entry {
		entries = slices.DeleteFunc(entries, func(e journal.Entry) bool { return e.By.SameStack(entry.By) })
		if now.runsOnce() && !now.record.Pending {
			entries = append(entries, entry)
		}
		return entries
	}, s.stored == nil)
}

// noteSuccess records the end of a run that nobody waited for.
func (s state) noteSuccess(ctx context.Context, job nomadjob.Job) {
	editRuns(ctx, job, func(entries []journal.Entry) []journal.Entry {
		for i, e := range entries {
			if e.Index == s.record.Index {
				entries[i].Status = runSucceeded
			}
		}
		return entries
	}, false)
}

// forgetRun removes the entry of a resource that is deleted, unless its new name has that by now.
func (s state) forgetRun(ctx context.Context, c *client.Client) {
	if h := host.From(ctx); h.Lineage.Known() && s.runsOnce() {
		editRuns(ctx, s.job(c), func(entries []journal.Entry) []journal.Entry {
			return slices.DeleteFunc(entries, func(e journal.Entry) bool {
				return e.By.SameStack(h.Lineage.Self) && e.Index == s.record.Index && (e.By.SameResource(h.Lineage.Self) || !h.Declares(e.By))
			})
		}, false)
	}
}

// editRuns fails nothing. A token that may keep no journal hears of that once, when the resource is new.
func editRuns(ctx context.Context, job nomadjob.Job, change func([]journal.Entry) []journal.Entry, isNew bool) {
	ctx, cancel := crud.Aftermath(ctx)
	defer cancel()
	if err := runsOf(job).Edit(ctx, change); err != nil && (isNew || !client.IsForbidden(err)) {
		runsOf(job).Warn(ctx, repeatRisk, err)
	}
}
