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
	"github.com/puluminomad/pulumi-nomad/upstream/internal/holders"
)

// previewPatience keeps a preview from waiting for a cluster that the update will start.
const previewPatience = 3 * time.Second

// namesake is the object that already has the name that a create wants.
type namesake[M any] struct {
	holders.Adoption
	live      M
	different []string
	builtIn   bool
	// madeByNomad is an object that Nomad has made for its own needs, with nothing set.
	madeByNomad bool
	// own is an object from an earlier run of this create, which was cut off.
	own bool
}

func (r Resource[M]) object(id string, d interface{ Get(string) any }) holders.Object {
	object := holders.Object{Object: host.Object{ID: id}, Kind: r.Kind, Federated: r.Traits.Federated}
	if object.Path = r.Path(id); r.Schema["namespace"] != nil {
		namespace, _ := d.Get("namespace").(string)
		object.Namespace = cmp.Or(namespace, api.DefaultNamespace)
	}
	return object
}

// findNamesake returns nil if the name is free. Nomad's create is mostly an upsert, which would
// overwrite that object silently.
func (r Resource[M]) findNamesake(ctx context.Context, c *client.Client, d interface{ Get(string) any }, want M) (*namesake[M], error) {
	if r.Existing == nil {
		return nil, nil
	}
	id, err := r.Existing(ctx, c, want)
	if id == "" || err != nil {
		return nil, err
	}
	live, err := r.Read(ctx, c, id, want)
	if client.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	n := &namesake[M]{live: live, different: codec.Differences(r.Schema, want, live), builtIn: r.BuiltIn != nil && r.BuiltIn(live)}
	n.Object, n.TakesOver = r.object(id, d), c.Settings().AdoptExisting
	replaced := host.From(ctx).Replaces(n.Object.Object)
	if !n.builtIn && !replaced && !n.TakesOver && r.MadeByNomad != nil {
		n.madeByNomad, err = r.MadeByNomad(ctx, c, live)
	}
	_, cutOff := host.From(ctx).CutOff()
	n.own = cutOff && len(n.different) == 0
	n.Expected = replaced || n.builtIn || n.madeByNomad || n.own
	return n, err
}

func (n *namesake[M]) refusal() error {
	if len(n.different) == 0 || n.Expected || n.TakesOver {
		return nil
	}
	return AlreadyExists(n.Kind, n.different)
}

// createOrAdopt returns the ID to store, if any.
func (r Resource[M]) createOrAdopt(ctx context.Context, c *client.Client, d *schema.ResourceData, want M) (string, error) {
	n, err := r.findNamesake(ctx, c, d, want)
	switch {
	case err != nil:
		return "", err
	case n != nil:
		return Created(n.ID, r.adopt(ctx, c, n, want))
	case r.Existing == nil:
		return r.Create(ctx, c, want)
	}
	h := host.From(ctx)
	h.NoteMaking()
	id, err := r.Create(ctx, c, want)
	if id != "" || err != nil && !client.IsUnreachable(err) && ctx.Err() == nil {
		h.DropNote()
	}
	return id, err
}

func (r Resource[M]) adopt(ctx context.Context, c *client.Client, n *namesake[M], want M) error {
	if err := n.refusal(); err != nil {
		return err
	}
	// Some built-ins refuse every write.
	if !n.builtIn || len(n.different) > 0 {
		if err := r.Update(ctx, c, n.ID, n.live, want); err != nil {
			return err
		}
	}
	switch {
	case n.builtIn && (r.Reset == nil || len(n.different) > 0):
		// Only a built-in that is as the program wants it can have another holder, whom a reset would hurt.
		return nil
	case n.own:
		host.From(ctx).Info(fmt.Sprintf("%s is from an earlier run of this create, which was cut off", n))
		return nil
	case n.madeByNomad:
		host.From(ctx).Info(fmt.Sprintf("Nomad has made %s by itself, so deleting the resource will leave it", n))
	}
	return n.Record(ctx, c)
}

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
	if n == nil || err != nil {
		return nil
	}
	n.different = slices.DeleteFunc(n.different, func(name string) bool { return unknown(name) || unknown(name+"_wo") })
	refusal := n.refusal()
	switch {
	case refusal == nil:
		n.Announce(ctx)
	case len(r.Identity) > 0 && !r.Schema[r.Identity[0]].ForceNew:
		// Such a name can change in place, so an earlier step may free it.
		if held, err := host.From(ctx).HeldByAnother(n.Object.Object); held || err != nil {
			return err
		}
	}
	return refusal
}

// MayOverwrite tells whether a create may take over a different object of the same name: when it is
// this resource's own, being replaced, or when the user has allowed it.
func MayOverwrite(ctx context.Context, c *client.Client, id, namespace string) bool {
	return c.Settings().AdoptExisting || host.From(ctx).Replaces(host.Object{ID: id, Namespace: namespace})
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
