package histories_test

import (
	"regexp"
	"slices"
)

// waysOut has what a user does who reads an error.
var waysOut = []struct {
	advice *regexp.Regexp
	action string
}{
	{regexp.MustCompile(`(?i)\brefresh\b`), "up --refresh"},
	{regexp.MustCompile(`adoptExisting`), "up adoptExisting"},
	{regexp.MustCompile(`\btriggers\b`), "up edit"},
	{regexp.MustCompile(`(?i)\b(update|it|up) (once more|again)\b`), "up"},
}

const mostDetours = 2

// end brings each stack up to date and then destroys them, the last first. With converge, each must also
// have what its program says after a refresh, and then have nothing more to do.
func (w *world) end(last step, lastOutcome outcome, converge bool) {
	w.logf("-- the ending\n")
	for _, name := range stackNames {
		switch s := w.stacks[name]; {
		case len(s.program) == 0:
		case converge:
			w.converge(s)
		case last.actor != name || !lastOutcome.green || !isWhole(last) || last.upset != "":
			w.insist(step{actor: name, action: "up"})
		}
	}
	for _, name := range slices.Backward(stackNames) {
		destroy := step{actor: name, action: "destroy"}
		if w.can(destroy) && !w.force(destroy).green {
			w.judge.report(wayOut, "%s cannot be destroyed", name)
		}
	}
	w.judge.checkRemains()
}

// insist runs an up, and follows the advice of its errors.
func (w *world) insist(st step) (succeeds bool) {
	out := w.force(st)
	for detours := 0; !out.green && detours < mostDetours; detours++ {
		action, advised := adviceOf(out.output)
		if !advised {
			break
		}
		st.action = action
		out = w.force(st)
	}
	if !out.green {
		w.judge.report(wayOut, "%s fails, and names no way out that works", st)
	}
	return out.green
}

var errorText = regexp.MustCompile(`(?s)error: .*`)

func adviceOf(output string) (action string, found bool) {
	for _, way := range waysOut {
		if way.advice.MatchString(errorText.FindString(output)) {
			return way.action, true
		}
	}
	return "", false
}

func (w *world) converge(s *stack) {
	refreshed := step{actor: s.name, action: "up --refresh"}
	if !w.insist(refreshed) {
		return
	}
	// The run that a rename has taken over may be one that a refresh finds missing.
	if w.subject.needsSuccess && !w.insist(refreshed) {
		return
	}
	for _, d := range s.program {
		if !w.subject.runs && w.look(d.object).note != d.note {
			w.judge.report(wayOut, "%s is green, and Nomad has not what %s declares", refreshed, d.name)
		}
	}
	again := w.force(refreshed)
	changes := slices.DeleteFunc(again.operations, func(op string) bool { return op == "same" || op == "refresh" })
	if !again.green || len(changes) > 0 || len(s.stored()) != len(s.program) {
		w.judge.report(wayOut, "%s does not come to rest: it stores %v, and has %d resources", refreshed, changes, len(s.stored()))
	}
}
