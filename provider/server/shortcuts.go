package server

import (
	"context"

	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"
)

// settledKey marks a state that a create or update made from the stored inputs with success, and
// that the resource has called settled then and at every refresh since.
const settledKey = "__settled"

// shortcuts answers the diff of a settled resource with unchanged inputs by itself. The bridge's
// diff takes time in proportion to the schema, and the engine runs diffs one after another.
type shortcuts struct{ rpc.ResourceProviderServer }

// takeSettled removes the mark from state, since the bridge does not know it.
func takeSettled(state *structpb.Struct) bool {
	settled := state.GetFields()[settledKey].GetBoolValue()
	delete(state.GetFields(), settledKey)
	return settled
}

func markSettled(ctx context.Context, state *structpb.Struct) {
	if currentCall(ctx).settled && state.GetFields() != nil {
		state.Fields[settledKey] = structpb.NewBoolValue(true)
	}
}

func (s shortcuts) Diff(ctx context.Context, req *rpc.DiffRequest) (*rpc.DiffResponse, error) {
	if takeSettled(req.GetOlds()) && proto.Equal(req.GetNews(), req.GetOldInputs()) {
		return &rpc.DiffResponse{Changes: rpc.DiffResponse_DIFF_NONE, HasDetailedDiff: true}, nil
	}
	return s.ResourceProviderServer.Diff(ctx, req)
}

func (s shortcuts) Create(ctx context.Context, req *rpc.CreateRequest) (*rpc.CreateResponse, error) {
	resp, err := s.ResourceProviderServer.Create(ctx, req)
	markSettled(ctx, resp.GetProperties())
	return resp, err
}

func (s shortcuts) Read(ctx context.Context, req *rpc.ReadRequest) (*rpc.ReadResponse, error) {
	wasSettled := takeSettled(req.GetProperties())
	resp, err := s.ResourceProviderServer.Read(ctx, req)
	if wasSettled {
		markSettled(ctx, resp.GetProperties())
	}
	return resp, err
}

func (s shortcuts) Update(ctx context.Context, req *rpc.UpdateRequest) (*rpc.UpdateResponse, error) {
	takeSettled(req.GetOlds())
	resp, err := s.ResourceProviderServer.Update(ctx, req)
	markSettled(ctx, resp.GetProperties())
	return resp, err
}

func (s shortcuts) Delete(ctx context.Context, req *rpc.DeleteRequest) (*emptypb.Empty, error) {
	takeSettled(req.GetProperties())
	return s.ResourceProviderServer.Delete(ctx, req)
}
