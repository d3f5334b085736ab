package histories_test

import (
	"slices"
	"strings"
)

// This file has the limits that docs/lifecycle.md lists, and nothing else: what is not here is a fault.

// loss is the delete of an object that somebody holds, and whose program still declares it.
type loss struct {
	victim, deleter   *party
	held, deleterHeld hold
}

func (l loss) isDocumented() bool {
	switch {
	case l.held.lettingGo:
		// deleteBeforeReplace asks for it, and a delete that was cut off has to be finished.
		return true
	case l.victim == l.deleter:
		return leavesOutNewName(l.deleter.step)
	case l.deleter.blind:
		// Without check-and-set, a delete cannot see a takeover that follows its look at the record.
		return true
	case l.held.unrecorded:
		// An import writes no record where there is none, and a restart only after its register.
		return true
	}
	// An import, adoptExisting and the retry of a killed create take the object from its maker.
	return l.deleterHeld.takesOver && !l.held.found
}

// leavesOutNewName is true of a rename that is only a delete to the provider: the engine gives no sign of
// a resource that it leaves out.
func leavesOutNewName(st step) bool { return st.has("--exclude=new") || st.has("--target=old") }

// isPastItsLook tells whether a delete has read the record of holders before its latest request.
func isPastItsLook(requests []request) bool {
	return slices.ContainsFunc(requests[:len(requests)-1], func(r request) bool {
		return strings.HasPrefix(r.text, "GET /v1/var/pulumi-nomad/holders/")
	})
}

// isAmidRestart tells whether a create has registered over a stopped job, and has yet to record that.
func isAmidRestart(requests []request) bool {
	var writes []string
	for _, r := range requests[:len(requests)-1] {
		if r.writes {
			writes = append(writes, r.text)
		}
	}
	// The first register only finds the name taken.
	return slices.Equal(writes, []string{"PUT /v1/jobs", "PUT /v1/jobs"})
}

func isDispatch(r request) bool { return strings.HasSuffix(r.text, "/dispatch") }

// isUnnoted tells whether a command was cut off at a dispatch, which then only Nomad's copy of the run can prove.
func isUnnoted(st step, out outcome) bool {
	return st.upset != "" && !out.green && slices.ContainsFunc(out.requests, isDispatch)
}

// mayRunAgain tells whether the next command cannot know that a job has run.
func mayRunAgain(st step, out outcome) bool {
	if leavesOutNewName(st) {
		return true
	}
	if st.upset != killAfter || len(out.requests) != st.at || !out.requests[st.at-1].writes {
		return false
	}
	// The run is noted as ended or as renamed, and the kill comes before the engine has stored it.
	renamed := strings.Contains(out.output, "as its new name")
	return slices.ContainsFunc(out.requests[:st.at-1], func(r request) bool { return isDispatch(r) || renamed && r.writes })
}
