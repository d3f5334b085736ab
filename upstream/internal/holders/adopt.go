package holders

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
)

// Adoption is a create that finds its object in Nomad.
type Adoption struct {
	Object
	// TakesOver lets the resource delete the object although somebody had it before.
	TakesOver bool
	// Expected says that the user needs no warning, as when a resource is replaced.
	Expected bool
}

// Announce says what a later delete will do.
func (a Adoption) Announce(ctx context.Context) {
	h := host.From(ctx)
	switch {
	case a.Expected, h.Holder().Mark == "":
	case a.TakesOver:
		h.Warn(fmt.Sprintf("This resource adopts %s, which exists already, and takes it over: deleting the resource will delete it, "+
			"even if the resource or the stack that made it still uses it.", a))
	default:
		h.Warn(fmt.Sprintf("This resource adopts %s, which exists already. It stays in Nomad until the last resource that manages it, "+
			"in any stack, is deleted, and so through a rename. If no stack made it, deleting this resource will leave it; "+
			"to take it over fully, import it instead or set adoptExisting.", a))
	}
}

// Record lists the resource as a holder, and announces that.
func (a Adoption) Record(ctx context.Context, c *client.Client) error {
	h := host.From(ctx)
	if h.Holder().Mark == "" {
		return nil
	}
	h.NoteAdopting()
	join := func(o Object) error {
		now, err := o.load(ctx, c)
		if err != nil {
			return err
		}
		createIndex, err := o.createIndex(ctx, c)
		if err == nil && createIndex != 0 {
			_, err = o.change(ctx, c, now, func(r record) record { return r.joined(adopter{h.Holder(), a.TakesOver}, createIndex) })
		}
		return err
	}
	switch err := join(a.Object); {
	case err == nil:
		a.Announce(ctx)
		a.inOtherRegions(ctx, c, join)
	case !client.IsForbidden(err):
		return fmt.Errorf("it exists already, and its adoption cannot be recorded: %w", err)
	case !a.Expected:
		h.Warn(fmt.Sprintf("This resource adopts %s, which exists already. The token may not record that, so deleting this resource, or "+
			"another that manages the %s, will delete it. %s", a, a.Kind, a.policyToAdd()))
	}
	return nil
}

// inOtherRegions repeats a step on a federated object's records. A region that is down stops no update.
func (o Object) inOtherRegions(ctx context.Context, c *client.Client, step func(Object) error) {
	if !o.Federated {
		return
	}
	all, err := regions(ctx, c)
	for _, o.Region = range all {
		if failure := step(o); failure != nil {
			err = failure
		}
	}
	if err != nil {
		host.From(ctx).Warn(fmt.Sprintf("Stacks that use another region may not learn who manages %s: %s", o, err))
	}
}

func (o Object) policyToAdd() string {
	return fmt.Sprintf(`Add to the token's policy, in namespace %q: variables { path "%s*" { capabilities = ["read", "write", "destroy"] } }`,
		o.home(), reserved)
}

// denied is set once the token has been refused a record, which saves each further delete the request
// and the user the warning.
func (o Object) denied(c *client.Client) *atomic.Bool {
	return c.Memory().DeniedFolders.At(client.VariableFolder{Namespace: o.home(), Prefix: o.folder()})
}
