// Package quota manages the quota specifications of Nomad Enterprise.
package quota

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

// Service returns the package's resource.
func Service() crud.Service {
	return crud.Service{Resources: map[string]crud.Definition{"nomad_quota_specification": resource()}}
}

const endpoint = "/v1/quota"

func resource() crud.Definition {
	return crud.Resource[model]{
		Traits: host.Traits{Federated: true},

		Kind: "quota specification",
		Description: "A quota specification, which limits the resources of the namespaces that name it in their " +
			"`quota`. Needs Nomad Enterprise.",
		Schema:     attributes(),
		Identity:   []string{"name"},
		Path:       crud.At(endpoint),
		Existing:   crud.Named(func(m model) string { return m.Name }),
		ImportForm: "the quota specification's name",
		List:       crud.ListNames("/v1/quotas"),
		Read:       read,
		Create: func(ctx context.Context, c *client.Client, want model) (string, error) {
			if err := checkVersion(ctx, c, want); err != nil {
				return "", err
			}
			return crud.Created(want.Name, c.Put(ctx, endpoint, want.toAPI(), nil))
		},
		Update: update,
		Ready:  checkKept,
		Delete: crud.DeleteAt[model](endpoint),
	}.Build()
}

func read(ctx context.Context, c *client.Client, name string, known model) (model, error) {
	var spec api.QuotaSpec
	err := c.Get(ctx, client.Path(endpoint, name), &spec)
	return fromAPI(spec, known), err
}

func update(ctx context.Context, c *client.Client, name string, prior, want model) error {
	if err := checkVersion(ctx, c, want); err != nil {
		return err
	}
	var live json.RawMessage
	if err := c.Get(ctx, client.Path(endpoint, name), &live); err != nil {
		return err
	}
	merged, err := client.Merge(live, prior.toAPI(), want.toAPI(), "Region", "NodePool", "Name")
	if err != nil {
		return err
	}
	return c.Put(ctx, endpoint, merged, nil)
}

func checkVersion(ctx context.Context, c *client.Client, want model) error {
	if slices.ContainsFunc(want.Limits, func(l limit) bool { return orZero(l.Resources).Storage != nil }) {
		return c.Require(ctx, "1.10.0", "a limit on storage")
	}
	return nil
}

// checkKept fails when the server has dropped limits that it does not know, as they would go
// unenforced.
func checkKept(ctx context.Context, c *client.Client, name string, want model) error {
	live, err := read(ctx, c, name, want)
	if err != nil {
		// The read that follows every write waits for the object, and reports this.
		return nil
	}
	for _, l := range want.Limits {
		asked, kept := orZero(l.Resources), live.region(l.Region)
		switch {
		case len(asked.Pools) > 0 && len(kept.Pools) == 0:
			return dropped(ctx, c, "nodePools")
		case len(asked.Devices) > 0 && len(kept.Devices) == 0:
			return dropped(ctx, c, "devices")
		case asked.Storage != nil && kept.Storage == nil:
			return dropped(ctx, c, "storage")
		}
	}
	return nil
}

func dropped(ctx context.Context, c *client.Client, limits string) error {
	server := "this Nomad"
	if running, _ := c.Version(ctx); running != nil {
		server = "Nomad " + running.String()
	}
	return fmt.Errorf("%s does not know limits on %s, and has dropped them: upgrade it, or remove them", server, limits)
}
