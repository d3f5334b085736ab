package crud

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/codec"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/ownership"
)

const (
	// previewPatience keeps a preview from waiting for a cluster that the update will start.
	previewPatience = 3 * time.Second
	// maxConflicts bounds how often a create looks again because somebody else was faster.
	maxConflicts = 20
)

// namesake is what a create finds under the name that it wants.
type namesake[M any] struct {
	ownership.Existing
	verdict   ownership.Verdict
	live      M
	different []string
}

func (r Resource[M]) object(c *client.Client, id string, d interface{ Get(string) any }) ownership.Object {
	object := ownership.Object{Object: host.Object{ID: id}, Client: c, Kind: r.Kind, Federated: r.Traits.Federated}
	if r.Path != nil {
		object.Path = r.Path(id)
	}
	if r.Schema["namespace"] != nil {
		namespace, _ := d.Get("namespace").(string)
		object.Namespace = cmp.Or(namespace, api.DefaultNamespace)
	}
	return object
}

// readTraced is Read, which also leaves the object's indexes in a trace.
func (r Resource[M]) readTraced(ctx context.Context, c *client.Client, id string, known M, trace *client.Trace) (M, error) {
	if r.Path != nil {
		trace.Path = r.Path(id)
	}
	return r.Read(client.WithTrace(ctx, trace), c, id, known)
}

// findNamesake is needed because Nomad's create is mostly an upsert, which would overwrite an object silently.
func (r Resource[M]) findNamesake(ctx context.Context, c *client.Client, d interface{ Get(string) any }, want M) (n namesake[M], err error) {
	if r.Existing == nil {
		return n, nil
	}
	if n.ID, err = r.Existing(ctx, c, want); n.ID == "" || err != nil {
		return n, err
	}
	var trace client.Trace
	if n.live, err = r.readTraced(ctx, c, n.ID, want, &trace); client.IsNotFound(err) {
		return n, nil
	} else if err != nil {
		return n, err
	}
	l := host.From(ctx).Lineage
	n.different = codec.Differences(r.Schema, want, n.live)
	n.Existing = ownership.Existing{
		Object: r.object(c, n.ID, d).Object, CreateIndex: trace.CreateIndex, Origin: ownership.Stranger,
		Differs: len(n.different) > 0, Surrendered: c.Settings().AdoptExisting,
	}
	byNomad := r.builtIn(n.live)
	if !byNomad && !n.Surrendered && !l.Replaces(n.Object, n.CreateIndex) && r.MadeByNomad != nil {
		byNomad, err = r.MadeByNomad(ctx, c, n.live)
	}
	if !l.CutOff.IsZero() && !n.Differs {
		n.Origin = ownership.Own
	} else if byNomad {
		n.Origin = ownership.Nomad
	}
	n.verdict = ownership.OnCreate(l, n.Existing)
	return n, err
}

func (r Resource[M]) builtIn(m M) bool { return r.BuiltIn != nil && r.BuiltIn(m) }

// written is what is known of a write before the read that follows it.
type written struct {
	client.Trace
	// meant is the create index of the object that it was meant for, or 0 for a new one.
	meant uint64
}

// createOrAdopt returns the ID to store, if any.
func (r Resource[M]) createOrAdopt(ctx context.Context, c *client.Client, d *schema.ResourceData, want M, w *written) (string, error) {
	h := host.From(ctx)
	n, err := r.findNamesake(ctx, c, d, want)
	*w = written{meant: n.CreateIndex}
	h.Holds(n.CreateIndex)
	switch {
	case err != nil:
		return "", err
	case n.verdict == ownership.Refuse:
		return "", AlreadyExists(r.Kind, n.different)
	case n.verdict != ownership.Make:
		return r.adopt(ctx, r.object(c, n.ID, d), n, want, w)
	case r.Existing == nil:
		return r.Create(ctx, c, want)
	}
	h.Note(host.Making)
	id, err := r.Create(client.WithTrace(ctx, &w.Trace), c, want)
	if id != "" || err != nil && !client.IsUnreachable(err) && ctx.Err() == nil {
		h.Note(host.Refused)
	}
	if id != n.ID && id != d.Get("name") {
		// Nomad has chosen the ID, so the object is nobody else's.
		w.Written = 0
	}
	return id, err
}

func (r Resource[M]) adopt(ctx context.Context, o ownership.Object, n namesake[M], want M, w *written) (string, error) {
	write := func() error {
		err := r.Update(client.WithTrace(ctx, &w.Trace), o.Client, n.ID, n.live, want)
		if client.IsNotFound(err) {
			return fmt.Errorf("%w: %w", ownership.ErrChanged, err)
		}
		return err
	}
	switch builtIn := r.builtIn(n.live); {
	case builtIn && n.Differs:
		// Only a built-in that is as the program wants it can have another holder, whom a reset would hurt.
		return Created(n.ID, write())
	case builtIn && r.Reset == nil:
		return n.ID, nil
	case builtIn:
		return Created(n.ID, o.Join(ctx, n.verdict))
	case n.Origin == ownership.Nomad:
		host.From(ctx).Info(fmt.Sprintf("Nomad has made %s by itself, so deleting the resource will leave it", o))
	}
	// A change that Nomad refuses must leave no holder.
	if n.Differs {
		if err := write(); err != nil {
			return "", err
		}
	}
	if err := o.Join(ctx, n.verdict); err != nil || n.Differs {
		return Created(n.ID, err)
	}
	// The write follows the record, so that it fails the check-and-set of a delete which has seen none.
	return n.ID, write()
}

