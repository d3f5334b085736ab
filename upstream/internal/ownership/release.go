package ownership

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
)

const unknownHolders = "it was left as it is, because it is not known who else manages it: %w"

// Release lets go of an object, and calls remove if that is the verdict.
//
// The object is read before its record, and whoever joins the record writes the object afterwards. So a
// remove with a check-and-set on the modify index deletes nothing that has gained a holder. It returns
// ErrChanged then. stored, if not 0, is a modify index from the state, which saves the first read.
func (o Object) Release(ctx context.Context, l host.Lineage, stored uint64, remove func(Seen) error) error {
	if !l.Known() {
		return remove(Seen{})
	}
	if stored != 0 && OnDelete(l, 0, Record{}).Action == Delete && !o.denied().Load() {
		_, index, err := o.record().Read(ctx)
		if err != nil && !client.IsForbidden(err) {
			return fmt.Errorf(unknownHolders, err)
		}
		if err == nil && index == 0 {
			if err := remove(Seen{Indexes: client.Indexes{ModifyIndex: stored}}); !errors.Is(err, ErrChanged) {
				return err
			}
		}
	}
	for tried := uint64(0); ; {
		verdict, live, err := o.part(ctx, l)
		switch {
		case err != nil:
			return fmt.Errorf(unknownHolders, err)
		case verdict.Action == Fail:
			return fmt.Errorf("it %s", verdict.Reason)
		case verdict.Action == Leave:
			host.From(ctx).Info(fmt.Sprintf("%s %s", o, verdict.Reason))
		default:
			err = remove(live)
		}
		if errors.Is(err, ErrChanged) && live.ModifyIndex != tried {
			tried = live.ModifyIndex
			continue
		}
		if err != nil || verdict.Record.CreateIndex == 0 {
			return err
		}
		return o.settleRecords(ctx, l, verdict)
	}
}

// part finds the verdict, and stores its record.
func (o Object) part(ctx context.Context, l host.Lineage) (verdict Parting, live Seen, err error) {
	if live, err = o.look(ctx); err != nil {
		return verdict, live, err
	}
	verdict = OnDelete(l, live.CreateIndex, Record{})
	if o.Path == "" || verdict.Action == Fail || o.denied().Load() {
		return verdict, live, nil
	}
	err = o.record().Edit(ctx, func(r Record) Record {
		verdict = OnDelete(l, live.CreateIndex, r)
		return verdict.Record
	})
	recorded := verdict.Record.CreateIndex != 0
	switch {
	case client.IsForbidden(err) && recorded:
		o.warnOfToken(ctx, fmt.Sprintf("The token may not record that this resource has let go of %s, which the last one will so leave in Nomad.", o))
	case client.IsForbidden(err):
		if verdict.Action == Delete && !o.denied().Swap(true) {
			o.warnOfToken(ctx, fmt.Sprintf("The token may not look up whether another stack manages %s, so that is not checked before "+
				"this delete and others of its kind.", o))
		}
	case err != nil:
		return verdict, live, err
	case recorded && verdict.Action == Leave && !verdict.Record.needed():
		// Until the engine has stored this delete, a kill has it repeated, and only the record then saves the object.
		host.From(ctx).AtEnd(func(ctx context.Context) {
			_ = o.record().Edit(ctx, func(r Record) Record {
				if r.needed() || !slices.Equal(r.Left, verdict.Record.Left) {
					return r
				}
				return Record{}
			})
		})
	}
	return verdict, live, nil
}

// settleRecords brings all regions up to date with a verdict that has been carried out. A stopped job
// keeps its create index, so its record must not outlast the delete.
func (o Object) settleRecords(ctx context.Context, l host.Lineage, verdict Parting) error {
	if verdict.Action == Leave {
		// Each region has create indexes of its own.
		l.CreateIndex = 0
		o.inEachRegion(ctx, func(o Object) error {
			_, _, err := o.part(ctx, l)
			return err
		})
		return nil
	}
	drop := func(o Object) error {
		return o.record().Edit(ctx, func(r Record) Record { return r.afterDelete(verdict.Record) })
	}
	if err := drop(o); err != nil && !client.IsForbidden(err) {
		return fmt.Errorf("it is deleted, but its record of holders is not: %w", err)
	}
	o.inEachRegion(ctx, drop)
	return nil
}

// SkipUnrecorded takes the Path from those objects, all of one kind and namespace, that have no record.
// That is one request for all, and Release then makes none.
func SkipUnrecorded(ctx context.Context, objects []Object) {
	if len(objects) == 0 || !host.From(ctx).Lineage.Known() {
		return
	}
	var records []struct{ Path string }
	first := objects[0]
	if first.Client.Get(ctx, "/v1/vars", &records, client.Namespace(first.home()), client.Param("prefix", first.folder())) != nil {
		return
	}
	for i, o := range objects {
		if !slices.Contains(records, struct{ Path string }{o.record().Path}) {
			objects[i].Path = ""
		}
	}
}
