package histories_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// history is what happens to objects of one kind. As text, which the flag -history replays:
//
//	Variable: A up; hand delete; B up edit; A destroy @3 (B up rename)
type history struct {
	subject string
	steps   []step
}

// step is one command of the stack A, B or C, or one thing that somebody does by hand.
type step struct {
	actor string
	// action is up, refresh or destroy, followed by changes to the program and by flags; see stack.prepare.
	// For what is done by hand, see world.byHand.
	action string
	// upset happens at the command's request with the number at. It is a fault, or the text of
	// a step that runs while that request is on its way.
	at    int
	upset string
}

const hand = "hand"

// The faults that can meet a request.
const (
	killBefore = "kill"
	killAfter  = "kill once served"
	refuse     = "refuse"
	loseReply  = "lose reply"
)

func (s step) has(word string) bool { return slices.Contains(strings.Fields(s.action), word) }

func (s step) kills() bool { return s.upset == killBefore || s.upset == killAfter }

// overlapping returns the step that runs in the middle of this one.
func (s step) overlapping() (step, bool) {
	other, err := parseStep(s.upset)
	return other, err == nil
}

func (s step) String() string {
	if s.upset == "" {
		return s.actor + " " + s.action
	}
	return fmt.Sprintf("%s %s @%d (%s)", s.actor, s.action, s.at, s.upset)
}

func (h history) String() string {
	var steps []string
	for _, s := range h.steps {
		steps = append(steps, s.String())
	}
	return h.subject + ": " + strings.Join(steps, "; ")
}

// with returns the history with other steps in the place of those from i up to j.
func (h history) with(i, j int, steps ...step) history {
	return history{h.subject, slices.Concat(h.steps[:i], steps, h.steps[j:])}
}

func (h history) then(s step) history { return h.with(len(h.steps), len(h.steps), s) }

var stepText = regexp.MustCompile(`^([ABC]|hand) ([^@]+?)(?: @(\d+) \((.+)\))?$`)

func parseStep(text string) (step, error) {
	parts := stepText.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return step{}, fmt.Errorf("%q is no step, such as \"A up\" or \"A destroy @2 (kill)\"", text)
	}
	at, _ := strconv.Atoi(parts[3]) // It is digits, or absent.
	return step{parts[1], parts[2], at, parts[4]}, nil
}

func parseHistory(text string) (history, error) {
	subject, steps, _ := strings.Cut(text, ":")
	h := history{subject: subject}
	for _, part := range strings.FieldsFunc(steps, func(r rune) bool { return r == ';' }) {
		s, err := parseStep(part)
		if err != nil {
			return h, err
		}
		h.steps = append(h.steps, s)
	}
	return h, nil
}

// simpler returns the histories that lack one step, one upset or one word.
func (h history) simpler() (all []history) {
	for i := range h.steps {
		all = append(all, h.with(i, i+1))
	}
	for i, s := range h.steps {
		if s.upset != "" {
			calm := step{actor: s.actor, action: s.action}
			all = append(all, h.with(i, i+1, calm))
			if other, ok := s.overlapping(); ok {
				all = append(all, h.with(i, i+1, other), h.with(i, i+1, other, calm), h.with(i, i+1, calm, other))
			}
		}
		words := strings.Fields(s.action)
		for j := 1; j < len(words); j++ {
			s.action = strings.Join(slices.Concat(words[:j], words[j+1:]), " ")
			all = append(all, h.with(i, i+1, s))
		}
	}
	return all
}

// shrink returns a history that fails, and of which no simpler one does.
func shrink(h history, fails func(history) bool) history {
	for {
		simpler := h.simpler()
		i := slices.IndexFunc(simpler, fails)
		if i < 0 {
			return h
		}
		h = simpler[i]
	}
}
