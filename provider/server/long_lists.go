package server

import (
	"context"
	"maps"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
)

// longLists carries the lists that functions return past Terraform's state; see host.Lists.
type longLists struct {
	rpc.ResourceProviderServer
	info tfbridge.ProviderInfo
}

func (s longLists) Invoke(ctx context.Context, req *rpc.InvokeRequest) (*rpc.InvokeResponse, error) {
	ctx, lists := host.WithLists(ctx)
	resp, err := s.ResourceProviderServer.Invoke(ctx, req)
	if err != nil || len(lists) == 0 {
		return resp, err
	}
	for name, function := range s.info.DataSources {
		if function.Tok.String() != req.GetTok() {
			continue
		}
		attributes := s.info.P.DataSourcesMap().Get(name).Schema()
		outputs := tfbridge.MakeTerraformOutputs(ctx, s.info.P, lists, attributes, function.Fields, nil, false)
		encoded, err := plugin.MarshalProperties(outputs, plugin.MarshalOptions{})
		if err != nil {
			return nil, err
		}
		maps.Copy(resp.GetReturn().GetFields(), encoded.GetFields())
	}
	return resp, nil
}
