package crud

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/codec"
	"github.com/puluminomad/pulumi-nomad/upstream/verbatim"
)

// importMark hands an import ID from the importer to Read, because the bridge swallows an importer's
// errors. No stored ID can start with it.
const importMark = "\timport\t"

// NamespacedForm is the import form of objects that live in a namespace.
const NamespacedForm = "<id>@<namespace>, or a bare <id> for the default namespace"

// ErrBadID stands for an import ID of the wrong form.
var ErrBadID = errors.New("the ID is not valid")

// Importer sets the schema's defaults, so that an imported resource behaves like a created one, and
// leaves the rest to Read, which must ask ImportID.
func Importer(attributes attr.Schema) *schema.ResourceImporter {
	return &schema.ResourceImporter{
		StateContext: func(_ context.Context, d *schema.ResourceData, _ any) ([]*schema.ResourceData, error) {
			d.SetId(importMark + d.Id())
			for name, s := range attributes {
				if s.Default == nil {
					continue
				}
				if err := d.Set(name, s.Default); err != nil {
					return nil, err
				}
			}
			return []*schema.ResourceData{d}, nil
		},
	}
}

// ImportID returns the ID that is being imported and true, or the stored ID and false.
func ImportID(d *schema.ResourceData) (string, bool) { return strings.CutPrefix(ID(d), importMark) }

// ID returns the stored ID of a *schema.ResourceData or a *schema.ResourceDiff, byte for byte.
func ID(d interface{ Id() string }) string { return verbatim.Restore(d.Id()) }

// SetID stores an ID byte for byte.
func SetID(d *schema.ResourceData, id string) { d.SetId(verbatim.Escape(id)) }

// SplitID splits an ID of the NamespacedForm at its last @.
func SplitID(importID string) (id, namespace string, err error) {
	id, namespace = importID, api.DefaultNamespace
	if at := strings.LastIndex(importID, "@"); at >= 0 {
		id, namespace = importID[:at], importID[at+1:]
	}
	if id == "" || namespace == "" {
		return "", "", ErrBadID
	}
	return id, namespace, nil
}

// ExplainImport adds the right form of the ID to an error that a wrong one could have caused.
func ExplainImport(err error, form string) error {
	if err == nil || client.IsUnreachable(err) || client.IsForbidden(err) {
		return err
	}
	return fmt.Errorf("%w. The import ID is %s", err, form)
}

func (r Resource[M]) importObject(ctx context.Context, c *client.Client, d *schema.ResourceData, importID string) error {
	id, known := importID, codec.Decode[M](d)
	if r.Import != nil {
		var err error
		if id, err = r.Import(ctx, c, importID, &known); err != nil {
			return ExplainImport(err, r.ImportForm)
		}
	}
	var trace client.Trace
	live, err := r.readTraced(ctx, c, id, known, &trace)
	if err != nil {
		return ExplainImport(err, r.ImportForm)
	}
	SetID(d, id)
	if err := codec.Encode(d, r.Schema, live); err != nil {
		return err
	}
	return r.object(c, id, d).Import(ctx, trace.CreateIndex)
}
