package acl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/hashicorp/go-uuid"
	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/codec"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

// A cluster is bootstrapped once, and a token that is lost then cannot be had again. So the secret
// is chosen here before anything is sent, and no outcome drops it from the state. That is why this
// resource does not use crud.Resource. An empty accessor ID means that Nomad does not know the
// secret, and that an update is due.

const (
	bootstrapID         = "acl-bootstrap"
	bootstrapImportForm = "the accessor ID of a management token"
	bootstrapTimeout    = 5 * time.Minute
)

func bootstrapAttributes() attr.Schema {
	return attr.Schema{
		"bootstrap_token": attr.String("The secret ID to give the first token, as a UUID: a random one when unset. "+
			"On a cluster that is already bootstrapped, it must be one of its management tokens.",
			attr.Sensitive, attr.Check(func(value string) error {
				if value != "" && !isUUID(value) {
					return errors.New("the token must be a UUID, such as uuidgen prints")
				}
				return nil
			})),
		"accessor_id": attr.String("The management token's public ID.", attr.Computed),
		"secret_id":   attr.String("The management token, for the `secretId` of another provider.", attr.Computed, attr.Sensitive),
	}
}

type bootstrap struct {
	Given      string `tf:"bootstrap_token"`
	AccessorID string `tf:"accessor_id"`
	SecretID   string `tf:"secret_id"`
}

func bootstrapResource() *schema.Resource {
	step := func(verb string, run func(context.Context, *client.Client, *schema.ResourceData) error) func(
		context.Context, *schema.ResourceData, any,
	) diag.Diagnostics {
		return func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			return crud.Failure(verb, "the ACL system", "", run(ctx, client.From(meta), d))
		}
	}
	timeout := bootstrapTimeout
	return &schema.Resource{
		Description: "Bootstraps the ACL system of a new cluster, and returns its first management token as a secret. " +
			"Give that to a second provider to set up the cluster in the same update. Deleting the resource " +
			"leaves the token valid in Nomad.",
		Schema:        bootstrapAttributes(),
		Timeouts:      &schema.ResourceTimeout{Create: &timeout, Update: &timeout, Delete: &timeout},
		Importer:      crud.Importer(bootstrapAttributes()),
		CreateContext: step("bootstrap", writeBootstrap),
		UpdateContext: step("bootstrap", writeBootstrap),
		ReadContext:   step("read the first token of", readBootstrap),
		DeleteContext: func(ctx context.Context, _ *schema.ResourceData, _ any) diag.Diagnostics {
			host.From(ctx).Info("a bootstrap cannot be undone, so its token stays valid in Nomad")
			return nil
		},
		CustomizeDiff: planBootstrap,
	}
}

func planBootstrap(_ context.Context, d *schema.ResourceDiff, _ any) error {
	prior, want := codec.Prior[bootstrap](d), codec.Decode[bootstrap](d)
	if !d.NewValueKnown("bootstrap_token") || want.Given != "" && want.Given != prior.SecretID {
		return errors.Join(d.SetNewComputed("secret_id"), d.SetNewComputed("accessor_id"))
	}
	if prior.AccessorID == "" {
		return d.SetNewComputed("accessor_id")
	}
	return nil
}

func writeBootstrap(ctx context.Context, c *client.Client, d *schema.ResourceData) error {
	random, err := uuid.GenerateUUID()
	if err != nil {
		return err
	}
	m := codec.Decode[bootstrap](d)
	m.SecretID = cmp.Or(m.Given, codec.Prior[bootstrap](d).SecretID, random)
	var inDoubt bool
	m.AccessorID, inDoubt, err = bootstrapWith(ctx, c, m.SecretID)
	if err != nil && (d.Id() != "" || !inDoubt) {
		d.Partial(true)
		return err
	}
	d.SetId(bootstrapID)
	if err != nil {
		err = fmt.Errorf("%w. Nomad may have taken the token, so the stack keeps it, and the next update finishes this", err)
	}
	return cmp.Or(err, codec.Encode(d, bootstrapAttributes(), m))
}

// bootstrapWith makes secret a management token, unless it is one. After an error, inDoubt tells
// whether Nomad may have done so.
func bootstrapWith(ctx context.Context, c *client.Client, secret string) (accessorID string, inDoubt bool, err error) {
	if accessorID, err = managementAccessor(ctx, c, secret); accessorID != "" || err != nil {
		return accessorID, false, err
	}
	var made api.ACLToken
	landed := func(ctx context.Context) (_ bool, err error) {
		inDoubt = true
		made.AccessorID, err = managementAccessor(ctx, c, secret)
		return made.AccessorID != "", err
	}
	err = c.Put(ctx, "/v1/acl/bootstrap", api.BootstrapRequest{BootstrapSecret: secret}, &made,
		client.Token(""), client.Landed(landed))
	if client.Says(err, "already done") && !inDoubt {
		return "", false, errors.New("the cluster is already bootstrapped, and this resource's token is not one of its " +
			"management tokens: set bootstrapToken to one that is, import one, or remove the resource")
	}
	// Only a refusal by Nomad itself proves that nothing happened.
	refused := client.HasStatus(err, http.StatusBadRequest) || client.IsForbidden(err)
	return made.AccessorID, inDoubt || !refused, err
}

// managementAccessor returns "" unless secret is a management token.
func managementAccessor(ctx context.Context, c *client.Client, secret string) (string, error) {
	var self api.ACLToken
	err := c.Get(ctx, tokenEndpoint+"/self", &self, client.Token(secret))
	if client.IsForbidden(err) || client.IsNotFound(err) || client.Says(err, "token expired") {
		return "", nil
	}
	if err != nil || self.Type != managementType || self.SecretID != secret {
		return "", err
	}
	return self.AccessorID, nil
}

func readBootstrap(ctx context.Context, c *client.Client, d *schema.ResourceData) (err error) {
	if accessorID, importing := crud.ImportID(d); importing {
		return crud.ExplainImport(importBootstrap(ctx, c, d, accessorID), bootstrapImportForm)
	}
	m := codec.Decode[bootstrap](d)
	if m.AccessorID, err = managementAccessor(ctx, c, m.SecretID); err != nil {
		return err
	}
	if m.AccessorID == "" {
		host.From(ctx).Warn("Nomad does not know the bootstrap token. If the cluster is new, an update bootstraps it " +
			"with the same token; if the token was revoked, set bootstrapToken to another management token or remove the resource")
	}
	return codec.Encode(d, bootstrapAttributes(), m)
}

func importBootstrap(ctx context.Context, c *client.Client, d *schema.ResourceData, accessorID string) error {
	live, err := readToken(ctx, c, accessorID)
	if err != nil {
		return err
	}
	if live.Type != managementType {
		return errors.New("that is a client token")
	}
	d.SetId(bootstrapID)
	return codec.Encode(d, bootstrapAttributes(), bootstrap{AccessorID: live.AccessorID, SecretID: live.SecretID})
}
