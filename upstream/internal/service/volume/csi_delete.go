package volume

import (
	"context"
	"fmt"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
)

func (k csiKind) awaitUnused(ctx context.Context, c *client.Client, id string, known csiModel) (err error) {
	if k.makesStorage || known.Deregister {
		_, err = awaitCSIUnused(ctx, c, id, known.Namespace)
	}
	return err
}

func (k csiKind) delete(ctx context.Context, c *client.Client, id string, known csiModel) error {
	if !k.makesStorage && !known.Deregister {
		host.From(ctx).Info(fmt.Sprintf("the volume %q stays registered, as deregisterOnDestroy is off", id))
		return nil
	}
	return removeCSI(ctx, c, id, known, k.makesStorage)
}

func csiUsage(volume api.CSIVolume) usage {
	return usageOf(volume.Allocations, len(volume.ReadAllocs)+len(volume.WriteAllocs))
}

func awaitCSIUnused(ctx context.Context, c *client.Client, id, namespace string) (api.CSIVolume, error) {
	var live api.CSIVolume
	err := awaitRelease(ctx, func() (u usage, err error) {
		live, err = getCSI(ctx, c, id, namespace)
		return csiUsage(live), err
	})
	return live, err
}

// removeCSI deregisters a volume once it is free. Trying would not do in place of waiting, since
// a delete goes to the plugin, which need not mind that the volume is in use.
func removeCSI(ctx context.Context, c *client.Client, id string, known csiModel, withStorage bool) error {
	live, err := awaitCSIUnused(ctx, c, id, known.Namespace)
	if err != nil {
		return err
	}
	path := csiPath(id)
	if withStorage {
		twin, err := otherUserOfStorage(ctx, c, live)
		switch {
		case err != nil:
			return err
		case twin == "":
			path = csiPath(id, "delete")
		default:
			host.From(ctx).Info(fmt.Sprintf("the storage %q stays, as the volume %q uses it too", live.ExternalID, twin))
		}
	}
	return withPlugin(ctx, live.PluginID, func() error { return c.Delete(ctx, path, nil, client.Namespace(known.Namespace)) })
}

// otherUserOfStorage finds, above all, the successor of a volume whose ID has changed and whose
// name has not: the plugin has given it the same storage.
func otherUserOfStorage(ctx context.Context, c *client.Client, volume api.CSIVolume) (string, error) {
	// With the wildcard, Nomad's own filter by plugin finds nothing.
	all, err := listCSI(ctx, c, client.Namespace(api.AllNamespacesNamespace))
	for _, other := range all {
		if other.PluginID == volume.PluginID && other.ExternalID == volume.ExternalID &&
			(other.ID != volume.ID || other.Namespace != volume.Namespace) {
			return other.ID + "@" + other.Namespace, nil
		}
	}
	return "", err
}
