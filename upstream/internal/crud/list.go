package crud

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
)

// Listed is an object that a cluster has.
type Listed struct {
	// ID is the import ID.
	ID string
	// Name is what people know the object by. It need not be unique.
	Name string
	// Namespace is empty for an object that lives in none.
	Namespace string
	// BuiltIn is for an object that every cluster has, just as it is.
	BuiltIn bool
	// Unfit says why no resource should manage the object, as in "it is a lock".
	Unfit string

	// Finished is for a batch job that has ended, and that Nomad will collect.
	Finished bool
	// CreateIndex and SubmitTime are set for a job.
	CreateIndex uint64
	SubmitTime  int64
}

// Lister returns the objects of one kind that the token may see. The namespace is a name or "*",
// and means nothing to a kind that lives in none.
type Lister func(ctx context.Context, c *client.Client, namespace string) ([]Listed, error)

// ErrUnsupported is for a kind of object that this version of Nomad does not have.
var ErrUnsupported = errors.New("this cluster has no such objects")

// IsUnsupported tells whether a list failed because the cluster's version, edition or settings lack the kind.
func IsUnsupported(err error) bool {
	return errors.Is(err, ErrUnsupported) || client.HasStatus(err, http.StatusNotImplemented) ||
		client.Says(err, "unlicensed") || client.Says(err, "ACL support disabled")
}

// ListAt is the Lister of an endpoint whose entries are of the type T.
func ListAt[T any](endpoint string, describe func(T) Listed) Lister {
	return func(ctx context.Context, c *client.Client, namespace string) ([]Listed, error) {
		entries, err := client.List[T](ctx, c, endpoint, client.Param("namespace", namespace))
		return Describe(entries, describe), err
	}
}

// ListNames is the Lister of objects whose import ID is their name.
func ListNames(endpoint string, builtIn ...string) Lister {
	return ListAt(endpoint, func(entry struct{ Name string }) Listed {
		return Listed{ID: entry.Name, Name: entry.Name, BuiltIn: slices.Contains(builtIn, entry.Name)}
	})
}

// Describe turns the entries of a list into what a Lister returns.
func Describe[T any](entries []T, describe func(T) Listed) []Listed {
	listed := make([]Listed, len(entries))
	for i, entry := range entries {
		listed[i] = describe(entry)
	}
	return listed
}

// InNamespace describes an object whose import ID has the NamespacedForm.
func InNamespace(id, namespace string) Listed {
	return Listed{ID: id + "@" + namespace, Name: id, Namespace: namespace}
}

// Import returns the state that importing an ID gives, with an error that still tells its cause. It is for
// the definitions that Resource builds.
func (d Definition) Import(ctx context.Context, c *client.Client, importID string) (*schema.ResourceData, error) {
	data := d.Data(nil)
	SetID(data, importID)
	if _, err := d.Importer.StateContext(ctx, data, c); err != nil {
		return nil, err
	}
	return data, d.refresh(ctx, c, data)
}
