package scheduler

import (
	"context"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

// list returns the one configuration of the provider's region.
func list(ctx context.Context, c *client.Client, _ string) ([]crud.Listed, error) {
	live, err := read(ctx, c)
	if err != nil {
		return nil, err
	}
	id, err := regionID(ctx, c)
	return []crud.Listed{{ID: id, Name: strings.TrimPrefix(id, idPrefix), BuiltIn: live.isDefault()}}, err
}

func (m model) isDefault() bool {
	for key, on := range m.Preemption {
		if on != (key == "system_scheduler_enabled") {
			return false
		}
	}
	return m.Algorithm == string(api.SchedulerAlgorithmBinpack) && !m.Oversubscription
}
