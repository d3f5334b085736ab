package holders

import (
	"context"
	"fmt"
	"strings"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
)

// Release lets go of an object, and calls remove unless another holder is left. An object without a record
// costs one request more than remove.
func (o Object) Release(ctx context.Context, c *client.Client, remove func() error) error {
	h := host.From(ctx)
	if h.Holder() == (host.Holder{}) {
		return remove()
	}
	successors, err := h.Successors(o.Object)
	if err != nil {
		return err
	}
	now, err := o.loadIfAllowed(ctx, c, len(successors) == 0)
	stays, others := len(successors) > 0, now.record
	if err == nil && now.index != 0 {
		now, others, stays, err = o.leave(ctx, c, now, successors)
	}
	switch {
	case stays && client.IsForbidden(err):
		h.Warn(fmt.Sprintf("The token may not record that this resource has let go of %s, which the last one will so leave in Nomad. %s",
			o, o.policyToAdd()))
	case err != nil:
		return fmt.Errorf("it was left as it is, because it is not known who else manages it: %w", err)
	}
	if stays {
		h.Info(o.notice(others, successors))
	} else if err := remove(); err != nil {
		return err
	}
	if now.index == 0 {
		return nil
	}
	// A stopped job keeps its create index, so its record must not outlast the delete.
	settle := func(o Object) error {
		now, err := o.load(ctx, c)
		if err == nil && !stays {
			return o.remove(ctx, c, now)
		} else if err == nil && now.index != 0 {
			_, _, _, err = o.leave(ctx, c, now, successors)
		}
		return err
	}
	if !stays {
		if err := o.remove(ctx, c, now); err != nil && !client.IsForbidden(err) {
			return fmt.Errorf("it is deleted, but its record of holders is not: %w", err)
		}
	}
	o.inOtherRegions(ctx, c, settle)
	return nil
}

// ReleaseAll is Release for objects of one kind and namespace, which one write removes together. While
// none of them has a record, they cost one request in all.
func ReleaseAll(ctx context.Context, c *client.Client, objects []Object, remove func(Object)) error {
	h, listed, recorded := host.From(ctx), true, map[string]bool{}
	if len(objects) > 0 && h.Holder() != (host.Holder{}) {
		var records []struct{ Path string }
		listed = c.Get(ctx, "/v1/vars", &records, objects[0].scope(client.Param("prefix", objects[0].folder()))...) == nil
		for _, record := range records {
			recorded[record.Path] = true
		}
	}
	for _, o := range objects {
		held, err := h.HeldByAnother(o.Object)
		if (!listed || recorded[o.recordPath()]) && err == nil {
			err = o.Release(ctx, c, func() error { remove(o); return nil })
		} else if !held && err == nil {
			remove(o)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// loadIfAllowed finds no record for a token that may read none.
func (o Object) loadIfAllowed(ctx context.Context, c *client.Client, warn bool) (stored, error) {
	denied := o.denied(c)
	if denied.Load() {
		return stored{}, nil
	}
	now, err := o.load(ctx, c)
	if !client.IsForbidden(err) {
		return now, err
	}
	if warn && !denied.Swap(true) {
		host.From(ctx).Warn(fmt.Sprintf("The token may not look up whether another stack manages %s, so that is not checked before "+
			"this delete and others of its kind. %s", o, o.policyToAdd()))
	}
	return stored{}, nil
}

// leave takes the resource off the record if the object stays, and returns the holders that remain.
// The last holder's entry stays until the object is gone, since that delete may fail.
func (o Object) leave(ctx context.Context, c *client.Client, now stored, successors []host.Holder) (_ stored, others record, stays bool, _ error) {
	h := host.From(ctx)
	createIndex, err := o.createIndex(ctx, c)
	if err != nil || createIndex == 0 {
		return now, others, len(successors) > 0, err
	}
	now, err = o.change(ctx, c, now, func(r record) record {
		if others, stays = r.left(h.Holder(), createIndex, successors); stays {
			return others
		}
		return r
	})
	if err == nil && stays && !now.needed() {
		// Until the engine has stored this delete, a kill has it repeated, and only the record then saves the object.
		h.AtEnd(func(ctx context.Context) { _ = o.remove(ctx, c, now) })
	}
	return now, others, stays, err
}

func (o Object) notice(others record, successors []host.Holder) string {
	if len(successors) > 0 {
		return fmt.Sprintf("%s stays in Nomad: the resource %q now manages it", o, successors[0].Name)
	}
	var names []string
	for _, other := range others.Adopters {
		names = append(names, fmt.Sprintf("the resource %q of the stack %s", other.Name, other.Stack))
	}
	if names == nil {
		return fmt.Sprintf("%s stays in Nomad: this resource only adopted it. If no other stack manages it, delete it in Nomad", o)
	}
	return fmt.Sprintf("%s stays in Nomad: it is also managed by %s", o, strings.Join(names, " and "))
}
