// Package facts reads from a cluster what the checks of a job ask about. It reads each fact once for a command,
// and only when a rule asks. A read that fails leaves its fact unknown, and fails no preview.
package facts

import (
	"context"
	"slices"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
)

// Cluster is a checks.Cluster for the checks of one job.
type Cluster struct {
	ctx    context.Context
	client *client.Client
	region string
}

// Of returns the facts of a region. Empty means the provider's.
func Of(ctx context.Context, c *client.Client, region string) Cluster { return Cluster{ctx, c, region} }

// fact names what is remembered.
type fact struct{ region, kind, name string }

// remember returns what read gave the first time, which is the zero value if it failed.
func remember[T any](c Cluster, kind, name string, read func() (T, error)) T {
	found, _ := c.client.Memory().CheckFacts.At(fact{c.region, kind, name}).Get(func() (any, error) {
		value, err := read()
		if err != nil {
			var unknown T
			return unknown, nil
		}
		return value, nil
	})
	return found.(T)
}

func (c Cluster) get(path string, out any, options ...client.Option) error {
	return c.client.Get(c.ctx, path, out, slices.Concat(options, c.options())...)
}

func (c Cluster) options() []client.Option {
	return []client.Option{client.Region(c.region), client.MayBeDenied()}
}
