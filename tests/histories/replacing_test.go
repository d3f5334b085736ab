package histories_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// The checks allow a red update with a way out, and a replacement that deletes first. These histories ask for more.

// expectation is a step, and what must hold after it.
type expectation struct {
	action string
	// stored is the number of resources in the state.
	stored int
	// remade says that the step deletes the object and makes another. Otherwise the object stays as it is.
	remade bool
}

func (s *search) expect(subject string, expectations ...expectation) {
	turns <- struct{}{}
	defer func() { <-turns }()
	w := newWorld(s.setting, subject)
	defer w.close()
	w.force(step{actor: "A", action: "up"})
	before := w.look(w.objects()[0])
	for _, e := range expectations {
		st := step{actor: "A", action: e.action}
		out, now := w.force(st), w.look(w.objects()[0])
		holds := assert.Equal(s.t, !st.has("failing"), out.green, "green") &&
			assert.Len(s.t, w.stacks["A"].stored(), e.stored) &&
			assert.Equal(s.t, !st.has("destroy"), now.exists, "exists")
		if holds && now.exists {
			holds = assert.Equal(s.t, commonNote, now.note) && assert.Equal(s.t, e.remade, now.CreateIndex != before.CreateIndex, "remade")
		}
		if !holds {
			s.t.Log(w.log.String())
			return
		}
		before = now
	}
	f, failed := w.judge.first()
	assert.False(s.t, failed, "%s\n%s", f.text, w.log.String())
}

func TestALaterRunFinishesAFailedReplacement(t *testing.T) {
	parts := map[string]func(*search){}
	for _, subject := range []string{"Namespace", "NodePool", "AclPolicy", "AclRole", "Variable", "Job"} {
		parts[subject] = func(s *search) {
			s.expect(subject,
				expectation{action: "up --replace failing", stored: 2}, expectation{action: "up --refresh", stored: 1},
				expectation{action: "up rename failing", stored: 2}, expectation{action: "up undo", stored: 1},
				expectation{action: "up rename failing", stored: 2}, expectation{action: "up", stored: 1},
				expectation{action: "up --replace failing", stored: 2}, expectation{action: "destroy --refresh"})
		}
	}
	newSearch(t, *pluginFlag).run(t, parts)
}

func TestDeleteBeforeReplaceStillDeletes(t *testing.T) {
	parts := map[string]func(*search){}
	for _, subject := range []string{"AclRole", "Variable"} {
		parts[subject] = func(s *search) {
			s.expect(subject, expectation{action: "up --replace deleteBeforeReplace", stored: 1, remade: true})
		}
	}
	newSearch(t, *pluginFlag).run(t, parts)
}
