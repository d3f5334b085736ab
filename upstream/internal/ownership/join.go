package ownership

import (
	"context"
	"fmt"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
)

// Announce says what a later delete will do, if the verdict is one that the user may not expect.
func (o Object) Announce(ctx context.Context, how Verdict) {
	h := host.From(ctx)
	switch {
	case !h.Lineage.Known():
	case how == Overwrite:
		h.Warn(fmt.Sprintf("This resource adopts %s, which exists already, and takes it over: deleting the resource will delete it, "+
			"even if the resource or the stack that made it still uses it.", o))
	case how == Resume:
		h.Warn(fmt.Sprintf("This resource takes %s to be from an earlier try of this create, which was cut off. "+
			"Deleting the resource will delete it.", o))
	case how == Adopt:
		h.Warn(fmt.Sprintf("This resource adopts %s, which exists already. It stays in Nomad until the last resource that manages it, "+
			"in any stack, is deleted, and so through a rename. If no stack made it, deleting this resource will leave it; "+
			"to have it deleted, import it instead or set adoptExisting.", o))
	}
}

// Join lists the resource among the object's holders if the verdict calls for that, and announces it. The
// caller reads the object again afterwards, as a delete that has not seen the record may be under way.
func (o Object) Join(ctx context.Context, how Verdict) error {
	h := host.From(ctx)
	if how == Make || h.Lineage.Mark == "" {
		return nil
	}
	h.Note(host.Joining)
	err := o.editEverywhere(ctx, func(r Record, live uint64) Record { return r.with(h.Lineage.Holder(), how, live) })
	switch {
	case err == nil:
		o.Announce(ctx, how)
	case !client.IsForbidden(err):
		return fmt.Errorf("it exists already, and it cannot be recorded that this resource manages it: %w", err)
	case how == Resume:
		o.Announce(ctx, how)
	case how == Adopt || how == Overwrite:
		o.warnOfToken(ctx, fmt.Sprintf("This resource adopts %s, which exists already. The token may not record that, so deleting "+
			"this resource, or another that manages the %s, will delete it.", o, o.Kind))
	}
	return nil
}

// JoinStranger is Join for an update that has written over an object which its resource did not hold.
func (o Object) JoinStranger(ctx context.Context, stopped bool) error {
	host.From(ctx).Warn(fmt.Sprintf("This update has written over %s, which somebody else made after the one that this resource held was gone.", o))
	if stopped {
		return o.Join(ctx, Restart)
	}
	return o.Join(ctx, Adopt)
}

// Rejoin is for an update that has undone an outside change to its job. If that was another stack's
// restart, the resource is a holder once more.
func (o Object) Rejoin(ctx context.Context) error {
	l := host.From(ctx).Lineage
	if !l.Known() {
		return nil
	}
	err := o.record().Edit(ctx, func(r Record) Record {
		if _, listed := r.find(l.Mark); r.Restarted && !listed {
			r.Earlier, r.Restarted = true, false
		}
		return r
	})
	if client.IsForbidden(err) {
		return nil
	}
	return err
}

// StillHeld is for a refresh. It tells whether the live object is the one that the resource holds, which
// a state with no create index takes it to be from now on.
func (o Object) StillHeld(ctx context.Context, createIndex uint64) bool {
	h := host.From(ctx)
	if h.Lineage.Lost(createIndex) {
		h.Warn(fmt.Sprintf("This resource's object is gone: somebody else has made %s since, which is left as it is.", o))
		return false
	}
	h.Holds(createIndex)
	return true
}

// Import holds an object, and joins its record if it has one. That waits for the end of the command,
// because a preview and a lookup read an object in the same way.
func (o Object) Import(ctx context.Context, createIndex uint64) error {
	h := host.From(ctx)
	h.Holds(createIndex)
	if o.Path == "" || !h.Lineage.Known() {
		return nil
	}
	found, _, err := o.record().Read(ctx)
	if err != nil && !client.IsForbidden(err) {
		return fmt.Errorf("it is not known who else manages it: %w", err)
	}
	if len(found.Adopters) > 0 {
		h.AtEnd(func(ctx context.Context) {
			err := o.editEverywhere(ctx, func(r Record, live uint64) Record {
				if r.CreateIndex != live {
					return r
				}
				return r.with(h.Lineage.Holder(), Overwrite, live)
			})
			if err != nil {
				host.From(ctx).Warn(fmt.Sprintf("The stacks that manage %s do not learn of this import: %s", o, err))
			}
		})
	}
	return nil
}

// editEverywhere changes the object's record in each region that has the object.
func (o Object) editEverywhere(ctx context.Context, change func(r Record, live uint64) Record) error {
	edit := func(o Object) error {
		live, err := o.look(ctx)
		if err != nil || live.CreateIndex == 0 {
			return err
		}
		return o.record().Edit(ctx, func(r Record) Record { return change(r, live.CreateIndex) })
	}
	if err := edit(o); err != nil {
		return err
	}
	o.inEachRegion(ctx, edit)
	return nil
}
