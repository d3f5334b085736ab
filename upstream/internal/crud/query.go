package crud

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/codec"
)

// Query describes a data source, whose arguments and results are the fields of the model M.
type Query[M any] struct {
	// Kind names what is read in messages, such as "regions".
	Kind        string
	Description string
	Deprecation string
	Schema      attr.Schema
	// ID names the one object that the arguments ask for; it is applied to the result too. When nil,
	// as for lists, the ID is a digest of the arguments.
	ID func(M) string
	// Read returns the arguments with the results filled in.
	Read func(ctx context.Context, c *client.Client, args M) (M, error)
}

// Build returns the Terraform data source.
func (q Query[M]) Build() *schema.Resource {
	mustCover[M](q.Schema)
	return &schema.Resource{
		Description:        q.Description,
		DeprecationMessage: q.Deprecation,
		Schema:             q.Schema,
		ReadContext:        q.read,
	}
}

func (q Query[M]) read(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	args := codec.Decode[M](d)
	id, err := q.digest(args)
	if err != nil {
		return diag.FromErr(err)
	}
	result, err := q.Read(ctx, client.From(meta), args)
	var name string
	if q.ID != nil {
		name, id = q.ID(args), q.ID(result)
	}
	if err == nil {
		SetID(d, id)
		err = q.store(ctx, d, result)
	}
	return Failure("read", q.Kind, name, err)
}

func (q Query[M]) store(ctx context.Context, d *schema.ResourceData, result M) error {
	if lists := host.ListsFrom(ctx); lists != nil {
		return codec.EncodeApart(d, q.Schema, result, lists)
	}
	return codec.Encode(d, q.Schema, result)
}

func (q Query[M]) digest(args M) (string, error) {
	encoded, err := json.Marshal([]any{q.Kind, codec.Values(q.Schema, args)})
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:8]), err
}
