package provider

import (
	"context"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/puluminomad/pulumi-nomad/upstream"
)

// keepVolumeNames makes the automatic name of a CSI volume the one that it already has in Nomad.
// Nomad cannot change it, so with a new random name neither --replace nor a renamed resource could
// take the volume over.
func keepVolumeNames(mapping tfbridge.ProviderInfo, cluster upstream.Cluster) {
	for _, name := range []string{"nomad_csi_volume", "nomad_csi_volume_registration", "nomad_external_volume", "nomad_volume"} {
		automatic := mapping.Resources[name].Fields["name"].Default
		random := automatic.ComputeDefault
		automatic.ComputeDefault = func(ctx context.Context, options tfbridge.ComputeDefaultOptions) (any, error) {
			id, namespace := knownText(options.Properties["volumeId"]), knownText(options.Properties["namespace"])
			if id != "" && !options.PriorValue.IsString() {
				if existing := cluster.VolumeName(ctx, id, namespace); existing != "" {
					return existing, nil
				}
			}
			return random(ctx, options)
		}
	}
}

func knownText(value resource.PropertyValue) string {
	text, _ := value.V.(string)
	return text
}
