// Package plan decides what to do about a job. Diff, preview, create and update all ask Decide, which
// is a pure function: its callers gather the facts.
package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/ownership"
)

// RunKey is the meta key that makes a job differ from itself, since Nomad does nothing for a job that
// it already has. A change of meta rolls the allocations as the job's update block says. Only jobs
// that have been run again have the key.
const RunKey = "pulumi_run"

// Action is what brings Nomad and the state to what the program wants.
type Action int

// The actions.
const (
	Nothing Action = iota
	// Store writes only the state, and waits for the live version if the program says so.
	Store
	// Evaluate has the scheduler look at the live version again.
	Evaluate
	Register
	// RunAgain registers the job with a new value of RunKey.
	RunAgain
	// GiveUp fails the deployment whose canaries are open, and registers nothing.
	GiveUp
	// Replace takes a new resource.
	Replace
	Refuse
)

// Decision is an action with what it takes.
type Decision struct {
	Action Action
	// Reason completes "because ..." for RunAgain, and is a whole message for Refuse.
	Reason string
	// Job is what to register or to plan, with the floating values and Run, the value of RunKey.
	Job document.Object
	Run string
	// Changes are how Job differs from the live job. While Unsure, Live.Plan may add to them.
	Changes []document.Change
	Unsure  bool
	// Fixed names what Nomad cannot change in the live job, which must so be stopped and purged first.
	Fixed string
	// Taken says that a new resource is refused because a different job has its name. Reason may then be empty.
	Taken bool
	// Holding is how a new resource comes to hold the job.
	Holding ownership.Verdict
}

// Registers tells whether the action writes the job.
func (d Decision) Registers() bool { return d.Action == Register || d.Action == RunAgain }

// Decide chooses the action. prior is nil for a new resource. It goes by what Nomad has now, so an
// outside change is undone with or without a refresh, and never blocks.
func Decide(want Want, prior *Prior, live Live) Decision {
	var d Decision
	switch {
	case prior != nil && want.Address != prior.Address:
		d = Decision{Action: Replace, Job: want.Job}
	case prior == nil || prior.Unconfirmed:
		d = decideCreate(want, live)
	default:
		d = decideUpdate(want, *prior, live)
	}
	switch {
	case want.Tagged && strings.Contains(want.Address.ID, "/"):
		return d.refuse("Nomad cannot tag the versions of a job whose ID has a slash; remove versionTag, or give the job another ID")
	case want.Canaries == FailCanaries && d.Registers() && len(d.Changes) > 0 && !*live.Job.Stop:
		return d.refuse("canaries is \"fail\", which gives up the canaries of the last update and starts no others; " +
			"set it to another value to deploy this job, or undo the change to give up those canaries first")
	case want.Altered && (d.Registers() || d.Action == Replace) && (prior == nil || !sameSource(want, *prior)):
		return d.refuse("the job file or one of its variables holds text that is not in Unicode's composed form (NFC), " +
			"which Nomad's HCL parser would change; give the job as JSON or as a typed spec to keep the bytes, or compose the text")
	}
	return d
}

// DependsOnOldSource tells whether a decision that was made without Prior.Repeatable may change with it.
// A plain edit does not: a job that differs from the live one is registered, whatever was asked for before.
func (d Decision) DependsOnOldSource(want Want, live Live) bool {
	plainEdit := d.Registers() && len(d.Changes) > 0 && len(want.Floating.Paths) == 0 && live.Canaries != CanariesRejected
	return d.Action != Replace && !plainEdit
}

func (d Decision) refuse(format string, args ...any) Decision {
	d.Action, d.Reason = Refuse, fmt.Sprintf(format, args...)
	return d
}

func decideCreate(want Want, live Live) Decision {
	earlier := live.EarlierRun
	if live.Job == nil && earlier != nil && earlier.SameJob && earlier.SameTriggers {
		return Decision{Action: Store, Job: want.Job}
	}
	if live.Job == nil {
		return Decision{Action: Register, Job: withFloating(want.Job, want.Floating, live.Predecessor)}
	}
	d := compare(want, live, live.Job.Meta[RunKey], true)
	d.Fixed = fixed(want.Job, live.Job)
	how, replaces := ownership.OnCreate(want.Lineage, existing(want, live, len(d.Changes) > 0)), want.Replaces(live.Job)
	switch {
	case how == ownership.Restart:
		// This also resumes a replacement whose create has failed: the engine does not repeat the delete.
		d.Action = Register
	case d.Fixed != "" && live.Retained:
		return d.refuse("Nomad cannot change %s in a job, and the old job was kept, by retainOnDelete or for another stack, "+
			"or was started again; give the new job another ID, or stop the old one", d.Fixed)
	case d.Fixed != "" && (live.Cleared || want.MayOverwrite):
		d.Action = Register
	case d.Fixed != "" && replaces:
		return d.refuse("Nomad cannot change %s in a job, so the old job must be deleted first; "+
			"run the update without --replace or a new replacementTrigger, or set deleteBeforeReplace", d.Fixed)
	case replaces && len(want.Triggers) > 0 && how != ownership.Resume:
		d = compare(want, live, strconv.FormatUint(*live.Job.JobModifyIndex, 10), false)
		d.Action, d.Reason = RunAgain, "it is replaced"
	case replaces || len(d.Changes) > 0 && how != ownership.Refuse:
		d = overwrite(want, live, d)
	case how == ownership.Refuse:
		d.Action, d.Taken = Refuse, true
		d.Reason = otherDeployment(want, live.Job)
	case earlier != nil && !earlier.SameTriggers && earlier.Index == *live.Job.JobModifyIndex:
		d = compare(want, live, strconv.FormatUint(earlier.Index, 10), false)
		d.Action, d.Reason = RunAgain, "its triggers changed"
	default:
		d.Action = Store
	}
	// A job that has to be purged is made anew.
	if d.Fixed == "" {
		d.Holding = how
	}
	return d
}

