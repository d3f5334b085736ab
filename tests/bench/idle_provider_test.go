package bench_test

import (
	"context"
	"encoding/json"
	"log"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

const (
	schemaVariable  = "IDLE_PROVIDER_SCHEMA"
	outputsVariable = "IDLE_PROVIDER_OUTPUTS"
)

// idleProvider does nothing, and so shows what the engine costs by itself. Its outputs are its
// inputs, added to any fixed ones.
type idleProvider struct {
	rpc.UnimplementedResourceProviderServer
	outputs *structpb.Struct
}

// useIdleProvider puts this very program in the place of the stack's plugin.
func useIdleProvider(b *testing.B, s *harness.Stack, outputs object) {
	plugins, err := filepath.Glob(filepath.Join(s.Dir, "..", "*", "plugins", "*", pluginName))
	require.NoError(b, err)
	require.Len(b, plugins, 1)
	self, err := os.Executable()
	require.NoError(b, err)
	require.NoError(b, os.Remove(plugins[0]))
	require.NoError(b, os.Symlink(self, plugins[0]))

	schema, err := filepath.Abs(filepath.Join("..", "..", "provider", "cmd", pluginName, "schema.json"))
	require.NoError(b, err)
	fixed, err := json.Marshal(outputs)
	require.NoError(b, err)
	s.Setenv(schemaVariable, schema)
	s.Setenv(outputsVariable, string(fixed))
}

func serveIdleProvider() {
	err := provider.Main("nomad", func(*provider.HostClient) (rpc.ResourceProviderServer, error) {
		p := &idleProvider{outputs: &structpb.Struct{}}
		return p, p.outputs.UnmarshalJSON([]byte(os.Getenv(outputsVariable)))
	})
	if err != nil {
		log.Fatal(err)
	}
}

func (*idleProvider) GetPluginInfo(context.Context, *emptypb.Empty) (*rpc.PluginInfo, error) {
	return &rpc.PluginInfo{}, nil
}

func (*idleProvider) GetSchema(context.Context, *rpc.GetSchemaRequest) (*rpc.GetSchemaResponse, error) {
	schema, err := os.ReadFile(os.Getenv(schemaVariable))
	return &rpc.GetSchemaResponse{Schema: string(schema)}, err
}

func (*idleProvider) Configure(context.Context, *rpc.ConfigureRequest) (*rpc.ConfigureResponse, error) {
	return &rpc.ConfigureResponse{SupportsPreview: true}, nil
}

func (*idleProvider) Check(_ context.Context, req *rpc.CheckRequest) (*rpc.CheckResponse, error) {
	return &rpc.CheckResponse{Inputs: req.GetNews()}, nil
}

func (*idleProvider) Diff(context.Context, *rpc.DiffRequest) (*rpc.DiffResponse, error) {
	return &rpc.DiffResponse{Changes: rpc.DiffResponse_DIFF_NONE}, nil
}

func (p *idleProvider) Create(_ context.Context, req *rpc.CreateRequest) (*rpc.CreateResponse, error) {
	outputs := map[string]*structpb.Value{}
	maps.Copy(outputs, p.outputs.GetFields())
	maps.Copy(outputs, req.GetProperties().GetFields())
	return &rpc.CreateResponse{Id: req.GetName(), Properties: &structpb.Struct{Fields: outputs}}, nil
}

func (*idleProvider) Read(_ context.Context, req *rpc.ReadRequest) (*rpc.ReadResponse, error) {
	return &rpc.ReadResponse{Id: req.GetId(), Properties: req.GetProperties(), Inputs: req.GetInputs()}, nil
}

func (*idleProvider) Delete(context.Context, *rpc.DeleteRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, nil
}
