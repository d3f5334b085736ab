package upstream

import (
	"context"
	"slices"
)

// Identity is what tells a connection's cluster and region from others.
type Identity struct {
	// Address and RegionSetting are as the connection was given them.
	Address, RegionSetting string
	// Region is where requests go. It is empty if that cannot be learnt.
	Region string
	// Keys has the fingerprint of each of the cluster's regions, which is empty if the region does not answer.
	Keys map[string][]string
}

// Identity needs no token.
func (c Connection) Identity(ctx context.Context) (Identity, error) {
	setting := c.client.Settings().Region
	identity := Identity{Address: c.Address(), RegionSetting: setting, Region: setting, Keys: map[string][]string{}}
	regions, err := c.client.Regions(ctx)
	if err != nil {
		return identity, err
	}
	fingerprint := func(region string) []string {
		ctx, cancel := context.WithTimeout(ctx, fingerprintTimeout)
		defer cancel()
		return signingKeys(ctx, c.client, region)
	}
	own := fingerprint(setting)
	for _, region := range regions {
		identity.Keys[region] = fingerprint(region)
		// Asking the agent for its region would take a token.
		isOwn := len(regions) == 1 || len(own) > 0 && slices.Contains(identity.Keys[region], own[0])
		if setting == "" && isOwn {
			identity.Region = region
		}
	}
	return identity, nil
}