func existing(want Want, live Live, differs bool) ownership.Existing {
	e := ownership.Existing{
		Object: want.object(live.Job), CreateIndex: *live.Job.CreateIndex, Origin: ownership.Stranger, Differs: differs,
		Surrendered: want.MayOverwrite || deployedByNomadPack(want.Job, live.Job),
	}
	if *live.Job.Stop {
		e.Origin = ownership.Stopped
	} else if live.Own && (!differs || !want.Lineage.CutOff.IsZero()) {
		// Only between two commands can the program have changed.
		e.Origin = ownership.Own
	}
	return e
}

// overwrite registers the job if it differs at all. An edit may lie within a random value, which only
// the job's own resource would know.
func overwrite(want Want, live Live, d Decision) Decision {
	d.Action = Store
	if len(d.Changes) > 0 {
		d = compare(want, live, d.Run, false)
		d.Action = Register
	}
	return d
}

func decideUpdate(want Want, prior Prior, live Live) Decision {
	same := sameSource(want, prior)
	triggered := want.TriggersUnknown || !maps.Equal(want.Triggers, prior.Triggers)
	// unwritten is the action where Nomad needs no write.
	unwritten := Nothing
	if want.Edited || triggered || prior.Pending {
		unwritten = Store
	}
	if live.Job == nil {
		d := Decision{Action: Register, Run: prior.Run}
		if triggered {
			d.Run = nextRun(want, prior)
		}
		d.Job = withRun(want.Job, d.Run)
		// pulumi-nomad's state does not tell whether a file has changed, which is no reason to run a job.
		if want.RunOnce && prior.Completed() && same && !triggered || unwritten == Nothing && prior.Source == "" && !prior.Drifted {
			d.Action = unwritten
		}
		return d
	}
	if what := fixed(want.Job, live.Job); what != "" {
		d := Decision{Action: Replace, Job: want.Job, Fixed: what}
		if !prior.MayStop {
			return d.refuse("Nomad cannot change %s in job %q, so the job must be stopped first, which deregisterOnDestroy "+
				"forbids; turn that on in an update of its own, or give the job another ID", what, want.Address.ID)
		}
		return d
	}

	// The program asks to keep outside changes, which must not include the revert of a failed rollout.
	if prior.Pending {
		want.Floating.Paths = nil
	}
	if same && slices.ContainsFunc(want.Floating.Paths, func(path []string) bool { return len(path) == 0 }) {
		want.Job = document.Declared(live.Job.Document)
		want.Job.Remove("Stop", "Region")
		want.Repeatable = want.Job
	}
	// A run that was killed may have registered the job already, and must not be repeated.
	run, next := cmp.Or(prior.Run, live.Job.Meta[RunKey]), nextRun(want, prior)
	if ofReplacement := strconv.FormatUint(prior.Index, 10); !triggered && live.Job.Meta[RunKey] == ofReplacement {
		next = ofReplacement
	}
	started := live.Job.Meta[RunKey] == next && prior.Run != next && !*live.Job.Stop
	if started {
		run = next
	}
	ours := same && prior.Holds(live.Job)
	d := compare(want, live, run, same || prior.Source == "" && prior.Repeatable == nil)
	runAgain := func(reason string) Decision {
		d = compare(want, live, next, false)
		d.Action, d.Reason = RunAgain, reason
		return d
	}
	switch {
	case same && !triggered && want.Canaries == FailCanaries && live.Canaries != NoCanaries:
		d.Action = GiveUp
		if prior.GivenUp && unwritten == Nothing {
			d.Action = Nothing
		}
	case started && len(d.Changes) == 0:
		d.Action = Store
	case started:
		d.Action = Register
	case want.TriggersUnknown:
		return runAgain("its triggers may change")
	case triggered:
		return runAgain("its triggers changed")
	case same && live.Canaries == CanariesRejected && want.Canaries == PromoteCanaries:
		return d.refuse("an operator has failed the canaries of this job, so they are not run and promoted again; " +
			"change the job or its triggers, or set canaries to \"return\", without auto_promote, to try them anew")
	case want.RerunIfDead && isDead(live.Job):
		return runAgain("it is dead and rerunIfDead is on")
	case ours && prior.GivenUp:
		return runAgain("its last canaries were given up")
	case ours && prior.Pending && live.Rollout == RolloutFailed:
		return runAgain("its last rollout failed")
	case ours && prior.Pending && live.Rollout == RolloutIdle:
		d.Action = Evaluate
	case !same && takesUpOutsideChange(want, prior, live):
		d = compare(want, live, live.Job.Meta[RunKey], false)
		d.Action = Store
	case len(d.Changes) > 0:
		d.Action = Register
	case ours || len(want.Floating.Paths) > 0 && same:
		d.Action = unwritten
	case prior.Imported || prior.Source == "" && prior.Repeatable == nil || differsFromItsEqual(live.Job) && !d.Unsure:
		d.Action = unwritten
		if prior.Drifted {
			d.Action = Store
		}
	default:
		// Something has changed in a way that shows in no field. Nomad ignores the job if it is equal.
		d.Action = Register
	}
	return d
}

