package upstream

import (
	"context"
	"errors"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/jobspec"
)

// Connection is the provider's way to a cluster, for what is no step of a resource: commands and lists.
type Connection struct{ client *client.Client }

// Connect sets up a provider that has no settings but retryTimeout, and so goes by Nomad's environment
// variables. It dials nothing.
func Connect(ctx context.Context, retryTimeout time.Duration) (Connection, error) {
	provider := Provider()
	settings := terraform.NewResourceConfigRaw(map[string]any{"retry_timeout": retryTimeout.String()})
	if failures := provider.Configure(ctx, settings); failures.HasError() {
		return Connection{}, errors.New(failures[0].Summary)
	}
	return ConnectionOf(provider), nil
}

// ConnectionOf returns the connection of a configured provider.
func ConnectionOf(provider *schema.Provider) Connection {
	return Connection{client.From(provider.Meta())}
}

// Address returns the cluster's address without credentials.
func (c Connection) Address() string { return c.client.Address() }

// Parser parses HCL on the cluster.
func (c Connection) Parser() jobspec.ParseFunc { return jobspec.ParseOn(c.client) }
