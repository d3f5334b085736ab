// Package pack serves getPack and the Pack component. Neither is a Terraform resource: the first
// needs free-form values, and the second registers other resources with the engine.
package pack

import (
	"context"
	"sync/atomic"

	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"
)

// The tokens that this package serves, and those of a Pack's children.
const (
	FunctionToken  = "nomad:index/getPack:getPack"
	ComponentToken = "nomad:index:Pack"
	JobToken       = "nomad:index/job:Job"
	variableToken  = "nomad:index/variable:Variable"
)

type server struct {
	rpc.ResourceProviderServer
	// self is the reference by which the engine knows this instance of the provider.
	self  atomic.Value
	packs evaluator
}

// Layer adds packs to the plugin's server. It must see inputs with their secret marks.
func Layer(next rpc.ResourceProviderServer, _ *provider.HostClient) rpc.ResourceProviderServer {
	return &server{ResourceProviderServer: next}
}

// Configure notes which provider this is. The engine sends Construct to the one that the program
// chose for the Pack, but does not say so in the request, and the children need the same.
func (s *server) Configure(ctx context.Context, req *rpc.ConfigureRequest) (*rpc.ConfigureResponse, error) {
	if req.GetUrn() != "" && req.GetId() != "" {
		s.self.Store(req.GetUrn() + resource.URNNameDelimiter + req.GetId())
	}
	return s.ResourceProviderServer.Configure(ctx, req)
}

func (s *server) Construct(ctx context.Context, req *rpc.ConstructRequest) (*rpc.ConstructResponse, error) {
	if req.GetType() != ComponentToken {
		return s.ResourceProviderServer.Construct(ctx, req)
	}
	self, _ := s.self.Load().(string)
	return s.packs.construct(ctx, req, self)
}

func (s *server) Invoke(ctx context.Context, req *rpc.InvokeRequest) (*rpc.InvokeResponse, error) {
	if req.GetTok() != FunctionToken {
		return s.ResourceProviderServer.Invoke(ctx, req)
	}
	arguments, err := fromWire(req.GetArgs())
	if err != nil || arguments.ContainsUnknowns() {
		return &rpc.InvokeResponse{}, err
	}
	results, err := s.packs.getPack(ctx, arguments)
	if err != nil {
		return nil, err
	}
	wire, err := toWire(results)
	return &rpc.InvokeResponse{Return: wire}, err
}

func fromWire(properties *structpb.Struct) (resource.PropertyMap, error) {
	return plugin.UnmarshalProperties(properties, plugin.MarshalOptions{KeepUnknowns: true, KeepSecrets: true})
}

func toWire(properties resource.PropertyMap) (*structpb.Struct, error) {
	return plugin.MarshalProperties(properties, plugin.MarshalOptions{KeepUnknowns: true, KeepSecrets: true})
}
