// Package crud holds the lifecycle that resources and data sources share, with the rules that are
// easy to get wrong.
package crud

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/codec"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/ownership"
)

const (
	defaultTimeout     = 5 * time.Minute
	replicationTimeout = 10 * time.Second
	replicationPause   = 200 * time.Millisecond
	// verdictLife is how long a delete may wait before it looks again for another holder.
	verdictLife = 500 * time.Millisecond
)

// Resource describes one kind of Nomad object, whose attributes are the fields of the model M.
type Resource[M any] struct {
	// Kind names the object in messages, such as "node pool".
	Kind        string
	Description string
	Deprecation string
	Schema      attr.Schema
	// Timeout is the default for each of create, update and delete: five minutes when zero.
	Timeout time.Duration
	Traits  host.Traits

	// Identity lists the attributes that name the object. While they stay, a replacement deletes
	// first. It is empty when two equal objects can exist side by side.
	Identity []string
	// Existing returns the ID that an object named like want has, or would have if it existed. It
	// may return "" for none. Create adopts or refuses such an object, and never overwrites it.
	Existing func(ctx context.Context, c *client.Client, want M) (string, error)
	// Path is where Nomad serves the object. With it, an adoption is recorded and a delete honours the
	// record; see package ownership. Existing needs it.
	Path func(id string) string
	// MadeByNomad recognises an object that Nomad has made for itself. It is adopted although it differs.
	MadeByNomad func(ctx context.Context, c *client.Client, live M) (bool, error)
	// BuiltIn recognises an object that every cluster has. It is adopted, and never deleted.
	BuiltIn func(M) bool
	// Reset, if set, is what deleting does to a built-in object, which otherwise stays as it is.
	Reset func(ctx context.Context, c *client.Client, id string, known M) error

	// ImportForm completes "The import ID is ...".
	ImportForm string
	// Import turns an import ID into the ID to store, and fills in what Read needs. When nil, the
	// two IDs are the same.
	Import func(ctx context.Context, c *client.Client, importID string, known *M) (string, error)
	// List, if set, finds the objects that can be imported.
	List Lister

	// Read returns the live object, or an error that client.IsNotFound accepts. It copies from known
	// the values that Nomad never returns.
	Read func(ctx context.Context, c *client.Client, id string, known M) (M, error)
	// Create returns the new ID. An ID that comes with an error is stored, and Update resumes it.
	Create func(ctx context.Context, c *client.Client, want M) (string, error)
	// Update writes even when prior equals want, as it also resumes a failed create or update.
	Update func(ctx context.Context, c *client.Client, id string, prior, want M) error
	// Ready, if set, waits after each write until the object is usable.
	Ready func(ctx context.Context, c *client.Client, id string, want M) error
	// AwaitUnused, if set, goes before Delete. Whether the object is to go is decided again after a wait.
	AwaitUnused func(ctx context.Context, c *client.Client, id string, known M) error
	// Delete need not tell a missing object from another failure.
	Delete func(ctx context.Context, c *client.Client, id string, known M) error
	// ModifyIndex is for a kind whose Delete has a check-and-set on that field of known, unless it is 0.
	// Delete, and a Create that finds the name taken, then return ownership.ErrChanged.
	ModifyIndex func(*M) *uint64
	// Plan, if set, adjusts the diff.
	Plan func(ctx context.Context, c *client.Client, d *schema.ResourceDiff) error
}

// Build returns the Terraform resource.
func (r Resource[M]) Build() Definition {
	mustCover[M](r.Schema)
	timeout := cmp.Or(r.Timeout, defaultTimeout)
	if r.Traits.Names == nil && r.Existing != nil {
		r.Traits.Names = NamedBy("name", "path", "volumeId")
	}
	return Definition{Traits: r.Traits, List: r.List, refresh: r.read, Resource: &schema.Resource{
		Description:        r.Description,
		DeprecationMessage: r.Deprecation,
		Schema:             r.Schema,
		Timeouts:           &schema.ResourceTimeout{Create: &timeout, Update: &timeout, Delete: &timeout},
		Importer:           Importer(r.Schema),
		CreateContext:      r.step("create", r.create),
		ReadContext:        r.step("read", r.read),
		UpdateContext:      r.step("update", r.update),
		DeleteContext:      r.step("delete", r.delete),
		CustomizeDiff:      r.plan,
	}}
}

