package server

import "github.com/pulumi/pulumi/sdk/v3/go/common/resource"

// Origin is what a stored resource says of its cluster, for the commands that read a stack's export. It is
// empty for a resource of pulumi-nomad, and for one whose private value is encrypted.
type Origin struct{ stored private }

// OriginOf reads a resource's outputs, in any format up to this plugin's.
func OriginOf(outputs resource.PropertyMap) (Origin, error) {
	stored, err := readPrivate(outputs, "")
	if err != nil {
		return Origin{}, err
	}
	return Origin{*stored}, nil
}

// Fingerprint returns the signing keys that the cluster had when they were stored.
func (o Origin) Fingerprint() []string { return o.stored.Fingerprint }

// WrittenThrough tells whether the provider that last wrote the resource had these settings.
func (o Origin) WrittenThrough(address, region string) bool {
	return o.stored.Address == addressDigest(address, region)
}
