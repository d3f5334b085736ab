package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"golang.org/x/sync/errgroup"

	"github.com/puluminomad/pulumi-nomad/provider/server/run"
	"github.com/puluminomad/pulumi-nomad/upstream/host"
)

const (
	markLength     = 12
	parallelChores = 32
	// anyName stands for the name of an object that depends on a resource which has failed.
	anyName = ""
)

// command is the layer that follows the engine's steps in a run.Table, and gives each call its
// host.Lineage. What a resource makes of that is the work of upstream's package ownership.
//
// Pulumi creates before it deletes, and when Nomad knows an object by its name both steps mean the same
// one. So a delete has to know what the other resources hold, and what they still want.
type command struct {
	cluster Cluster
	table   *run.Table
	cli     func() run.CLI
	// provider is the URN of this provider, and providerID its ID. The engine sends them with the settings.
	provider   resource.URN
	providerID string

	// working counts the calls under way, and lastWorked is when one last ended.
	working, lastWorked atomic.Int64
	// statesBefore and statesAfter ask the CLI for the state: during the command, and at its end.
	statesBefore, statesAfter storedStates
	warned                    sync.Once

	mu     sync.Mutex
	chores []func(context.Context)
}

func newCommand(cluster Cluster, engine *provider.HostClient) *command {
	address := rand.Text()
	if engine != nil {
		address = engine.EngineConn().Target()
	}
	return &command{cluster: cluster, table: run.NewTable(address), cli: sync.OnceValue(run.Parent)}
}

func (s *command) serve(ctx context.Context, c call, next handler) (result, error) {
	if !c.urn.IsValid() {
		return next(ctx, c)
	}
	v := &visit{command: s, call: c, ctx: ctx}
	s.working.Add(1)
	v.rest = sync.OnceFunc(func() {
		s.lastWorked.Store(time.Now().UnixNano())
		s.working.Add(-1)
	})
	defer v.rest()
	if err := v.begin(); err != nil {
		return result{}, err
	}
	h := host.From(ctx)
	h.Run, h.Lineage = v, v.lineage()
	ctx = host.With(ctx, h)
	if inputs := s.table.Row(c.urn).Inputs; c.method == remove && inputs != nil {
		// A delete by itself cannot tell a replacement from a destroy; see host.Traits.DiffBeforeDeleteUnless.
		comparison := c
		comparison.method, comparison.inputs, comparison.oldInputs = diff, inputs, c.inputs
		if _, err := next(ctx, comparison); err != nil {
			return result{}, err
		}
	}
	r, err := next(ctx, c)
	v.end(r, err)
	return r, err
}

// begin enters what the request itself shows, and fails if that disproves a rename.
func (v *visit) begin() error {
	c, stored := v.call, v.private.Held
	if c.Names != nil && (c.method == create || c.method == update || c.method == remove) {
		v.note = run.FindNote(string(c.urn), v.address(), run.Digest(slices.Compact(v.namesIn(c.inputs))...))
	}
	// The same provider serves a diff and a delete as stored the state, so the object is in its cluster.
	if c.method != check {
		v.private.CreateIndex = v.indexHere(stored)
		stored = run.Held{CreateIndex: v.private.CreateIndex, Address: v.address()}
	}
	var is []string
	v.table.Edit(c.urn, func(row *run.Row) {
		switch c.method {
		case check:
			// The engine checks a resource a second time when it replaces it, whatever the diff has said.
			if row.Checked {
				delete(row.Facts, run.Holds)
			}
			row.Checked, is = true, []string{nameOf(v.self())}
			// No diff follows under replacementTrigger and replaceWith.
			if old, err := readPrivate(c.oldState, ""); err == nil {
				setPrior(row, objectOf(textOf(c.oldState, "id"), c.oldState), old.Held)
			}
		case diff:
			row.Prior, row.PriorHeld = objectOf(c.id, c.state), stored
			// A refresh diffs resources that are on their way out too, but does not check them first.
			if row.Checked {
				is = []string{run.Digest(c.kind, c.id)}
			}
		case update:
			is = []string{run.Digest(c.kind, c.id)}
		case remove:
			// A replacement that deletes first may have had no diff.
			setPrior(row, objectOf(c.id, c.state), stored)
		case create:
			v.private.Mark = cmp.Or(v.note.Joined, rand.Text()[:markLength])
			if !c.preview {
				// A replacement that deletes first can run beside this create.
				delete(row.Facts, run.Wants)
			}
		case read:
			// The preview of an import and the import itself are one holder.
			if len(c.state) == 0 {
				v.private.Mark = host.ImportPrefix + run.Digest(string(c.urn))[:markLength]
			}
		}
		row.Add(run.Is, is...)
	})
	if assumed := v.table.Find(run.AssumesGone, is...); len(assumed) > 0 {
		return fmt.Errorf("%[1]q has the inputs of %[2]q, and the program declares %[2]q so much later that %[1]q looked like its new "+
			"name, and has run nothing yet. Run the update again, or give %[1]q triggers of its own", assumed[0].URN.Name(), c.urn.Name())
	}
	return nil
}

