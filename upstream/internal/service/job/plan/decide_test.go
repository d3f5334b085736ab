package plan

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
)

func parsed(kind, release string) document.Object {
	job, _ := document.Decode(fmt.Appendf(nil, `{"ID": "app", "Namespace": "default", "Type": %q,
		"TaskGroups": [{"Name": "g", "Tasks": [{"Name": "t", "Driver": "exec", "Env": {"RELEASE": %q}}]}]}`, kind, release))
	return job
}

func group(job document.Object) document.Object { return job.Children("TaskGroups")[0] }

// storedAs is a job as Nomad would hold it.
func storedAs(job document.Object, index uint64) *document.Stored {
	stored := document.WithDefaults(job)
	stored.Set("JobModifyIndex", json.Number(strconv.FormatUint(index, 10)))
	stored.Set("Status", "running")
	typed, _ := stored.Typed()
	typed.Region, typed.CreateIndex = new("global"), new(uint64(5))
	return &document.Stored{Job: typed, Document: stored}
}

// scene starts as a resource that has applied its job, and is asked for the same again.
type scene struct {
	want  Want
	prior *Prior
	live  Live
}

func newScene(kind string) *scene {
	s := &scene{want: Want{Address: Address{ID: "app", Namespace: "default"}}}
	s.ask(parsed(kind, "1"))
	s.live.Job = storedAs(s.want.Job, 10)
	s.remember("")
	return s
}

func (s *scene) ask(job document.Object) {
	s.want.Job, s.want.Repeatable, s.want.Edited = job, job, true
}

// remember stores the state, as an update does when it has succeeded.
func (s *scene) remember(run string) {
	s.prior = &Prior{
		Address: s.want.Address, Repeatable: s.want.Repeatable, Floating: s.want.Floating, Triggers: s.want.Triggers,
		IsBatch: s.want.Job.Text("Type") == "batch", MayStop: true,
		Record: Record{
			Index: *s.live.Job.JobModifyIndex, Source: document.Digest(s.want.Job), Run: run,
			Stored: document.Digest(document.Essence(s.live.Job.Document, s.want.Floating)),
		},
	}
	s.want.Edited = false
}

func (s *scene) decide() Decision { return Decide(s.want, s.prior, s.live) }

// outside changes the live job.
func outside(edit func(job document.Object)) func(*scene) {
	return func(s *scene) {
		job := document.Declared(s.live.Job.Document)
		edit(job)
		s.live.Job = storedAs(job, *s.live.Job.JobModifyIndex+1)
	}
}

