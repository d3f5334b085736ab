package provider

import (
	"context"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
)

// oldestCLI is the first that sends Cancel at the end of every command, when the plugin records an import
// and removes the records of holders that are no longer needed.
const oldestCLI = "3.231.0"

// cliVersionCheck warns of a Pulumi CLI that is too old. It does not refuse one, as stacks that work today must go on working.
type cliVersionCheck struct {
	rpc.ResourceProviderServer
	engine *provider.HostClient
}

func withCLIVersionCheck(next rpc.ResourceProviderServer, engine *provider.HostClient) rpc.ResourceProviderServer {
	if engine == nil {
		return next
	}
	return cliVersionCheck{next, engine}
}

func (c cliVersionCheck) Configure(ctx context.Context, req *rpc.ConfigureRequest) (*rpc.ConfigureResponse, error) {
	_, err := rpc.NewEngineClient(c.engine.EngineConn()).
		RequirePulumiVersion(ctx, &rpc.RequirePulumiVersionRequest{PulumiVersionRange: ">=" + oldestCLI})
	if saysTooOld(err) {
		host.From(ctx).Warn("This Pulumi CLI is older than " + oldestCLI + ", the oldest that the Nomad provider supports. " +
			"Under it, other stacks do not learn of an import, so their destroy may delete the imported object. Upgrade the CLI.")
	}
	return c.ResourceProviderServer.Configure(ctx, req)
}

// saysTooOld is also true of an engine that does not know the question, which is older still.
func saysTooOld(err error) bool {
	return status.Code(err) == codes.Unimplemented || strings.Contains(status.Convert(err).Message(), "does not satisfy")
}
