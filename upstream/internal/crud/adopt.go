package crud

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/codec"
)

// adopt takes over the object that already has want's name, and returns its ID; "" means there is
// none. Nomad's create is mostly an upsert, which would overwrite that object silently.
func (r Resource[M]) adopt(ctx context.Context, c *client.Client, d *schema.ResourceData, want M) (string, error) {
	if r.Existing == nil {
		return "", nil
	}
	id, err := r.Existing(ctx, c, want)
	if id == "" || err != nil {
		return "", err
	}
	live, err := r.Read(ctx, c, id, want)
	if client.IsNotFound(err) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	different := codec.Differences(r.Schema, want, live)
	builtIn := r.BuiltIn != nil && r.BuiltIn(live)
	namespace, _ := d.Get("namespace").(string)
	switch {
	case builtIn && len(different) == 0:
		// Some built-ins refuse every write.
		return id, nil
	case !builtIn && len(different) > 0 && !MayOverwrite(ctx, c, id, namespace):
		return "", AlreadyExists(r.Kind, different)
	}
	if err := r.Update(ctx, c, id, live, want); err != nil {
		return "", err
	}
	return id, nil
}

// MayOverwrite tells whether a create may take over a different object of the same name: when it is
// this resource's own, being replaced, or when the user has allowed it.
func MayOverwrite(ctx context.Context, c *client.Client, id, namespace string) bool {
	held, replacing := host.From(ctx).Replacing()
	return c.Settings().AdoptExisting || replacing && held.ID == id && held.Namespace == namespace
}

// AlreadyExists refuses a create that would overwrite an object which differs in the named ways.
func AlreadyExists(kind string, different []string) error {
	return fmt.Errorf("another %s of that name already exists, differs in %s, and was left as it is. "+
		"To manage it, import it; if the resource was renamed, give it an alias; "+
		"to overwrite it, turn on the provider setting adoptExisting", kind, strings.Join(different, ", "))
}

// Named is the Existing of an object whose ID is its name.
func Named[M any](name func(M) string) func(context.Context, *client.Client, M) (string, error) {
	return func(_ context.Context, _ *client.Client, want M) (string, error) { return name(want), nil }
}
