package server

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/puluminomad/pulumi-nomad/provider/server/run"
	"github.com/puluminomad/pulumi-nomad/upstream/host"
)

// quietPeriod is how long the provider must have had nothing to do before a create stops waiting for the
// program. The engine does not say when a program has ended, and runs creates before it has.
const quietPeriod = 2 * time.Second

// visit is one call's view of the command, and its host.Run.
type visit struct {
	*command
	call
	ctx context.Context
	// rest ends the call's count in working.
	rest func()
	// note is as an earlier command left it, and noted as this call has.
	note, noted  run.Note
	learnedIndex bool
}

func (v *visit) lineage() host.Lineage {
	l := host.Lineage{Self: v.self(), Mark: v.private.Mark, CreateIndex: v.private.CreateIndex, CutOff: v.note.Making}
	switch v.method {
	case create:
		l.Prior, l.PriorIndex = v.prior()
	case remove:
		if err := v.table.Unshared(); err != nil {
			v.warned.Do(func() {
				host.From(v.ctx).Warn(fmt.Sprintf("Deletes cannot see what the stack's other Nomad providers hold (%s): make PULUMI_HOME writable.", err))
			})
		}
		l.Pending = v.pending()
		if !v.HoldsParts {
			l.Successors = v.OtherHolders(objectOf(v.id, v.state))
		}
	}
	return l
}

// prior returns the object of the resource that a create replaces, unless that was in another cluster.
func (v *visit) prior() (host.Object, uint64) {
	row := v.table.Row(v.urn)
	if row.Prior.ID == "" && v.cli().MayReplace() {
		entry, err := v.statesBefore.of(v.cli(), v.urn)
		if err != nil {
			v.warned.Do(func() {
				host.From(v.ctx).Warn(fmt.Sprintf("Which object a replaced resource had is not known, as %s. With --refresh it is.", err))
			})
		}
		outputs := resource.NewPropertyMapFromMap(entry.Outputs)
		if old, err := readPrivate(outputs, ""); err == nil {
			setPrior(&row, objectOf(string(entry.ID), outputs), old.Held)
		}
		if strings.HasSuffix(entry.Provider, "::"+v.providerID) {
			row.PriorHeld.CreateIndex, row.PriorHeld.Address = v.indexHere(row.PriorHeld), v.address()
		}
	}
	was := row.PriorHeld
	// A create index settles it later, when the object is read. In doubt the answer is no, as a replacement may overwrite.
	if index := v.indexHere(was); row.Prior.ID != "" && (was.Address == v.address() || index != 0 ||
		overlap(was.Fingerprint, v.cluster.Fingerprint(v.ctx, row.Prior.Region, v.Federated))) {
		return row.Prior, index
	}
	return host.Object{}, 0
}

// indexHere drops a create index that may be another region's: each numbers its copy of a shared object itself.
func (v *visit) indexHere(held run.Held) uint64 {
	if v.Federated && held.CreateIndex != 0 && held.Address != v.address() && v.cluster.HasRegions(v.ctx) {
		return 0
	}
	return held.CreateIndex
}

// pending names a resource whose create was skipped or refused, as under --continue-on-error, and which
// may be the new name of the one that is deleted.
func (v *visit) pending() string {
	// A resource that the program still declares is being replaced, by a step that comes first or has succeeded.
	if v.Names == nil || v.table.Row(v.urn).Checked {
		return ""
	}
	for _, row := range v.table.Find(run.Wants, v.digestsOf(append(v.namesIn(v.state), v.id, anyName))...) {
		// Under an alias, the resource that is deleted first has another URN than its replacement.
		if row.URN != v.urn && row.Prior != objectOf(v.id, v.state) {
			return row.URN.Name()
		}
	}
	return ""
}

func (v *visit) OtherHolders(object host.Object) (others []host.Holder) {
	for _, row := range v.table.Find(run.Holds, v.digestOf(object)) {
		// Under an alias, the resource's own row has another URN.
		own := row.Mark == v.private.Mark && (row.URN == v.urn || row.Mark != "")
		if !own && v.mayBeHere(row, object) {
			others = append(others, host.Holder{Mark: row.Mark, Name: row.URN.Name(), Stack: v.self().Stack})
		}
	}
	return others
}

// mayBeHere tells whether a row's object can be the one of that name in this provider's cluster. One
// cluster can have many addresses. It errs towards yes, which keeps an object.
func (v *visit) mayBeHere(row run.Row, object host.Object) bool {
	switch {
	case row.Endpoint == v.endpoint(object):
		return true
	case len(row.Fingerprint) == 0:
		// With no mark either it is from pulumi-nomad, and so has taken nothing over in this update.
		return row.Mark != ""
	}
	live := v.cluster.Fingerprint(v.ctx, object.Region, v.Federated)
	if len(live) == 0 || overlap(live, row.Fingerprint) {
		return true
	}
	// Keys from an earlier command may have been rotated away since, so only the create index can say no.
	return !row.Fresh && !host.Lineage{CreateIndex: v.private.CreateIndex}.Lost(v.indexHere(row.Held))
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(key string) bool { return slices.Contains(b, key) })
}