func TestDecisions(t *testing.T) {
	type steps = []func(*scene)
	isNew := func(s *scene) { s.prior = nil }
	gone := func(s *scene) { s.live.Job = nil }
	edited := func(s *scene) { s.ask(parsed(s.want.Job.Text("Type"), "2")) }
	retyped := func(s *scene) { s.ask(parsed("system", "1")) }
	triggered := func(s *scene) { s.want.Triggers = map[string]string{"v": "2"} }
	pending := func(s *scene) { s.prior.Pending = true }
	runOnce := func(s *scene) { s.want.RunOnce = true }
	ignored := func(path ...string) func(*scene) {
		return func(s *scene) { s.want.Floating.Paths, s.prior.Drifted = [][]string{path}, true }
	}
	scaled := outside(func(job document.Object) { group(job).Set("Count", json.Number("4")) })
	stopped := outside(func(job document.Object) { job.Set("Stop", true) })
	canaries := func(policy CanaryPolicy, state Canaries) func(*scene) {
		return func(s *scene) { s.want.Canaries, s.live.Canaries = policy, state }
	}
	givenUp := func(s *scene) { s.prior.GivenUp = true }
	killedAfterRegister := func(s *scene) { s.live.Job = storedAs(s.decide().Job, 11) }

	for name, c := range map[string]struct {
		batch  bool
		steps  steps
		action Action
		reason string
	}{
		"unchanged":             {action: Nothing},
		"another input changed": {steps: steps{func(s *scene) { s.want.Edited = true }}, action: Store},
		"a default spelt out": {steps: steps{func(s *scene) {
			s.ask(s.want.Job.Clone())
			group(s.want.Job).Set("Count", json.Number("1"))
		}}, action: Store},
		"edited": {steps: steps{edited}, action: Register},
		"edited in a field that this build lacks": {steps: steps{func(s *scene) {
			s.ask(s.want.Job.Clone())
			s.want.Job.Set("FromNomad9", true)
		}}, action: Register},
		"an edit that an older plugin dropped": {steps: steps{edited, func(s *scene) { s.remember("") }}, action: Register},
		"edited to text that HCL changes":      {steps: steps{edited, func(s *scene) { s.want.Altered = true }}, action: Refuse, reason: "NFC"},
		"such text, as it always was":          {steps: steps{scaled, func(s *scene) { s.want.Altered = true }}, action: Register},
		"scaled outside":                       {steps: steps{scaled}, action: Register},
		"edited to what somebody has registered, without RunKey": {steps: steps{edited, func(s *scene) {
			s.prior.Run, s.live.Job = "5", storedAs(s.want.Job, 11)
		}}, action: Store},
		"edited back to the tagged version that Nomad has reverted to": {steps: steps{edited, pending, func(s *scene) {
			s.live.Job = storedAs(s.want.Job, 11)
			s.live.Job.VersionTag = &api.JobVersionTag{Name: "last-good"}
		}}, action: Store},
		"scaled, with preserveCounts": {steps: steps{func(s *scene) {
			s.want.Floating.AllCounts = true
			s.remember("")
		}, scaled}, action: Nothing},
		"scaled, with the count ignored":     {steps: steps{scaled, ignored("TaskGroups", "0", "Count")}, action: Nothing},
		"scaled, with the source ignored":    {steps: steps{scaled, ignored()}, action: Nothing},
		"stopped, with the source ignored":   {steps: steps{stopped, ignored()}, action: Register},
		"reverted, with the source ignored":  {steps: steps{scaled, ignored(), pending}, action: Register},
		"purged":                             {steps: steps{gone}, action: Register},
		"triggered":                          {steps: steps{triggered}, action: RunAgain, reason: "triggers changed"},
		"triggered by a run that was killed": {steps: steps{triggered, killedAfterRegister}, action: Store},
		"run by a --replace that was killed": {steps: steps{triggered, func(s *scene) {
			s.live.Job = storedAs(withRun(s.want.Job, "5"), 10)
			s.remember("5")
			s.live.Job = storedAs(withRun(s.want.Job, "10"), 11)
		}}, action: Store},
		"triggered anew after such a run": {steps: steps{triggered, killedAfterRegister, func(s *scene) {
			s.want.Triggers = map[string]string{"v": "3"}
		}}, action: RunAgain},
		"dead, with rerunIfDead": {batch: true, steps: steps{func(s *scene) {
			s.want.RerunIfDead, s.live.Job.Status = true, new("dead")
		}}, action: RunAgain, reason: "dead"},
		"a rollout under way": {steps: steps{pending}, action: Store},
		"an idle rollout":     {steps: steps{pending, func(s *scene) { s.live.Rollout = RolloutIdle }}, action: Evaluate},
		"a failed rollout":    {steps: steps{pending, func(s *scene) { s.live.Rollout = RolloutFailed }}, action: RunAgain, reason: "failed"},
		"rejected canaries": {
			steps: steps{pending, func(s *scene) { s.live.Rollout = RolloutFailed }, canaries(PromoteCanaries, CanariesRejected)}, action: Refuse, reason: "operator",
		},
		"rejected canaries, then an edit": {steps: steps{edited, canaries(PromoteCanaries, CanariesRejected)}, action: Register},
		"collected after a success":       {batch: true, steps: steps{runOnce, gone}, action: Nothing},
		"collected with no success seen":  {batch: true, steps: steps{runOnce, gone, func(s *scene) { s.prior.Unproven = true }}, action: Register},
		"collected, then edited":          {batch: true, steps: steps{runOnce, gone, edited}, action: Register},
		"moved":                           {steps: steps{func(s *scene) { s.want.Address.Namespace = "other" }}, action: Replace},
		"retyped":                         {steps: steps{retyped}, action: Replace},
		"retyped, but not to be stopped":  {steps: steps{retyped, func(s *scene) { s.prior.MayStop = false }}, action: Refuse, reason: "deregisterOnDestroy"},

		"open canaries, to be failed":     {steps: steps{canaries(FailCanaries, CanariesOpen)}, action: GiveUp},
		"reverted canaries, to be failed": {steps: steps{pending, scaled, canaries(FailCanaries, CanariesEnded)}, action: GiveUp},
		"no canaries to fail":             {steps: steps{canaries(FailCanaries, NoCanaries)}, action: Nothing},
		"given up, and still reverted":    {steps: steps{givenUp, scaled, canaries(FailCanaries, CanariesRejected)}, action: Nothing},
		"given up, then tried anew":       {steps: steps{givenUp, canaries(LeaveCanaries, CanariesRejected)}, action: RunAgain, reason: "given up"},
		"given up, then to be promoted":   {steps: steps{givenUp, canaries(PromoteCanaries, CanariesRejected)}, action: Refuse, reason: "operator"},
		"an edit while canaries fail":     {steps: steps{edited, canaries(FailCanaries, CanariesOpen)}, action: Refuse, reason: "starts no others"},
		"a first version has no canaries": {steps: steps{isNew, gone, canaries(FailCanaries, NoCanaries)}, action: Register},
		"tagged, with a slash": {
			steps: steps{isNew, gone, func(s *scene) { s.want.Tagged, s.want.Address.ID = true, "team/app" }}, action: Refuse, reason: "slash",
		},

		"new, after a create that failed": {steps: steps{isNew, retyped, stopped, func(s *scene) { s.live.Retained = true }}, action: Register},
		"new":                             {steps: steps{isNew, gone}, action: Register},
		"new, over an equal job":          {steps: steps{isNew}, action: Store},
		"new, over a different job":       {steps: steps{isNew, edited}, action: Refuse},
		"new, over a stopped job":         {steps: steps{isNew, edited, stopped}, action: Register},
		"new, with adoptExisting":         {steps: steps{isNew, edited, func(s *scene) { s.want.MayOverwrite = true }}, action: Register},
		"new, after the old was deleted":  {steps: steps{isNew, retyped, stopped, func(s *scene) { s.live.Cleared = true }}, action: Register},
		"new, after the old was kept":     {steps: steps{isNew, retyped, func(s *scene) { s.live.Retained = true }}, action: Refuse, reason: "retainOnDelete"},
		"unanswered, over another's job":  {steps: steps{scaled, pending, func(s *scene) { s.prior.Unconfirmed = true }}, action: Refuse},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(map[bool]string{false: "service", true: "batch"}[c.batch])
			for _, step := range c.steps {
				step(s)
			}
			d := s.decide()
			require.Equal(t, c.action, d.Action)
			require.Contains(t, d.Reason, c.reason)
			if s.prior != nil {
				s.prior.Repeatable = nil
				blind := s.decide()
				require.True(t, blind.Action == d.Action || blind.DependsOnOldSource(s.want, s.live), "the old source is parsed where it counts")
			}
		})
	}
}

