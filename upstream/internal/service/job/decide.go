package job

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/await"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/handle"
)

// runKey is the meta key that makes a job differ from itself, since Nomad does nothing for a job
// that it already has. A change of meta rolls the allocations as the job's update block says. Only
// jobs that have been run again have the key, and its value derives from no input.
const runKey = "pulumi_run"

// step is what brings Nomad to the desired job.
type step struct {
	*desired
	// live is the job that Nomad has, or nil.
	live *handle.Stored
	// register is false when Nomad needs nothing written.
	register bool
	// evaluate has the scheduler look at the live version again.
	evaluate bool
	// run is the value of runKey, and again says why it is a new one.
	run, again string
}

func newStep(want *desired, live *handle.Stored) step {
	s := step{desired: want, live: live, register: true}
	if live != nil {
		s.run = live.Meta[runKey]
	}
	return s
}

func (s *step) runAgain(reason string) {
	s.register, s.again, s.run = true, reason, strconv.FormatUint(*s.live.JobModifyIndex, 10)
}

// body returns the job to send.
func (s step) body() document.Object {
	job := s.document.Clone()
	if s.live != nil {
		s.floating(document.Autoscaled(job)).Carry(job, s.live.Document)
	}
	if s.run != "" {
		job.Ensure("Meta")[runKey] = s.run
	}
	return job
}

func (in inputs) goal() await.Goal {
	return await.Goal{StopAtCanaries: in.Canaries == canariesReturn, StopAtStart: in.WaitFor == waitForStart}
}

// decideUpdate chooses the step for the job in state. It goes by what Nomad has now, so an outside
// change is undone with or without a refresh, and never blocks.
func decideUpdate(ctx context.Context, want *desired, prior state, live *handle.Stored) (step, error) {
	s := newStep(want, live)
	s.run = cmp.Or(prior.record.Run, s.run)
	sameJob, triggered := want.sameAs(ctx, prior), !maps.Equal(want.Triggers, prior.Triggers)
	if live == nil {
		prior.RunOnce = want.RunOnce
		s.register = triggered || !sameJob || !prior.doneForGood()
		return s, nil
	}
	released := prior.PreserveCounts && !want.PreserveCounts || prior.PreserveResources && !want.PreserveResources
	s.register = released || !sameJob || !prior.intact(live)
	switch {
	case triggered:
		s.runAgain("its triggers changed")
	case want.RerunIfDead && summarize(live.Job).isDead() && !*live.Stop:
		s.runAgain("it is dead and rerunIfDead is on")
	case prior.record.Pending && !s.register:
		prospect, err := await.Assess(ctx, want.job, live, want.goal())
		if s.evaluate = prospect == await.Idle; prospect == await.Stuck {
			s.runAgain("its last rollout failed")
		}
		return s, err
	}
	return s, nil
}

// sameAs reports whether the program asks for the job that it asked for last time.
func (want *desired) sameAs(ctx context.Context, prior state) bool {
	now := want.record()
	if now.Source == prior.record.Source {
		return true
	}
	return want.Spec == prior.Spec && now.Files == prior.record.Files && sameWords(want.source, prior.source(ctx))
}

// decideCreate chooses the step for a new resource. With a job of that name already there, it also
// returns the fields that differ, unless the resource may take the job over.
func decideCreate(ctx context.Context, want *desired, live *handle.Stored) (step, []string, error) {
	s := newStep(want, live)
	if live == nil || *live.Stop {
		return s, nil, nil
	}
	held, _ := host.From(ctx).Replacing()
	own := held == host.Object{ID: want.job.ID, Namespace: want.job.Namespace, Region: *live.Region}
	if own && len(want.Triggers) > 0 {
		s.runAgain("it is replaced")
	}
	if own || want.job.Client.Settings().AdoptExisting {
		return s, nil, nil
	}
	different, err := s.differences(ctx)
	// Nomad makes a new version of an equal job if it has a scaling block, and otherwise sees for itself.
	scales := slices.ContainsFunc(live.TaskGroups, func(g *api.TaskGroup) bool { return g.Scaling != nil })
	s.register = len(different) > 0 || !scales
	return s, different, err
}

// maxDifferences is how many fields an error names.
const maxDifferences = 5

func refuseAdoption(id string, different []string) error {
	if len(different) > maxDifferences {
		different = append(different[:maxDifferences], "more")
	}
	return crud.AlreadyExists("job "+strconv.Quote(id), different)
}
