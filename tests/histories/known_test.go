package histories_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// faultyPlugin is the release whose faults the search was built to find.
const faultyPlugin = "plugin-format-2"

// knownFaults has the shortest history of each, and the check that it breaks there.
var knownFaults = map[string]check{
	"Variable: A up; hand delete; B up; A destroy":                                                       nothingLost,
	"Job: A up; hand delete; B up; A destroy":                                                            nothingLost,
	"Variable: A up; A destroy @2 (B up)":                                                                nothingLost,
	"Variable: A up @2 (B up)":                                                                           nothingLost,
	"Namespace: A up @2 (B up edit)":                                                                     nothingLost,
	"Variable: A up; B up; C up import":                                                                  nothingLost,
	"Variable: A up; B up import; C up; B destroy; C destroy":                                            nothingLost,
	"Variable: A up; hand make other; A up --replace move":                                               nothingLost,
	"Namespace: A up; A up twin switch import; hand rotate; A up drop":                                   nothingLost,
	"Pack: A up; A up --exclude=dependency skipped":                                                      nothingLost,
	"AclPolicy: A up @2 (kill); B up; A up; B destroy":                                                   nothingLost,
	"Variable: hand make other; B up edit; A up edit; B up move deleteBeforeReplace; B up adoptExisting": nothingLost,
	"JobDispatch: A up; A up rename @1 (refuse)":                                                         runsOnce,
	"JobDispatch: A up; A up twin @2 (refuse)":                                                           runsOnce,
	"JobDispatch: A up; A up twin":                                                                       runsOnce,
	"JobDispatch: A up; A up rename --continue-on-error":                                                 runsOnce,
}

func parsed(t *testing.T, text string) history {
	h, err := parseHistory(text)
	require.NoError(t, err)
	return h
}

// This is the test of the search itself: one that has gone blind would pass all the others.
func TestKnownFaultsAreFoundWhereTheyAre(t *testing.T) {
	parts := map[string]func(*search){}
	for text, broken := range knownFaults {
		h := parsed(t, text)
		parts[text] = func(present *search) {
			present.count(present.replay(h, false, nil))
			f, _ := present.of(faultyPlugin).replay(h, false, nil)
			assert.Equal(present.t, broken, f.check, f.log)
		}
	}
	newSearch(t, "").run(t, parts)
}

func TestShrinkingLeavesWhatMatters(t *testing.T) {
	long := parsed(t, "Job: A up edit; C up; hand delete; A refresh @2 (B up edit); C destroy @1 (kill); A destroy --refresh")
	needed := parsed(t, "Job: A up; hand delete; B up; A destroy")
	// It stands for a fault that takes those four steps, in that order.
	fails := func(h history) bool {
		rest := needed.steps
		for _, outer := range h.steps {
			inner, _ := outer.overlapping()
			for _, st := range []step{inner, outer} {
				if len(rest) > 0 && st.actor == rest[0].actor && st.has(rest[0].action) {
					rest = rest[1:]
				}
			}
		}
		return len(rest) == 0
	}
	assert.Equal(t, needed.String(), shrink(long, fails).String())
}