func mustCover[M any](attributes attr.Schema) {
	if err := codec.Covers[M](attributes); err != nil {
		panic(err)
	}
}

type stepFunc func(context.Context, *client.Client, *schema.ResourceData) error

// step wraps an error once, with the verb, the kind and the object's name.
func (r Resource[M]) step(verb string, run stepFunc) func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
	return func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		name, importing := ImportID(d)
		action := verb
		if importing {
			action = "import"
		}
		if name == "" && len(r.Identity) > 0 {
			name = fmt.Sprint(d.Get(r.Identity[0]))
		}
		return Failure(action, r.Kind, name, run(ctx, client.From(meta), d))
	}
}

// Failure words err, which may be nil, as the one error of a step.
func Failure(verb, kind, name string, err error) diag.Diagnostics {
	switch {
	case err == nil:
		return nil
	case name == "":
		return diag.Errorf("cannot %s %s: %s", verb, kind, err)
	default:
		return diag.Errorf("cannot %s %s %q: %s", verb, kind, name, err)
	}
}

func (r Resource[M]) plan(ctx context.Context, d *schema.ResourceDiff, meta any) error {
	if d.Id() != "" && len(r.Identity) > 0 && r.keepsIdentity(d) {
		host.From(ctx).KeepsIdentity()
	}
	if r.Plan != nil {
		if err := r.Plan(ctx, client.From(meta), d); err != nil {
			return err
		}
	}
	if d.Id() != "" || !host.From(ctx).Previewing() {
		return nil
	}
	return r.previewAdoption(ctx, client.From(meta), d)
}

func (r Resource[M]) keepsIdentity(d *schema.ResourceDiff) bool {
	for _, name := range r.Identity {
		if d.HasChange(name) || !d.NewValueKnown(name) {
			return false
		}
	}
	return true
}

func (r Resource[M]) create(ctx context.Context, c *client.Client, d *schema.ResourceData) error {
	want := codec.Decode[M](d)
	var w written
	id, err := r.createOrAdopt(ctx, c, d, want, &w)
	for conflicts := 0; errors.Is(err, ownership.ErrChanged) && conflicts < maxConflicts; conflicts++ {
		id, err = r.createOrAdopt(ctx, c, d, want, &w)
	}
	// Without an ID nothing is stored, and whatever was made would leak.
	SetID(d, id)
	if err != nil {
		return err
	}
	return r.settle(ctx, c, d, want, w)
}

func (r Resource[M]) update(ctx context.Context, c *client.Client, d *schema.ResourceData) error {
	want := codec.Decode[M](d)
	w := written{meant: host.From(ctx).Lineage.CreateIndex}
	err := r.Update(client.WithTrace(ctx, &w.Trace), c, ID(d), codec.Prior[M](d), want)
	if w.meant == 0 {
		// A state with no create index holds whatever has the name.
		w.Written = 0
	}
	if err == nil {
		return r.settle(ctx, c, d, want, w)
	}
	// Nomad rejected the write, so the old state still holds.
	d.Partial(true)
	if client.IsNotFound(err) {
		return fmt.Errorf("%w; if it was deleted outside this stack, refresh and update again", err)
	}
	return err
}

// settle waits for a written object and stores it, also when the wait fails.
func (r Resource[M]) settle(ctx context.Context, c *client.Client, d *schema.ResourceData, want M, w written) error {
	var notReady error
	if r.Ready != nil {
		notReady = r.Ready(ctx, c, ID(d), want)
	}
	ctx, cancel := Aftermath(ctx)
	defer cancel()
	live, err := r.readWritten(ctx, c, d, want, &w.Trace)
	if err == nil {
		err = r.hold(ctx, r.object(c, ID(d), d), w)
	}
	if err == nil {
		err = codec.Encode(d, r.Schema, live)
	}
	return cmp.Or(notReady, err)
}

