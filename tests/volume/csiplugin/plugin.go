// Package csiplugin is a CSI plugin for the tests. A volume is a folder, and each call about it is
// recorded there, so that a test can see what Nomad passed on. It mounts nothing, since raw_exec
// tasks cannot use mounts.
package csiplugin

import (
	"context"
	"net"
	"strings"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc"
)

// What the plugin reports about itself.
const (
	Provider = "folders.test"
	Version  = "1.2.3"
)

// Unmountable is the name of a volume whose mount never ends.
const Unmountable = "unmountable"

// Serve answers on a unix:// endpoint until the process ends.
func Serve(endpoint string, store Store) error {
	listener, err := net.Listen("unix", strings.TrimPrefix(endpoint, "unix://"))
	if err != nil {
		return err
	}
	server := grpc.NewServer()
	csi.RegisterIdentityServer(server, identity{})
	csi.RegisterControllerServer(server, controller{store: store})
	csi.RegisterNodeServer(server, node{store: store})
	return server.Serve(listener)
}

type identity struct {
	csi.UnimplementedIdentityServer
}

func (identity) GetPluginInfo(context.Context, *csi.GetPluginInfoRequest) (*csi.GetPluginInfoResponse, error) {
	return &csi.GetPluginInfoResponse{Name: Provider, VendorVersion: Version}, nil
}

func (identity) Probe(context.Context, *csi.ProbeRequest) (*csi.ProbeResponse, error) {
	return &csi.ProbeResponse{}, nil
}

func (identity) GetPluginCapabilities(
	context.Context, *csi.GetPluginCapabilitiesRequest,
) (*csi.GetPluginCapabilitiesResponse, error) {
	var resp csi.GetPluginCapabilitiesResponse
	for _, service := range []csi.PluginCapability_Service_Type{
		csi.PluginCapability_Service_CONTROLLER_SERVICE,
		csi.PluginCapability_Service_VOLUME_ACCESSIBILITY_CONSTRAINTS,
	} {
		resp.Capabilities = append(resp.Capabilities, &csi.PluginCapability{
			Type: &csi.PluginCapability_Service_{Service: &csi.PluginCapability_Service{Type: service}},
		})
	}
	return &resp, nil
}

type node struct {
	csi.UnimplementedNodeServer
	store Store
}

func (node) NodeGetCapabilities(context.Context, *csi.NodeGetCapabilitiesRequest) (*csi.NodeGetCapabilitiesResponse, error) {
	return &csi.NodeGetCapabilitiesResponse{}, nil
}

func (node) NodeGetInfo(context.Context, *csi.NodeGetInfoRequest) (*csi.NodeGetInfoResponse, error) {
	return &csi.NodeGetInfoResponse{
		NodeId: "only", AccessibleTopology: &csi.Topology{Segments: map[string]string{"rack": "r1"}},
	}, nil
}

func (n node) NodePublishVolume(ctx context.Context, req *csi.NodePublishVolumeRequest) (*csi.NodePublishVolumeResponse, error) {
	if req.GetVolumeId() == ExternalID(Unmountable) {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	return &csi.NodePublishVolumeResponse{}, n.store.record(req.GetVolumeId(), req)
}

func (node) NodeUnpublishVolume(context.Context, *csi.NodeUnpublishVolumeRequest) (*csi.NodeUnpublishVolumeResponse, error) {
	return &csi.NodeUnpublishVolumeResponse{}, nil
}