func setPrior(row *run.Row, object host.Object, held run.Held) {
	if row.Prior.ID == "" && object.ID != "" {
		row.Prior, row.PriorHeld = object, held
	}
}

// end enters what the result shows.
func (v *visit) end(r result, err error) {
	c, object := v.call, objectOf(r.id, r.state)
	stored := r.id != "" && r.state != nil && !c.preview
	isNew := stored && (c.method == create || c.method == read && len(c.state) == 0)
	if isNew {
		v.private.Fingerprint = v.cluster.Fingerprint(v.ctx, object.Region, c.Federated)
	}
	if isNew || stored && (c.method == update || v.learnedIndex) {
		v.private.Address = v.address()
	}
	v.endNote(stored, err)
	v.table.Edit(c.urn, func(row *run.Row) {
		switch {
		case isNew:
			v.hold(row, object)
			row.Fresh = true
		case c.method == diff && row.Checked && err == nil && len(r.diff.GetReplaces()) == 0:
			v.hold(row, objectOf(c.id, c.state))
		case c.method == read && stored:
			setPrior(row, object, run.Held{CreateIndex: v.private.CreateIndex, Address: v.address()})
		case c.method == check && len(c.oldInputs) == 0 && err == nil:
			// Only a check that leads to a create has no old inputs.
			v.want(row, r.inputs)
		case c.preview && !row.Checked, c.method == create && !c.preview:
			// The create has failed, or the engine previews a step that it skips as a dependency has failed.
			v.want(row, c.inputs)
		}
		if c.method == check && revealed(r.inputs)[resource.PropertyKey(c.DiffBeforeDeleteUnless)].V == false {
			row.Inputs = r.inputs
		}
	})
}

func (v *visit) hold(row *run.Row, objects ...host.Object) {
	row.Held = v.private.Held
	for _, object := range objects {
		row.Endpoint = v.endpoint(object)
		row.Add(run.Holds, v.digestOf(object))
	}
}

func (v *visit) want(row *run.Row, inputs resource.PropertyMap) {
	if v.Names == nil {
		return
	}
	names := v.namesIn(inputs)
	if inputs.ContainsUnknowns() {
		names = []string{anyName}
	}
	row.Facts[run.Wants] = v.digestsOf(names)
}

// finish does what was put off until the end of the command.
func (s *command) finish(ctx context.Context) {
	s.mu.Lock()
	chores := s.chores
	s.chores = nil
	s.mu.Unlock()
	var group errgroup.Group
	group.SetLimit(parallelChores)
	for _, chore := range chores {
		group.Go(func() error { chore(ctx); return nil })
	}
	_ = group.Wait()
}

// storedStates asks the CLI once.
type storedStates struct {
	once    sync.Once
	entries map[resource.URN]apitype.ResourceV3
	err     error
}

func (s *storedStates) of(cli run.CLI, urn resource.URN) (apitype.ResourceV3, error) {
	s.once.Do(func() { s.entries, s.err = cli.State(string(urn.Stack())) })
	return s.entries[urn], s.err
}
