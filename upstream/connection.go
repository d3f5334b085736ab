package upstream

import (
	"context"
	"errors"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/jobspec"
)

// Connection is the provider's way to a cluster, for the plugin's own commands.
type Connection struct{ client *client.Client }

// Connect sets up a provider that has no settings but retryTimeout, and so goes by Nomad's environment
// variables. It dials nothing.
func Connect(ctx context.Context, retryTimeout time.Duration) (Connection, error) {
	provider := Provider()
	settings := terraform.NewResourceConfigRaw(map[string]any{"retry_timeout": retryTimeout.String()})
	if failures := provider.Configure(ctx, settings); failures.HasError() {
		return Connection{}, errors.New(failures[0].Summary)
	}
	return Connection{client.From(provider.Meta())}, nil
}

// Parser parses HCL on the cluster.
func (c Connection) Parser() jobspec.ParseFunc { return jobspec.ParseOn(c.client) }
