package histories_test

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/pulumi/pulumi/pkg/v3/resource/deploy"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// setting is what the histories of one test share.
type setting struct {
	t       testing.TB
	cluster *harness.Cluster
	// plugin is a program in bin/, or empty for the present code.
	plugin string
	// shell is the program of a standIn.
	shell string
}

// world is where one history plays: three stacks, and a corner of the agent that all histories share.
type world struct {
	setting
	subject subject
	// name is that of the project and of the namespace, and starts those of the objects.
	name, pack string
	stacks     map[string]*stack
	rotations  atomic.Int32
	// usesOther is set once the second object may exist. Until then it is not looked for.
	usesOther atomic.Bool
	judge     *judge
	log       transcript
}

func newWorld(in setting, kind string) *world {
	subject, known := subjects[kind]
	if !known {
		in.t.Errorf("%q is none of %v", kind, slices.Sorted(maps.Keys(subjects)))
	}
	w := &world{setting: in, subject: subject, name: harness.Name("h"), stacks: map[string]*stack{}}
	w.judge = newJudge()
	w.call(http.MethodPut, "/v1/namespace", fmt.Sprintf(`{"Name": %q}`, w.name))
	if subject.setupPath != "" {
		w.call(http.MethodPut, w.fill(subject.setupPath, "", 0), w.fill(subject.setupBody, "", 0))
	}
	if subject.token == packToken {
		w.writePack()
	}
	for _, name := range stackNames {
		w.stacks[name] = newStack(w, name)
	}
	return w
}

var stackNames = []string{"A", "B", "C"}

func (w *world) writePack() {
	w.pack = w.t.TempDir()
	for name, text := range packFiles {
		path := filepath.Join(w.pack, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			w.t.Error(err)
		}
	}
}

func (w *world) close() {
	for _, s := range w.stacks {
		s.gate.close()
	}
}

func (w *world) objects() []string { return []string{w.name + "-x", w.name + "-y"} }

// objectOf finds an object's name in a resource's inputs, whatever its kind.
func (w *world) objectOf(r *resource.State) string {
	inputs := fmt.Sprint(r.Inputs.MapRepl(nil, reveal))
	for _, object := range w.objects() {
		if strings.Contains(inputs, object) {
			return object
		}
	}
	return ""
}

func reveal(value resource.PropertyValue) (any, bool) {
	if !value.IsSecret() {
		return nil, false
	}
	return value.SecretValue().Element.MapRepl(nil, reveal), true
}

func (w *world) can(st step) bool {
	switch {
	case !w.subject.takes(st.action):
		return false
	case st.actor == hand:
		return w.canByHand(st.action)
	}
	return w.stacks[st.actor].can(st)
}

// outcome is how a command has ended.
type outcome struct {
	green    bool
	output   string
	requests []request
	// operations has what the engine has stored of Nomad's resources, such as "create" and "same".
	operations []string
}

// play takes one step, unless that makes no sense now, as in a history that is being shrunk.
func (w *world) play(st step) outcome {
	if !w.can(st) {
		w.logf("%s: not possible\n", st)
		return outcome{}
	}
	return w.force(st)
}

func (w *world) force(st step) (out outcome) {
	w.logf("%s\n", st)
	if st.has("move") || st.has("other") {
		w.usesOther.Store(true)
	}
	if st.actor == hand {
		w.judge.byHand(st)
		w.judge.runsCollected(w.subject.needsSuccess)
		w.byHand(st.action)
		return outcome{green: true}
	}
	s := w.stacks[st.actor]
	c := s.prepare(st)
	w.judge.commandBegan(st, s.program)
	c.began = func(step deploy.Step) {
		if isNomads(step.Res()) {
			w.judge.stepBegan(s.name, step.Op(), w.objectOf(step.Res()))
		}
	}
	c.ended = func(step deploy.Step, stored bool, said string) {
		if isNomads(step.Res()) && stored {
			out.operations = append(out.operations, string(step.Op()))
			w.judge.stepStored(s.name, step.Op(), w.objectOf(step.Res()), said, step.New() != nil && len(step.New().InitErrors) > 0)
		}
	}
	s.gate.open(st, c)
	failure, err := c.run()
	if err != nil {
		w.t.Errorf("%s: %v\n%s", st, err, w.log.String())
	}
	s.state = c.state
	out.requests, out.output, out.green = s.gate.shut(), c.output.String(), failure == nil && !c.killed
	var objects []string
	for _, r := range s.stored() {
		objects = append(objects, w.objectOf(r))
	}
	w.judge.commandEnded(s.name, objects)
	if w.subject.runs {
		w.judge.countRuns(st, out, w.subject.replacingRuns)
	}
	w.logOutcome(st, out, failure)
	return out
}

// overlap plays another's step while the last of a command's requests is on its way.
func (w *world) overlap(outer, inner step, requests []request) {
	if inner.actor != outer.actor {
		w.logf("before %s, ", requests[len(requests)-1].text)
		w.judge.overlaps(outer.actor, !w.subject.guardedDelete && isPastItsLook(requests))
		w.play(inner)
		if isAmidRestart(requests) {
			w.judge.missesRecord(inner.actor)
		}
	}
}

// wrote hears of each write of a stack.
func (w *world) wrote(actor string, r *http.Request, status int) {
	if strings.HasPrefix(r.URL.Path, "/v1/var/pulumi-nomad/") && status < http.StatusMultipleChoices {
		w.judge.variableWritten(r.URL.Path, r.Method != http.MethodDelete)
	} else {
		w.observe(actor)
	}
}

// observe tells the judge what Nomad has after a write of the actor's.
func (w *world) observe(actor string) {
	if w.subject.runs {
		w.judge.sawRuns(actor, w.runs())
		return
	}
	for i, object := range w.objects() {
		if i == 0 || w.usesOther.Load() {
			w.judge.saw(actor, object, w.look(object))
		}
	}
}

func (w *world) logf(format string, args ...any) { _, _ = fmt.Fprintf(&w.log, format, args...) }

func (w *world) logOutcome(st step, out outcome, failure error) {
	for i, r := range out.requests {
		w.logf("    %s %d %s\n", st.actor, i+1, r.text)
	}
	for line := range strings.Lines(out.output) {
		w.logf("    > %s", line)
	}
	w.logf("    %s stored %v, green: %t, error: %v\n", st.actor, out.operations, out.green, failure)
}
