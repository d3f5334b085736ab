package histories_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/pkg/v3/display"
	"github.com/pulumi/pulumi/pkg/v3/resource/deploy"
)

// check is a promise that each history must keep, within the limits of limits_test.go.
type check string

const (
	// nothingLost: no stack deletes an object that somebody holds, and no create overwrites one in silence.
	nothingLost check = "nothing is lost"
	// nothingLeft: once all stacks are destroyed, nothing that they made is left without a notice.
	nothingLeft check = "nothing is left"
	// wayOut: from any state, an up without faults succeeds, or names a way out that works.
	wayOut check = "there is a way out"
	// runsOnce: a dispatch or a runOnce job has run exactly once when its update is green.
	runsOnce check = "it runs once"
)

type fault struct {
	check check
	text  string
}

// life is one object under a name, from its create to its delete.
type life struct {
	object, maker string
	createIndex   uint64
	note          int
	// deleter is empty while the object exists.
	deleter string
	// stored is set once some state has had the object, and noticed if the latest delete of it has said something.
	stored, noticed bool
}

func (l *life) exists() bool { return l != nil && l.deleter == "" }

// hold is a party's claim to an object, as a user would see it.
type hold struct {
	life *life
	// found is set if the object was there already, and the resource did not import it. The only holder
	// that is left counts as the maker.
	found bool
	// takesOver is set by an import, by adoptExisting, and by the retry of a create that was cut off.
	takesOver bool
	// unrecorded is set for an import of an object that no resource had found, and by a step amid another's restart.
	unrecorded bool
	// lettingGo is set from the start of a delete that the program asks for.
	lettingGo bool
}

// party is a stack, or whoever works by hand.
type party struct {
	name    string
	program []declaration
	holds   map[string]*hold
	// step is its latest. It is blind if another's step has run where it could no longer see that.
	step  step
	blind bool
	// These are what the engine's present step has met, made and changed.
	met, made, changed *life
	runs               runCounts
}

func (p *party) wants(object string) bool {
	return p.name == hand || slices.ContainsFunc(p.program, func(d declaration) bool { return d.object == object })
}

// judge follows a history by what Nomad has and by what the engine stores. It knows nothing of the provider's records.
type judge struct {
	mu      sync.Mutex
	parties map[string]*party
	// lives has the latest object of each name.
	lives map[string]*life
	// variables has the paths of those that the provider keeps for itself.
	variables map[string]bool
	seenRuns  map[sight]bool
	// troubled is set by anything that may leave an object without an owner.
	troubled bool
	faults   []fault
}

func newJudge() *judge {
	j := &judge{parties: map[string]*party{}, lives: map[string]*life{}, variables: map[string]bool{}, seenRuns: map[sight]bool{}}
	for _, name := range append([]string{hand}, stackNames...) {
		j.parties[name] = &party{name: name, holds: map[string]*hold{}, runs: newRunCounts()}
	}
	return j
}

// lock returns the function that unlocks.
func (j *judge) lock() func() {
	j.mu.Lock()
	return j.mu.Unlock
}

func (j *judge) failf(c check, format string, args ...any) {
	j.faults = append(j.faults, fault{c, fmt.Sprintf(format, args...)})
}

func (j *judge) report(c check, format string, args ...any) {
	defer j.lock()()
	j.failf(c, format, args...)
}

// first returns the earliest fault. Later ones may only follow from it.
func (j *judge) first() (fault, bool) {
	defer j.lock()()
	if len(j.faults) == 0 {
		return fault{}, false
	}
	return j.faults[0], true
}

func (j *judge) byHand(st step) {
	defer j.lock()()
	j.troubled = j.troubled || st.action != "rotate"
}

func (j *judge) commandBegan(st step, program []declaration) {
	defer j.lock()()
	p := j.parties[st.actor]
	p.runs.askFor(st, p.program, program)
	p.step, p.program, p.blind = st, slices.Clone(program), false
	j.troubled = j.troubled || st.upset != "" || st.has("import")
}

func (j *judge) overlaps(actor string, blind bool) {
	defer j.lock()()
	j.parties[actor].blind = blind
}

func (j *judge) missesRecord(actor string) {
	defer j.lock()()
	for _, held := range j.parties[actor].holds {
		held.unrecorded = true
	}
}

// commandEnded takes the objects that the stack's state names now.
func (j *judge) commandEnded(actor string, objects []string) {
	defer j.lock()()
	maps.DeleteFunc(j.parties[actor].holds, func(object string, _ *hold) bool { return !slices.Contains(objects, object) })
	for _, l := range j.lives {
		if holds := slices.DeleteFunc(j.holdsOf(l), func(held *hold) bool { return held.unrecorded }); len(holds) == 1 {
			holds[0].found = false
		}
	}
}

func (j *judge) holdsOf(l *life) (holds []*hold) {
	for _, p := range j.parties {
		if held := p.holds[l.object]; held != nil && held.life == l && !held.lettingGo {
			holds = append(holds, held)
		}
	}
	return holds
}

