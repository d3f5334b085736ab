package volume

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

// list is the same for every kind, since Nomad does not record whether it made a CSI volume.
func (csiKind) list(ctx context.Context, c *client.Client, namespace string) ([]crud.Listed, error) {
	all, err := listCSI(ctx, c, client.Namespace(namespace))
	return crud.Describe(all, func(v api.CSIVolumeListStub) crud.Listed { return crud.InNamespace(v.ID, v.Namespace) }), err
}

func (k hostKind) list(ctx context.Context, c *client.Client, namespace string) ([]crud.Listed, error) {
	all, err := client.List[api.HostVolumeStub](ctx, c, "/v1/volumes", client.Param("type", typeHost), client.Namespace(namespace))
	// An older Nomad answers with an empty body.
	if client.HasStatus(err, http.StatusOK) {
		return nil, fmt.Errorf("%w: a dynamic host volume needs Nomad %s or newer", crud.ErrUnsupported, hostVolumesSince)
	}
	all = slices.DeleteFunc(all, func(v api.HostVolumeStub) bool { return k.makesStorage != (v.PluginID != "") })
	return crud.Describe(all, func(v api.HostVolumeStub) crud.Listed {
		listed := crud.InNamespace(v.ID, v.Namespace)
		listed.Name = v.Name
		return listed
	}), err
}
