package namespace

import (
	"context"
	"fmt"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/reserved"
)

// defaultDescription is the one that Nomad gives the default namespace.
const defaultDescription = "Default shared namespace"

// remove takes the quota off a namespace only when Nomad asks for that, and puts it back when the
// namespace stays all the same.
func remove(ctx context.Context, c *client.Client, name string, _ model) error {
	path := client.Path(endpoint, name)
	err := c.Delete(ctx, path, nil)
	// The provider's records of objects that keep no namespace alive must not keep it alive either.
	if client.Says(err, "variables associated") && !client.Says(err, "non-terminal") && !client.Says(err, "volumes associated") {
		if swept, sweepErr := reserved.Sweep(ctx, c, name); sweepErr != nil {
			return fmt.Errorf("%w; %w", err, sweepErr)
		} else if swept {
			err = c.Delete(ctx, path, nil)
		}
	}
	if client.Says(err, "quota") {
		err = withoutQuota(ctx, c, name, func() error { return c.Delete(ctx, path, nil) })
	}
	if client.Says(err, "non-terminal") || client.Says(err, "associated with it") {
		return fmt.Errorf("%w; remove those first, or make them depend on the namespace", err)
	}
	return err
}

func withoutQuota(ctx context.Context, c *client.Client, name string, remove func() error) error {
	path := client.Path(endpoint, name)
	var live api.Namespace
	if err := c.Get(ctx, path, &live); err != nil {
		return err
	}
	limited, unlimited := api.Namespace{Name: name, Quota: live.Quota}, api.Namespace{Name: name}
	if err := c.Patch(ctx, path, endpoint, limited, unlimited); err != nil {
		return fmt.Errorf("cannot take off its quota, as Nomad demands: %w", err)
	}
	err := remove()
	if err == nil {
		return nil
	}
	ctx, cancel := crud.Aftermath(ctx)
	defer cancel()
	if restoreErr := c.Patch(ctx, path, endpoint, unlimited, limited); restoreErr != nil && !client.IsNotFound(restoreErr) {
		return fmt.Errorf("%w; its quota %q was taken off and could not be put back: %s", err, live.Quota, restoreErr)
	}
	return err
}

// reset undoes what the resource has set in the default namespace. The lists of node pools and of
// Vault and Consul clusters stay: the state holds them whoever set them, and they restrict access.
func reset(ctx context.Context, c *client.Client, name string, known model) error {
	if known.NodePools.restricts() || known.Vault.restricts() || known.Consul.restricts() {
		host.From(ctx).Warn("the namespace keeps its nodePoolConfig, vaultConfig and consulConfig: " +
			"change them with `nomad namespace apply`")
	}
	return update(ctx, c, name, known, model{Name: name, Description: defaultDescription})
}

func (a *access) restricts() bool {
	return a != nil && (len(a.Allowed)+len(a.Denied) > 0 || a.Default != "" && a.Default != "default")
}
