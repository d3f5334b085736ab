package histories_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// search plays histories against one plugin, and collects those that break a check.
type search struct {
	setting

	mu       sync.Mutex
	played   int
	findings []finding
}

// of returns a search of another plugin.
func (s *search) of(plugin string) *search {
	other := &search{setting: s.setting}
	other.plugin = plugin
	return other
}

type finding struct {
	fault
	history history
	// converged says which ending it had.
	converged bool
	log       string
}

// turns bounds the histories that play at once. They spend much of their time waiting.
var turns = make(chan struct{}, 4*runtime.GOMAXPROCS(0))

// replay plays a history and its ending. beforeEnding, if given, sees the world after the last step.
func (s *search) replay(h history, converge bool, beforeEnding func(*world, outcome)) (_ finding, failed bool) {
	turns <- struct{}{}
	defer func() { <-turns }()
	w := newWorld(s.setting, h.subject)
	defer w.close()
	var last step
	var out outcome
	for _, last = range h.steps {
		out = w.play(last)
	}
	if beforeEnding != nil {
		beforeEnding(w, out)
	}
	return w.verdict(h, last, out, converge)
}

func (w *world) verdict(h history, last step, out outcome, converge bool) (_ finding, failed bool) {
	if _, failed := w.judge.first(); !failed {
		w.end(last, out, converge)
	}
	f, failed := w.judge.first()
	return finding{f, h, converge, w.log.String()}, failed
}

func (s *search) count(f finding, failed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.played++
	if failed {
		s.findings = append(s.findings, f)
	}
}

// scope is a set of histories: all that follow start with up to length steps of the given actions.
type scope struct {
	// start is a history's text, which names the subject.
	start   string
	length  int
	stacks  int
	actions []string
	// upsets meet each request of a step, which then ends the history. The overlapping ones are the actions
	// of another stack, or by hand.
	upsets []string
}

func (sc scope) String() string {
	return fmt.Sprintf("%s and %d of %d actions, %d upsets", sc.start, sc.length, len(sc.actions), len(sc.upsets))
}

// next returns the steps that make sense in a world. Stacks are alike, so only the first unused one may begin.
func (sc scope) next(w *world, h history, actions []string) (steps []step) {
	used := 0
	for _, st := range h.steps {
		other, _ := st.overlapping()
		used = max(used, slices.Index(stackNames, st.actor)+1, slices.Index(stackNames, other.actor)+1)
	}
	for _, action := range actions {
		actors := stackNames[:min(used+1, sc.stacks)]
		if byHand, ok := strings.CutPrefix(action, hand+" "); ok {
			actors, action = []string{hand}, byHand
		}
		for _, actor := range actors {
			if st := (step{actor: actor, action: action}); w.can(st) {
				steps = append(steps, st)
			}
		}
	}
	return steps
}

var faultUpsets = []string{killBefore, killAfter, refuse, loseReply}

// variants returns a step with each upset at each of its requests. A kill beside a read leaves Nomad as one
// beside a write does, so only writes meet one.
func (sc scope) variants(st step, requests []request, others []step) (all []step) {
	for i, r := range requests {
		st.at = i + 1
		for _, st.upset = range sc.upsets {
			if slices.Contains(faultUpsets, st.upset) && (r.writes || st.upset == refuse) {
				all = append(all, st)
			}
		}
		for _, other := range others {
			if st.upset = other.String(); other.actor != st.actor {
				all = append(all, st)
			}
		}
	}
	return all
}

// overlappers returns the steps that may run in the middle of the one that follows h.
func (sc scope) overlappers(w *world, h history) []step {
	actions := slices.DeleteFunc(slices.Clone(sc.upsets), func(upset string) bool { return slices.Contains(faultUpsets, upset) })
	// The step itself may be a stack's first.
	return sc.next(w, h.then(step{actor: stackNames[0]}), actions)
}

// enumerate plays every history of a scope. It does not go on from one that has failed.
func (s *search) enumerate(sc scope) {
	start, err := parseHistory(sc.start)
	if err != nil {
		s.t.Error(err)
		return
	}
	var group sync.WaitGroup
	var visit func(h history, others []step)
	visit = func(h history, others []step) {
		var next, nextOthers, variants []step
		last := len(h.steps) - 1
		f, failed := s.replay(h, false, func(w *world, out outcome) {
			if last >= 0 && h.steps[last].upset != "" {
				return
			}
			if len(h.steps) > len(start.steps) {
				variants = sc.variants(h.steps[last], out.requests, others)
			}
			if len(h.steps) < len(start.steps)+sc.length {
				next, nextOthers = sc.next(w, h, sc.actions), sc.overlappers(w, h)
			}
		})
		if s.count(f, failed); failed {
			return
		}
		for _, st := range next {
			group.Go(func() { visit(h.then(st), nextOthers) })
		}
		for _, st := range variants {
			group.Go(func() { visit(h.with(last, last+1, st), nil) })
		}
	}
	visit(start, nil)
	group.Wait()
}

// Of a seeded history's steps, one in upsetOdds meets an upset, at one of its first likelyRequests requests.
const upsetOdds, likelyRequests = 3, 6

// wander plays one history whose steps a seed chooses.
func (s *search) wander(sc scope, seed uint64) {
	turns <- struct{}{}
	defer func() { <-turns }()
	random := rand.New(rand.NewPCG(seed, seed))
	h := history{subject: strings.TrimSuffix(sc.start, ":")}
	w := newWorld(s.setting, h.subject)
	defer w.close()
	var last step
	var out outcome
	for range sc.length {
		last = pick(random, sc.next(w, h, sc.actions))
		if last.actor != hand && random.IntN(upsetOdds) == 0 {
			request := []request{{writes: true}}
			last = pick(random, sc.variants(last, request, sc.overlappers(w, h)))
			last.at = 1 + random.IntN(likelyRequests)
		}
		h, out = h.then(last), w.play(last)
		if _, failed := w.judge.first(); failed {
			break
		}
	}
	s.count(w.verdict(h, last, out, true))
}

func pick[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }

// shortest shrinks a finding to a history that breaks the same check.
func (s *search) shortest(f finding) finding {
	shrink(f.history, func(h history) bool {
		other, failed := s.replay(h, f.converged, nil)
		if failed && other.check == f.check {
			f = other
			return true
		}
		return false
	})
	return f
}

// mostShrunk bounds the work of a search that finds much.
const mostShrunk = 3

// report fails the test with the shortest findings, shrunk, and names the others.
func (s *search) report() {
	s.t.Logf("%d histories", s.played)
	slices.SortFunc(s.findings, func(a, b finding) int { return len(a.history.String()) - len(b.history.String()) })
	var group sync.WaitGroup
	for i := range s.findings[:min(len(s.findings), mostShrunk)] {
		group.Go(func() { s.findings[i] = s.shortest(s.findings[i]) })
	}
	group.Wait()
	reported := map[string]bool{}
	for i, f := range s.findings {
		if i >= mostShrunk {
			f.log = ""
		}
		if !reported[f.history.String()] {
			reported[f.history.String()] = true
			s.t.Error(f)
		}
	}
}

func (f finding) String() string {
	return fmt.Sprintf("-history '%s' breaks %q: %s\n%s", f.history, f.check, f.text, f.log)
}
