package nomadjob

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
)

// ReachesGlobal tells whether a job that is sent to the region "global" arrives there. In a register,
// and only there, Nomad reads that name as the region of the agent that is called.
func ReachesGlobal(ctx context.Context, c *client.Client) (bool, error) {
	return c.Memory().AgentInGlobal.Get(func() (bool, error) {
		var regions []string
		if err := c.Get(ctx, "/v1/regions", &regions); err != nil || !slices.Contains(regions, api.GlobalRegion) {
			return false, err
		}
		if len(regions) == 1 {
			return true, nil
		}
		return sameLeader(ctx, c, client.AgentRegion(), client.Region(api.GlobalRegion))
	})
}

// IsDefaultRegion tells whether a region is the one that the provider's requests go to by default.
func IsDefaultRegion(ctx context.Context, c *client.Client, region string) (bool, error) {
	return sameLeader(ctx, c, client.Region(""), client.Region(region))
}

// RegionName returns the region that the job goes to, also where nothing names one, or "" if the cluster does not tell.
func (j Job) RegionName(ctx context.Context) string {
	if named := cmp.Or(j.Region, j.Client.Settings().Region); named != "" {
		return named
	}
	name, _ := j.Client.Memory().AgentRegion.Get(func() (string, error) {
		regions, _ := j.Client.Regions(ctx)
		if len(regions) == 1 {
			return regions[0], nil
		}
		for _, region := range regions {
			// Another region may be down.
			if isOwn, err := IsDefaultRegion(ctx, j.Client, region); isOwn && err == nil {
				return region, nil
			}
		}
		return "", nil
	})
	return name
}

// sameLeader compares two regions by their leaders, because asking an agent for its region needs agent:read.
func sameLeader(ctx context.Context, c *client.Client, a, b client.Option) (bool, error) {
	var first, second string
	if err := c.Get(ctx, "/v1/status/leader", &first, a); err != nil {
		return false, err
	}
	err := c.Get(ctx, "/v1/status/leader", &second, b)
	return first == second, err
}

// checkRegion refuses to register a job in one region that would then be read and stopped in another.
func (j Job) checkRegion(ctx context.Context) error {
	if cmp.Or(j.Region, j.Client.Settings().Region) != api.GlobalRegion {
		return nil
	}
	reached, err := ReachesGlobal(ctx, j.Client)
	if err == nil && !reached {
		return fmt.Errorf("the job is for the region %q, but the agent at %s is in another, where Nomad would register it; "+
			"use the address of an agent in that region, or name another region", api.GlobalRegion, j.Client.Address())
	}
	return err
}