func (v *visit) Holds(createIndex uint64) {
	v.learnedIndex = v.learnedIndex || createIndex != v.private.CreateIndex
	v.private.CreateIndex = createIndex
}

func (v *visit) HoldsPart(parts ...host.Object) {
	v.table.Edit(v.urn, func(row *run.Row) {
		if row.Checked && !v.preview {
			v.hold(row, parts...)
		}
	})
}

func (v *visit) Foretell(event string) {
	v.table.Edit(v.urn, func(row *run.Row) { row.Add(run.Foretells, run.Digest(event)) })
}

func (v *visit) Foretold(events ...string) bool {
	var digests []string
	for _, event := range events {
		digests = append(digests, run.Digest(event))
	}
	return len(v.table.Find(run.Foretells, digests...)) > 0
}

func (v *visit) Note(attempt host.Attempt) {
	if v.noted.Names == "" {
		v.noted = v.note
	}
	switch {
	case attempt == host.Refused:
		v.noted.Making = v.note.Making
	case attempt == host.Making && v.noted.Making.IsZero():
		v.noted.Making = time.Now()
	case attempt == host.Joining && v.method == create:
		v.noted.Joined = v.private.Mark
	}
	if v.Names != nil {
		v.noted.Save()
	}
}

// endNote leaves what the next command needs of the note. A mark that is in the state must not be given out again.
func (v *visit) endNote(stored bool, err error) {
	note := cmp.Or(v.noted, v.note)
	if note.Names == "" || v.preview || err != nil && !stored {
		return
	}
	note.Joined = ""
	if err == nil {
		note.Making = time.Time{}
	}
	note.Save()
}

func (v *visit) Declares(other host.Identity) bool { return v.table.Find(run.Is, nameOf(other)) != nil }

func (v *visit) AssumeGone(ctx context.Context, other host.Identity, id string) bool {
	const pause = 50 * time.Millisecond
	digests := []string{nameOf(other), run.Digest(v.kind, id)}
	v.rest()
	for ctx.Err() == nil && v.table.Find(run.Is, digests...) == nil {
		if v.working.Load() == 0 && time.Since(time.Unix(0, v.lastWorked.Load())) > quietPeriod {
			// A check enters itself and then looks for this, so one of the two sees the other.
			v.table.Edit(v.urn, func(row *run.Row) { row.Add(run.AssumesGone, digests...) })
			if v.table.Find(run.Is, digests...) == nil {
				return true
			}
		}
		time.Sleep(pause)
	}
	// The resource takes no run over, so nothing that it has assumed matters any more.
	v.table.Edit(v.urn, func(row *run.Row) { delete(row.Facts, run.AssumesGone) })
	return false
}

func (v *visit) Awaited() bool { return v.request.Err() == nil }

func (v *visit) AtEnd(chore func(context.Context)) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.chores = append(v.chores, func(ctx context.Context) {
		// A read may be a preview's, or that of a resource which the stack only looks up.
		if v.method == read {
			if entry, err := v.statesAfter.of(v.cli(), v.urn); err == nil && entry.ID == "" || err != nil && !v.table.Row(v.urn).Checked {
				return
			}
		}
		// A resource that was deleted first stays in the state until its replacement is made, and may be deleted again.
		if v.method == remove && len(v.table.Row(v.urn).Facts[run.Wants]) > 0 {
			return
		}
		chore(host.With(ctx, host.From(v.ctx)))
	})
}

func (v *visit) self() host.Identity {
	self := host.Identity{
		Stack: string(v.urn.Project()) + "/" + string(v.urn.Stack()), Type: string(v.urn.QualifiedType()), Name: v.urn.Name(),
		ProviderID: v.providerID,
	}
	if v.provider.IsValid() {
		self.Provider = v.provider.Name()
	}
	return self
}

func nameOf(i host.Identity) string { return run.Digest(i.Type, i.Name) }

func (v *visit) address() string { return addressDigest(v.cluster.Endpoint()) }

func addressDigest(address, region string) string { return run.Digest(address, region)[:6] }

func (v *visit) endpoint(object host.Object) string {
	address, region := v.cluster.Endpoint()
	if v.Federated {
		return run.Digest(address)
	}
	return run.Digest(address, cmp.Or(object.Region, region))
}

func objectOf(id string, state resource.PropertyMap) host.Object {
	return host.Object{ID: id, Namespace: textOf(state, "namespace"), Region: textOf(state, "region")}
}

func (v *visit) digestOf(object host.Object) string {
	return run.Digest(v.kind, object.Namespace, object.ID)
}

func (v *visit) digestsOf(names []string) (digests []string) {
	for _, name := range names {
		digests = append(digests, run.Digest(v.kind, name))
	}
	return digests
}

func (v *visit) namesIn(properties resource.PropertyMap) []string {
	plain := resource.NewProperty(revealed(properties))
	return slices.DeleteFunc(v.Names(func(property string) string {
		path, _ := resource.ParsePropertyPath(property)
		value, _ := path.Get(plain)
		text, _ := value.V.(string)
		return text
	}), func(name string) bool { return name == "" })
}