// hold stores which object a write has reached, and joins its holders if that is somebody else's.
func (r Resource[M]) hold(ctx context.Context, o ownership.Object, w written) error {
	index, strangers := ownership.AfterWrite(w.meant, w.Trace)
	if (strangers || index != w.CreateIndex) && o.Federated {
		// The index of the write is the authoritative region's, and may mean nothing in this one.
		if regions, _ := o.Client.Regions(ctx); len(regions) != 1 {
			index, strangers = w.CreateIndex, w.CreateIndex != w.ModifyIndex
		}
	}
	var err error
	if strangers && w.meant == 0 {
		err = cmp.Or(o.Join(ctx, ownership.Adopt), errOverwritten)
	} else if strangers {
		err = o.JoinStranger(ctx, false)
	}
	if err == nil || errors.Is(err, errOverwritten) {
		host.From(ctx).Holds(index)
	}
	return err
}

var errOverwritten = errors.New("somebody else made one of that name at the same moment, and this create has written over it. " +
	"Both now manage it: make sure that they want the same, and run the update again")

// previewAdoption says what a create will do about a namesake, at the cost of the read that finds it.
func (r Resource[M]) previewAdoption(ctx context.Context, c *client.Client, d *schema.ResourceDiff) error {
	unknown := func(name string) bool {
		return r.Schema[name] != nil && !d.GetRawConfig().GetAttr(name).IsWhollyKnown()
	}
	if r.Existing == nil || slices.ContainsFunc(r.Identity, unknown) || unknown("namespace") {
		return nil
	}
	n, err := r.findNamesake(client.WithRetryLimit(ctx, previewPatience), c, d, codec.Decode[M](d))
	if errors.Is(err, errTaken) {
		return err
	}
	// The update reports what keeps it from looking, which an earlier step of it may well mend.
	if err != nil {
		return nil
	}
	n.different = slices.DeleteFunc(n.different, func(name string) bool { return unknown(name) || unknown(name+"_wo") })
	n.Differs = len(n.different) > 0
	h := host.From(ctx)
	if verdict := ownership.OnCreate(h.Lineage, n.Existing); verdict != ownership.Refuse {
		r.object(c, n.ID, d).Announce(ctx, verdict)
		return nil
	}
	// Such a name can change in place, so an earlier step may free it.
	if len(r.Identity) > 0 && !r.Schema[r.Identity[0]].ForceNew && h.OtherHolders(n.Object) != nil {
		return nil
	}
	return AlreadyExists(r.Kind, n.different)
}

// MayOverwrite tells whether a create may take over a different object of the same name: when it is
// this resource's own, being replaced, or when the user has allowed it.
func MayOverwrite(ctx context.Context, c *client.Client, id string) bool {
	existing := ownership.Existing{Object: host.Object{ID: id}, Origin: ownership.Stranger, Differs: true, Surrendered: c.Settings().AdoptExisting}
	return ownership.OnCreate(host.From(ctx).Lineage, existing) != ownership.Refuse
}

var errTaken = errors.New("already exists")

// AlreadyExists refuses a create that would overwrite an object which differs in the named ways.
func AlreadyExists(kind string, different []string) error {
	return fmt.Errorf("another %s of that name %w, differs in %s, and was left as it is. "+
		"To manage it, import it; if the resource was renamed, give it an alias; "+
		"to overwrite it, turn on the provider setting adoptExisting", kind, errTaken, strings.Join(different, ", "))
}

// Named is the Existing of an object whose ID is its name.
func Named[M any](name func(M) string) func(context.Context, *client.Client, M) (string, error) {
	return func(_ context.Context, _ *client.Client, want M) (string, error) { return name(want), nil }
}

// At is the Path of an object that lives at its ID under endpoint.
func At(endpoint string) func(string) string {
	return func(id string) string { return client.Path(endpoint, id) }
}

// NamedBy is the host.Traits.Names of an object that one of some inputs names, within its namespace.
func NamedBy(inputs ...string) func(func(string) string) []string {
	return func(text func(string) string) (names []string) {
		for _, input := range inputs {
			// Nomad ignores the slashes around a variable's path.
			if name := strings.Trim(text(input), "/"); name != "" {
				names = append(names, name+"@"+cmp.Or(text("namespace"), api.DefaultNamespace))
			}
		}
		return names
	}
}
