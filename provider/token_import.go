package provider

import (
	"context"

	engine "github.com/pulumi/pulumi/pkg/v3/resource/provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// tokenImports keeps an imported token's IDs out of its inputs. The bridge would put them into the
// generated program, the secret included, as if the program had chosen them.
type tokenImports struct{ rpc.ResourceProviderServer }

func withTokenImports(next rpc.ResourceProviderServer, _ *engine.HostClient) rpc.ResourceProviderServer {
	return tokenImports{next}
}

func (s tokenImports) Read(ctx context.Context, req *rpc.ReadRequest) (*rpc.ReadResponse, error) {
	resp, err := s.ResourceProviderServer.Read(ctx, req)
	if resource.URN(req.GetUrn()).Type() == "nomad:index/aclToken:AclToken" {
		for _, name := range []string{"accessorId", "secretId"} {
			if req.GetInputs().GetFields()[name] == nil {
				delete(resp.GetInputs().GetFields(), name)
			}
		}
	}
	return resp, err
}