// takesUpOutsideChange tells whether the program now asks for the job that somebody else has registered. Registering
// it again could make a version: Nomad tells some equal jobs apart, and theirs may lack RunKey.
func takesUpOutsideChange(want Want, prior Prior, live Live) bool {
	if prior.Pending || prior.Holds(live.Job) {
		return false
	}
	d := compare(want, live, live.Job.Meta[RunKey], false)
	return len(d.Changes) == 0 && !d.Unsure
}

// sameSource tells whether the program asks for the job that it asked for last time.
func sameSource(want Want, prior Prior) bool {
	if document.Digest(want.Job) == prior.Source {
		return true
	}
	return prior.Repeatable != nil && len(document.Changes(
		document.Declared(document.WithDefaults(prior.Repeatable)), document.Declared(document.WithDefaults(want.Repeatable)))) == 0
}

// nextRun is the value of RunKey for the next run. It derives from the state, so an update that follows
// a killed one finds the same.
func nextRun(want Want, prior Prior) string {
	index := strconv.FormatUint(prior.Index, 10)
	if len(want.Triggers) == 0 || want.SecretTriggers {
		return index
	}
	return index + "-" + document.Digest(want.Triggers)[:6]
}

// compare returns the job to send and its changes. With keepRandom, it takes the live results of
// functions such as uuidv4.
func compare(want Want, live Live, run string, keepRandom bool) Decision {
	job := want.Job
	if keepRandom {
		job = document.WithRandomValuesOf(live.Job.Document, job, want.Repeatable)
	}
	job = withRun(withFloating(job, want.Floating, live.Job), run)
	document.KeepConfigSpelling(job, live.Job.Document)
	comparison := document.Compare(job, live.Job.Document)
	d := Decision{Job: job, Run: run, Changes: comparison.Real(live.Plan), Unsure: live.Plan == nil && len(comparison.Extras) > 0}
	if job.Child("Multiregion") != nil {
		// The live counts are this region's alone, so the register asks Nomad to keep each region's own.
		want.Floating.AllCounts, want.Floating.Counts = false, nil
		d.Job = withRun(withFloating(want.Job, want.Floating, live.Job), run)
		document.KeepConfigSpelling(d.Job, live.Job.Document)
	}
	return d
}

func withFloating(job document.Object, floating document.Floating, from *document.Stored) document.Object {
	job = job.Clone()
	if from != nil {
		floating.Carry(job, from.Document)
	}
	return job
}

func withRun(job document.Object, run string) document.Object {
	if run != "" {
		job = job.Clone()
		job.Ensure("Meta")[RunKey] = run
	}
	return job
}

// fixed names what Nomad refuses to change in a job that it has, even a stopped one, if anything.
func fixed(job document.Object, live *document.Stored) string {
	switch {
	case *live.Type != cmp.Or(job.Text("Type"), api.JobTypeService):
		return "its type"
	case live.IsPeriodic() != (job.Get("Periodic") != nil):
		return "whether it is periodic"
	case live.IsParameterized() != (job.Get("ParameterizedJob") != nil && job.Get("Dispatched") != true):
		return "whether it is parameterized"
	}
	return ""
}

// isDead leaves out a job that was stopped or is scaled to nothing, which Nomad calls dead too.
func isDead(job *document.Stored) bool {
	return *job.Status == "dead" && !*job.Stop && slices.ContainsFunc(job.TaskGroups, func(g *api.TaskGroup) bool { return *g.Count > 0 })
}

// differsFromItsEqual tells whether Nomad would make a new version of the same job, and so cancel the
// deployment of a revert that is under way. It compares what it has added itself: a tag, or a scaling policy's ID.
func differsFromItsEqual(job *document.Stored) bool {
	return job.VersionTag != nil || slices.ContainsFunc(job.TaskGroups, func(g *api.TaskGroup) bool { return g.Scaling != nil })
}
