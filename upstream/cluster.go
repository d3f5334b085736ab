package upstream

import (
	"cmp"
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/volume"
)

const (
	fingerprintTimeout = 5 * time.Second
	keyPrefixLength    = 8
)

// Cluster tells which cluster a configured provider talks to. Its address alone does not: one
// cluster can have many.
type Cluster struct{ Provider *schema.Provider }

// Endpoint returns the provider's address and region.
func (c Cluster) Endpoint() (address, region string) {
	nomad := client.From(c.Provider.Meta())
	return nomad.Address(), nomad.Settings().Region
}

// VolumeName returns the name of a CSI volume, or "" when there is none or it cannot be read.
func (c Cluster) VolumeName(ctx context.Context, id, namespace string) string {
	if c.Provider.Meta() == nil {
		return ""
	}
	return volume.CSIName(ctx, client.From(c.Provider.Meta()), id, namespace)
}

// Meta returns what the configured provider passes to its resources.
func (c Cluster) Meta() any { return c.Provider.Meta() }

// HasRegions tells whether the cluster may have more than one region.
func (c Cluster) HasRegions(ctx context.Context) bool {
	regions, _ := client.From(c.Provider.Meta()).Regions(ctx)
	return len(regions) != 1
}

// Fingerprint returns the IDs of the public signing keys of a region, or of every region when
// federated is true. They are unique to the region and need no token. It returns what it can get.
func (c Cluster) Fingerprint(ctx context.Context, region string, federated bool) []string {
	nomad := client.From(c.Provider.Meta())
	ctx, cancel := context.WithTimeout(client.WithRetryLimit(ctx, time.Second), fingerprintTimeout)
	defer cancel()
	regions := []string{cmp.Or(region, nomad.Settings().Region)}
	if federated {
		regions, _ = nomad.Regions(ctx)
	}
	var keys []string
	for _, name := range regions {
		// An empty answer is kept too, so that a silent region is waited for once.
		ids, _ := nomad.Memory().SigningKeys.At(name).Get(func() ([]string, error) { return signingKeys(ctx, nomad, name), nil })
		keys = append(keys, ids...)
	}
	return keys
}

func signingKeys(ctx context.Context, nomad *client.Client, region string) []string {
	var set struct{ Keys []struct{ Kid string } }
	if nomad.Get(ctx, "/.well-known/jwks.json", &set, client.Region(region), client.Token("")) != nil {
		return nil
	}
	var ids []string
	for _, key := range set.Keys {
		ids = append(ids, key.Kid[:min(len(key.Kid), keyPrefixLength)])
	}
	return ids
}
