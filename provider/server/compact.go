package server

import (
	"context"
	"maps"

	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"
)

// rawStateKey holds the bridge's notes for restoring Terraform's form of a state after its schema
// has changed shape. Ours never does, and without the notes the bridge goes by the schema.
const rawStateKey = "__pulumi_raw_state_delta"

// compact leaves out of a state what says nothing. The engine writes the whole stack at every step,
// so in a large one the size of each state decides how long an update takes.
type compact struct {
	rpc.ResourceProviderServer
	types resourceTypes
}

func (s compact) shrink(urn string) func(string, *structpb.Struct) {
	return func(_ string, state *structpb.Struct) {
		if !s.types.of(urn).Compact {
			return
		}
		// Programs read a missing output as they read a null one, and the engine encrypts a secret null.
		maps.DeleteFunc(state.GetFields(), func(name string, value *structpb.Value) bool {
			_, isNull := revealedValue(value).GetKind().(*structpb.Value_NullValue)
			return isNull || name == rawStateKey
		})
	}
}

func (s compact) Create(ctx context.Context, req *rpc.CreateRequest) (*rpc.CreateResponse, error) {
	resp, err := s.ResourceProviderServer.Create(ctx, req)
	if req.GetPreview() {
		return resp, err
	}
	return resp, editState(resp.GetId(), resp.GetProperties(), err, s.shrink(req.GetUrn()))
}

func (s compact) Read(ctx context.Context, req *rpc.ReadRequest) (*rpc.ReadResponse, error) {
	resp, err := s.ResourceProviderServer.Read(ctx, req)
	s.shrink(req.GetUrn())(resp.GetId(), resp.GetProperties())
	return resp, err
}

func (s compact) Update(ctx context.Context, req *rpc.UpdateRequest) (*rpc.UpdateResponse, error) {
	resp, err := s.ResourceProviderServer.Update(ctx, req)
	if req.GetPreview() {
		return resp, err
	}
	return resp, editState(req.GetId(), resp.GetProperties(), err, s.shrink(req.GetUrn()))
}
