package server

import (
	"context"

	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"
)

// settledKey marks a state that a create or update made from the stored inputs with success, and
// that the resource has called settled then and at every refresh since. It holds the revision.
const settledKey = "__settled"

// shortcuts answers by itself the diff of a settled resource whose inputs are unchanged, and the read
// of one whose object is. The bridge takes time in proportion to the schema for each.
type shortcuts struct {
	rpc.ResourceProviderServer
	cluster Cluster
}

// takeSettled removes the mark from state, since the bridge does not know it.
func takeSettled(state *structpb.Struct) (revision string, settled bool) {
	mark, settled := state.GetFields()[settledKey]
	delete(state.GetFields(), settledKey)
	return mark.GetStringValue(), settled
}

func markSettled(ctx context.Context, state *structpb.Struct) {
	if revision := currentCall(ctx).settled; revision != nil && state.GetFields() != nil {
		state.Fields[settledKey] = structpb.NewStringValue(*revision)
	}
}

func (s shortcuts) Diff(ctx context.Context, req *rpc.DiffRequest) (*rpc.DiffResponse, error) {
	if _, settled := takeSettled(req.GetOlds()); settled && proto.Equal(req.GetNews(), req.GetOldInputs()) {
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
	stored, wasSettled := takeSettled(req.GetProperties())
	if stored != "" {
		var live string
		live, ctx = s.cluster.Revision(ctx, newHolding(req.GetUrn(), req.GetId(), req.GetProperties()).object)
		if live == stored {
			req.Properties.Fields[settledKey] = structpb.NewStringValue(stored)
			return &rpc.ReadResponse{Id: req.GetId(), Properties: req.GetProperties(), Inputs: req.GetInputs()}, nil
		}
	}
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