func TestAPlanSettlesWhoAddedAConstraint(t *testing.T) {
	s := newScene("service")
	outside(func(job document.Object) {
		group(job).Set("Constraints", []any{map[string]any{"LTarget": "${attr.consul.version}", "Operand": "semver", "RTarget": ">= 1.8.0"}})
	})(s)
	s.prior = nil
	require.True(t, s.decide().Unsure)

	s.live.Plan = &api.JobDiff{}
	require.Equal(t, Store, s.decide().Action, "the server did")

	s.live.Plan.Objects = []*api.ObjectDiff{{Fields: []*api.FieldDiff{{Type: "Deleted", Name: "LTarget", Old: "${attr.consul.version}"}}}}
	require.True(t, s.decide().Taken, "a person did")
}

// Whatever the program, outside writers and killed runs do, an update leaves the job that the program asks
// for, runs it once for each change of its triggers, and leaves nothing to do.
func TestRandomHistoriesConverge(t *testing.T) {
	for seed := range uint64(40) {
		random, s, index := rand.New(rand.NewPCG(seed, 1)), newScene("batch"), uint64(10)
		for step := range 12 {
			at := fmt.Sprintf("seed %d, step %d", seed, step)
			release, triggered := strconv.Itoa(random.IntN(3)), random.IntN(3) == 0
			if s.ask(parsed("batch", release)); triggered {
				s.want.Triggers = map[string]string{"v": at}
			}
			switch index += 2; random.IntN(6) {
			case 0:
				s.live.Job = nil
			case 1:
				s.live.Job = storedAs(parsed("batch", "theirs"), index)
			case 2:
				outside(func(job document.Object) { job.Set("Stop", true) })(s)
			}
			existed, before, versions := s.live.Job != nil, document.Digest(s.want.Job), 0
			var d Decision
			for range 1 + random.IntN(3) {
				// All but the last of these updates are killed before they store a state.
				if d = s.decide(); d.Registers() && (s.live.Job == nil || len(d.Changes) > 0) {
					index, versions = index+1, versions+1
					s.live.Job = storedAs(d.Job, index)
				}
			}
			require.Equal(t, before, document.Digest(s.want.Job), "%s: the decision changed its argument", at)
			require.LessOrEqual(t, versions, 1, at)
			require.True(t, versions == 1 || existed && !triggered, at)
			require.Equal(t, release, s.live.Job.TaskGroups[0].Tasks[0].Env["RELEASE"], at)
			require.False(t, *s.live.Job.Stop, at)
			s.remember(d.Run)
			require.Equal(t, Nothing, s.decide().Action, at)
		}
	}
}
