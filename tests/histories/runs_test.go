package histories_test

import (
	"slices"
	"strings"
)

// runCounts has a stack's runs by their notes. While nothing is cut off, atLeast equals atMost.
type runCounts struct {
	// atMost counts what the programs have asked for, and atLeast what green updates have promised.
	ran, atMost, atLeast map[int]int
	// standing is the program of the last green update.
	standing []declaration
	// unnoted is set from a command for which isUnnoted holds, until the next green update.
	unnoted bool
}

func newRunCounts() runCounts {
	return runCounts{ran: map[int]int{}, atMost: map[int]int{}, atLeast: map[int]int{}}
}

// addRuns counts the runs that a step from one program to another takes. A rename takes none.
func addRuns(counts map[int]int, before, after []declaration, replaces bool) {
	had := map[int]int{}
	for _, d := range before {
		had[d.note]++
	}
	for i, d := range after {
		replaced := i == 0 && replaces
		if had[d.note] == 0 || replaced {
			counts[d.note]++
		}
		if replaced && !slices.ContainsFunc(before, func(old declaration) bool { return old.name == d.name }) {
			// Its first run and that of its replacement are one.
			continue
		}
		had[d.note] = max(had[d.note]-1, 0)
	}
}

func replaces(st step) bool { return st.has("--replace") || st.has("trigger") }

func (r *runCounts) askFor(st step, before, after []declaration) {
	addRuns(r.atMost, before, after, replaces(st))
}

// isWhole tells whether a command deals with all resources of the program.
func isWhole(st step) bool {
	return !st.has("refresh") && !strings.Contains(st.action, "--target") && !strings.Contains(st.action, "--exclude")
}

func (j *judge) sawRuns(actor string, runs []sight) {
	defer j.lock()()
	for _, run := range runs {
		if !j.seenRuns[run] {
			j.seenRuns[run] = true
			j.parties[actor].runs.ran[run.note]++
		}
	}
}

// runsCollected lets a stack repeat the runs of its program once, if it has no other proof of them.
func (j *judge) runsCollected(needsSuccess bool) {
	defer j.lock()()
	for _, p := range j.parties {
		if needsSuccess || p.runs.unnoted {
			addRuns(p.runs.atMost, nil, p.program, false)
		}
	}
}

// countRuns is for the end of a command. replacingRuns says that a replacement of the subject is a new run.
func (j *judge) countRuns(st step, out outcome, replacingRuns bool) {
	defer j.lock()()
	p := j.parties[st.actor]
	r := &p.runs
	if mayRunAgain(st, out) {
		addRuns(r.atMost, nil, p.program, false)
	}
	r.unnoted = r.unnoted || isUnnoted(st, out)
	if !out.green {
		return
	}
	if isWhole(st) {
		r.unnoted = false
		addRuns(r.atLeast, r.standing, p.program, replaces(st) && replacingRuns)
		r.standing = p.program
	}
	for _, d := range p.program {
		if ran := r.ran[d.note]; ran < r.atLeast[d.note] || ran > r.atMost[d.note] {
			j.failf(runsOnce, "%s is green after %d runs with note %d, and not %d to %d", st.actor, ran, d.note, r.atLeast[d.note], r.atMost[d.note])
		}
	}
}