func (j *judge) variableWritten(path string, exists bool) {
	defer j.lock()()
	j.variables[path] = true
	if !exists {
		delete(j.variables, path)
	}
}

// saw takes an object as it is after a write of the actor's.
func (j *judge) saw(actor, object string, now sight) {
	defer j.lock()()
	p, l := j.parties[actor], j.lives[object]
	if l.exists() && (!now.exists || now.CreateIndex != l.createIndex) {
		l.deleter = actor
		for _, name := range slices.Sorted(maps.Keys(j.parties)) {
			j.checkLoss(j.parties[name], l)
		}
	}
	switch {
	case now.exists && !l.exists():
		p.made = &life{object: object, maker: actor, createIndex: now.CreateIndex, note: now.note}
		j.lives[object] = p.made
		// A job that is started again by hand is as it was to Nomad, and stays its holders'.
		if actor == hand && (l == nil || l.createIndex != now.CreateIndex) {
			p.holds[object] = &hold{life: p.made}
		}
	case now.exists && now.note != l.note:
		l.note, p.changed = now.note, l
	}
}

func (j *judge) checkLoss(victim *party, l *life) {
	held := victim.holds[l.object]
	if l.deleter == hand || held == nil || held.life != l || !victim.wants(l.object) {
		return
	}
	lost := loss{victim: victim, deleter: j.parties[l.deleter], held: *held}
	// A job that was stopped and started again is the same job to those who held it.
	if own := lost.deleter.holds[l.object]; own != nil && own.life.createIndex == l.createIndex {
		lost.deleterHeld = *own
	}
	if !lost.isDocumented() {
		j.failf(nothingLost, "%s has deleted %s, which %s holds", l.deleter, l.object, victim.name)
	}
}

func isDelete(op display.StepOp) bool { return op == deploy.OpDelete || op == deploy.OpDeleteReplaced }
func isCreate(op display.StepOp) bool {
	return op == deploy.OpCreate || op == deploy.OpCreateReplacement
}
func isImport(op display.StepOp) bool {
	return op == deploy.OpImport || op == deploy.OpImportReplacement
}

func (j *judge) stepBegan(actor string, op display.StepOp, object string) {
	defer j.lock()()
	p := j.parties[actor]
	p.met, p.made, p.changed = nil, nil, nil
	if l := j.lives[object]; l.exists() {
		p.met = l
	}
	if held := p.holds[object]; held != nil && isDelete(op) && (!p.wants(object) || p.step.has("deleteBeforeReplace")) {
		held.lettingGo = true
	}
}

// stepStored takes a step of the engine whose result is in the state, with what the provider has said during it.
func (j *judge) stepStored(actor string, op display.StepOp, object, said string, failed bool) {
	defer j.lock()()
	p, l := j.parties[actor], j.lives[object]
	before := p.holds[object]
	switch {
	case l == nil || !l.exists() && (failed || l != p.met && l != p.made):
		return
	case isDelete(op):
		l.noticed = said != ""
		return
	case op == deploy.OpUpdate && before != nil && p.made != l && p.changed != l:
		// An update that has written nothing holds what it held.
		return
	case !isCreate(op) && !isImport(op) && op != deploy.OpUpdate:
		return
	}
	held := hold{life: l, found: l.maker != actor && !isImport(op), unrecorded: isImport(op) && !j.wasFound(l)}
	// As an update does, a replacement undoes outside changes to the object that its resource had, a restart included.
	replaces := before != nil && before.life.createIndex == l.createIndex
	if replaces && !before.lettingGo && (before.life == l || op == deploy.OpUpdate) {
		held = *before
		held.life = l
	} else if isCreate(op) && !replaces && p.changed == l && l.maker != actor && !failed && !strings.Contains(said, "warning") {
		j.failf(nothingLost, "%s has overwritten %s, which %s made, in silence", actor, object, l.maker)
	}
	held.takesOver = held.takesOver || isImport(op) || p.step.has("adoptExisting") && p.made != l ||
		strings.Contains(said, "an earlier try of this create")
	p.holds[object], l.stored = &held, true
	if !l.exists() {
		j.checkLoss(p, l)
	}
}

// wasFound tells whether some stack holds an object that its create has found.
func (j *judge) wasFound(l *life) bool {
	return slices.ContainsFunc(j.holdsOf(l), func(held *hold) bool { return held.found })
}

// checkRemains is for when all stacks are destroyed. What no state has ever had is from a create that
// was cut off and not tried again, of which the engine warns.
func (j *judge) checkRemains() {
	defer j.lock()()
	for _, l := range j.lives {
		switch {
		case !l.exists() || l.maker == hand:
		case !j.troubled:
			j.failf(nothingLeft, "%s is left, though nothing has gone wrong", l.object)
		case l.stored && !l.noticed:
			j.failf(nothingLeft, "%s is left without a notice", l.object)
		}
	}
	if len(j.variables) > 0 && !j.troubled {
		j.failf(nothingLeft, "the provider's variables %v are left", slices.Sorted(maps.Keys(j.variables)))
	}
}
