package csiplugin

import (
	"context"
	"os"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// defaultCapacity is the size of a volume that asks for none.
const defaultCapacity = 1 << 20

type controller struct {
	csi.UnimplementedControllerServer
	store Store
}

func (controller) ControllerGetCapabilities(
	context.Context, *csi.ControllerGetCapabilitiesRequest,
) (*csi.ControllerGetCapabilitiesResponse, error) {
	var resp csi.ControllerGetCapabilitiesResponse
	for _, call := range []csi.ControllerServiceCapability_RPC_Type{
		csi.ControllerServiceCapability_RPC_CREATE_DELETE_VOLUME,
		csi.ControllerServiceCapability_RPC_EXPAND_VOLUME,
		csi.ControllerServiceCapability_RPC_CLONE_VOLUME,
	} {
		resp.Capabilities = append(resp.Capabilities, &csi.ControllerServiceCapability{
			Type: &csi.ControllerServiceCapability_Rpc{Rpc: &csi.ControllerServiceCapability_RPC{Type: call}},
		})
	}
	return &resp, nil
}

// CreateVolume returns the same volume for the same name, as the specification demands.
func (c controller) CreateVolume(_ context.Context, req *csi.CreateVolumeRequest) (*csi.CreateVolumeResponse, error) {
	id := ExternalID(req.GetName())
	if err := os.MkdirAll(c.store.Folder(id), 0o700); err != nil {
		return nil, err
	}
	return &csi.CreateVolumeResponse{Volume: &csi.Volume{
		VolumeId:           id,
		CapacityBytes:      max(req.GetCapacityRange().GetRequiredBytes(), defaultCapacity),
		VolumeContext:      map[string]string{"folder": id},
		ContentSource:      req.GetVolumeContentSource(),
		AccessibleTopology: req.GetAccessibilityRequirements().GetRequisite(),
	}}, c.store.record(id, req)
}

// DeleteVolume does not ask whether the volume is in use, like many real plugins.
func (c controller) DeleteVolume(_ context.Context, req *csi.DeleteVolumeRequest) (*csi.DeleteVolumeResponse, error) {
	var made csi.CreateVolumeRequest
	if c.store.Last(req.GetVolumeId(), &made) == nil && len(made.GetSecrets()) > 0 && len(req.GetSecrets()) == 0 {
		return nil, status.Error(codes.Unauthenticated, "the volume was made with secrets")
	}
	return &csi.DeleteVolumeResponse{}, os.RemoveAll(c.store.Folder(req.GetVolumeId()))
}

func (c controller) ValidateVolumeCapabilities(
	_ context.Context, req *csi.ValidateVolumeCapabilitiesRequest,
) (*csi.ValidateVolumeCapabilitiesResponse, error) {
	return &csi.ValidateVolumeCapabilitiesResponse{}, c.store.record(req.GetVolumeId(), req)
}

func (c controller) ControllerExpandVolume(
	_ context.Context, req *csi.ControllerExpandVolumeRequest,
) (*csi.ControllerExpandVolumeResponse, error) {
	return &csi.ControllerExpandVolumeResponse{CapacityBytes: req.GetCapacityRange().GetRequiredBytes()},
		c.store.record(req.GetVolumeId(), req)
}
