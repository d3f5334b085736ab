package client

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/nomad/api"
)

// Regions returns the names of the cluster's regions, which needs no token.
func (c *Client) Regions(ctx context.Context) ([]string, error) {
	return c.memory.regions.Get(func() (all []string, err error) {
		err = c.Get(ctx, "/v1/regions", &all, Token(""))
		return all, err
	})
}

// Version returns the agent's version, or nil when the token lacks agent:read to see it.
func (c *Client) Version(ctx context.Context) (*version.Version, error) {
	return c.memory.version.Get(func() (*version.Version, error) {
		var self struct {
			Config struct{ Version struct{ Version string } }
			Member api.AgentMember
		}
		err := c.Get(ctx, "/v1/agent/self", &self, MayBeDenied())
		if HasStatus(err, http.StatusForbidden) {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		running, err := version.NewVersion(cmp.Or(self.Member.Tags["build"], self.Config.Version.Version))
		if err != nil {
			return nil, nil
		}
		return running.Core(), nil
	})
}

// Require fails when the cluster is known to be older than the version that brought a feature.
func (c *Client) Require(ctx context.Context, since, feature string) error {
	running, err := c.Version(ctx)
	if err != nil {
		return err
	}
	if running != nil && running.LessThan(version.Must(version.NewVersion(since))) {
		return fmt.Errorf("%s needs Nomad %s or newer, and this cluster runs %s", feature, since, running)
	}
	return nil
}

// TooOld is the error for a feature that the cluster has shown that it lacks. since is the first
// version that may have it.
func (c *Client) TooOld(ctx context.Context, since, feature string) error {
	running, _ := c.Version(ctx)
	if running == nil {
		return fmt.Errorf("%s needs Nomad %s or newer, and this cluster does not know it", feature, since)
	}
	return cmp.Or(c.Require(ctx, since, feature),
		fmt.Errorf("%s needs a newer Nomad than %s, which this cluster runs", feature, running))
}