// readWritten waits for a write to show. An object that all regions share is written in the
// authoritative region, and reaches the others a moment later.
func (r Resource[M]) readWritten(ctx context.Context, c *client.Client, d *schema.ResourceData, want M, trace *client.Trace) (M, error) {
	differ := func(a, b M) bool { return len(codec.Differences(r.Schema, a, b)) > 0 }
	prior, giveUp := codec.Prior[M](d), time.Now().Add(replicationTimeout)
	for {
		live, err := r.readTraced(ctx, c, ID(d), want, trace)
		lags := client.IsNotFound(err) || err == nil && !d.IsNewResource() && differ(want, live) && !differ(prior, live)
		if !lags || time.Now().After(giveUp) || client.Sleep(ctx, replicationPause) != nil {
			return live, err
		}
	}
}

// Aftermath returns a context for recording the outcome of a write. When ctx has ended, through
// Ctrl-C or a timeout, it gives a moment more.
func Aftermath(ctx context.Context) (context.Context, context.CancelFunc) {
	if ctx.Err() == nil {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(context.WithoutCancel(ctx), 700*time.Millisecond)
}

func (r Resource[M]) read(ctx context.Context, c *client.Client, d *schema.ResourceData) error {
	if importID, importing := ImportID(d); importing {
		return r.importObject(ctx, c, d, importID)
	}
	var trace client.Trace
	live, err := r.readTraced(ctx, c, ID(d), codec.Decode[M](d), &trace)
	if client.IsNotFound(err) || err == nil && !r.object(c, ID(d), d).StillHeld(ctx, trace.CreateIndex) {
		d.SetId("")
		return nil
	}
	if err != nil {
		return err
	}
	return codec.Encode(d, r.Schema, live)
}

func (r Resource[M]) delete(ctx context.Context, c *client.Client, d *schema.ResourceData) error {
	known := codec.Decode[M](d)
	object, modifyIndex := r.object(c, ID(d), d), new(uint64)
	if r.builtIn(known) && r.Reset == nil {
		object.Path = ""
	}
	if r.ModifyIndex != nil {
		modifyIndex = r.ModifyIndex(&known)
	}
	awaited := r.AwaitUnused == nil
	return object.Release(ctx, host.From(ctx).Lineage, *modifyIndex, func(seen ownership.Seen) error {
		if seen.Gone {
			return nil
		}
		*modifyIndex = seen.ModifyIndex
		if !awaited {
			awaited = true
			began := time.Now()
			if err := r.AwaitUnused(ctx, c, ID(d), known); err != nil && !client.IsNotFound(err) {
				return err
			}
			if seen.ModifyIndex != 0 && time.Since(began) > verdictLife {
				return ownership.ErrChanged
			}
		}
		return r.remove(ctx, c, d, known)
	})
}

func (r Resource[M]) remove(ctx context.Context, c *client.Client, d *schema.ResourceData, known M) error {
	if r.builtIn(known) {
		if r.Reset != nil {
			host.From(ctx).Info(fmt.Sprintf("the %s %q is built in, so it stays in Nomad, without what the resource had set", r.Kind, ID(d)))
			return r.Reset(ctx, c, ID(d), known)
		}
		host.From(ctx).Info(fmt.Sprintf("the %s %q is built in, so it stays in Nomad as it is", r.Kind, ID(d)))
		return nil
	}
	err := r.Delete(ctx, c, ID(d), known)
	if err == nil || client.IsUnreachable(err) {
		return err
	}
	// Deleting a missing object gives 400, 404 or 500, depending on its kind. Reading it is exact.
	if _, readErr := r.Read(ctx, c, ID(d), known); client.IsNotFound(readErr) {
		return nil
	}
	return err
}

// Created returns what a Create returns for a single write: the ID only if the write succeeded.
func Created(id string, err error) (string, error) {
	if err != nil {
		return "", err
	}
	return id, nil
}

// DeleteAt is the Delete of an object that lives at its ID under endpoint.
func DeleteAt[M any](endpoint string) func(context.Context, *client.Client, string, M) error {
	return func(ctx context.Context, c *client.Client, id string, _ M) error {
		return c.Delete(ctx, client.Path(endpoint, id), nil)
	}
}
