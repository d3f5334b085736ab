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
	schemaVariable = "IDLE_PROVIDER_SCHEMA"
	stateVariable  = "IDLE_PROVIDER_STATE"
)

// idleProvider does nothing, and so shows what the engine costs by itself. It stores what the
// real provider stored for one job, with each job's own inputs.
type idleProvider struct {
	rpc.UnimplementedResourceProviderServer
	inputs, outputs *structpb.Struct
}

// storedJob returns the inputs and outputs of a stack's one job, as JSON.
func storedJob(b *testing.B, s *harness.Stack) string {
	job := s.Resource(jobID(0))
	text, err := json.Marshal(object{"inputs": job.Inputs, "outputs": job.Outputs})
	require.NoError(b, err)
	return string(text)
}

func overlay(base, given *structpb.Struct) *structpb.Struct {
	fields := maps.Clone(base.GetFields())
	maps.Copy(fields, given.GetFields())
	return &structpb.Struct{Fields: fields}
}

// useIdleProvider puts this very program in the place of the stack's plugin.
func useIdleProvider(b *testing.B, s *harness.Stack, state string) {
	plugins, err := filepath.Glob(filepath.Join(s.Dir, "..", "*", "plugins", "*", pluginName))
	require.NoError(b, err)
	require.Len(b, plugins, 1)
	self, err := os.Executable()
	require.NoError(b, err)
	require.NoError(b, os.Remove(plugins[0]))
	require.NoError(b, os.Symlink(self, plugins[0]))

	schema, err := filepath.Abs(filepath.Join("..", "..", "provider", "cmd", pluginName, "schema.json"))
	require.NoError(b, err)
	s.Setenv(schemaVariable, schema)
	s.Setenv(stateVariable, state)
}

func serveIdleProvider() {
	err := provider.Main("nomad", func(*provider.HostClient) (rpc.ResourceProviderServer, error) {
		var state structpb.Struct
		err := state.UnmarshalJSON([]byte(os.Getenv(stateVariable)))
		return &idleProvider{inputs: state.Fields["inputs"].GetStructValue(), outputs: state.Fields["outputs"].GetStructValue()}, err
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

func (p *idleProvider) Check(_ context.Context, req *rpc.CheckRequest) (*rpc.CheckResponse, error) {
	return &rpc.CheckResponse{Inputs: overlay(p.inputs, req.GetNews())}, nil
}

func (*idleProvider) Diff(context.Context, *rpc.DiffRequest) (*rpc.DiffResponse, error) {
	return &rpc.DiffResponse{Changes: rpc.DiffResponse_DIFF_NONE}, nil
}

func (p *idleProvider) Create(_ context.Context, req *rpc.CreateRequest) (*rpc.CreateResponse, error) {
	outputs := overlay(p.outputs, req.GetProperties())
	// The bridge keeps its list of defaults only among the inputs.
	delete(outputs.Fields, "__defaults")
	return &rpc.CreateResponse{Id: req.GetName(), Properties: outputs}, nil
}

func (*idleProvider) Read(_ context.Context, req *rpc.ReadRequest) (*rpc.ReadResponse, error) {
	return &rpc.ReadResponse{Id: req.GetId(), Properties: req.GetProperties(), Inputs: req.GetInputs()}, nil
}

func (*idleProvider) Delete(context.Context, *rpc.DeleteRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, nil
}
