package provider

import (
	"context"
	"slices"

	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"
)

const (
	detachInput = "detach"
	// defaultsKey lists the inputs that the bridge has filled in.
	defaultsKey = "__defaults"
)

// unsetDetach leaves detach out of the inputs of a job whose program does not set it. The bridge would
// fill in the schema's default, and the job could then not tell that the provider's setting applies.
type unsetDetach struct{ rpc.ResourceProviderServer }

func withUnsetDetach(next rpc.ResourceProviderServer, _ *provider.HostClient) rpc.ResourceProviderServer {
	return unsetDetach{next}
}

func (s unsetDetach) Check(ctx context.Context, req *rpc.CheckRequest) (*rpc.CheckResponse, error) {
	resp, err := s.ResourceProviderServer.Check(ctx, req)
	inputs := resp.GetInputs().GetFields()
	defaults := inputs[defaultsKey].GetListValue()
	isDetach := func(name *structpb.Value) bool { return name.GetStringValue() == detachInput }
	if slices.ContainsFunc(defaults.GetValues(), isDetach) {
		defaults.Values = slices.DeleteFunc(defaults.Values, isDetach)
		delete(inputs, detachInput)
	}
	return resp, err
}
