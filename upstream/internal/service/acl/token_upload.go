package acl

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

// upload makes a token with the IDs that the program chose. Repeating it makes no second one.
func upload(ctx context.Context, c *client.Client, want token) (string, error) {
	sent := want.toAPI(want.Name)
	sent.AccessorID, sent.SecretID = want.AccessorID, want.SecretID
	sent.Global, sent.ExpirationTTL = want.Global, attr.ParseDuration(want.TTL)
	err := c.Put(ctx, client.Path(tokenEndpoint, want.AccessorID), sent, nil)
	// An older Nomad takes the request for an update.
	if client.Says(err, "cannot find token") {
		err = c.TooOld(ctx, "2.0.0", "choosing accessorId and secretId")
	}
	return crud.Created(want.AccessorID, err)
}

// checkSameSecret guards the takeover of a token that has the chosen accessor ID.
func checkSameSecret(prior, want token) error {
	if want.SecretID != "" && want.SecretID != prior.SecretID {
		return errors.New("the token of that accessorId has another secret, which Nomad cannot change: choose another accessorId")
	}
	return nil
}

func planUpload(ctx context.Context, d *schema.ResourceDiff) error {
	if config := d.GetRawConfig(); config.IsNull() || config.GetAttr("accessor_id").IsNull() {
		return nil
	}
	if d.Get("type") == managementType {
		return errors.New("only Nomad may choose the IDs of a management token: remove accessorId and secretId")
	}
	// No two tokens may share either ID, and one that is unknown may turn out the same.
	mayStay := func(name string) bool { return !d.HasChange(name) || !d.NewValueKnown(name) }
	if d.Id() != "" && (mayStay("accessor_id") || mayStay("secret_id")) {
		host.From(ctx).KeepsIdentity()
	}
	return nil
}
