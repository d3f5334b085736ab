package server

import (
	"context"
	"slices"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"
)

// secrets accepts secret marks from the engine, which the bridge does not, so that the provider can
// know what is secret. Inner layers see plain values. The engine then leaves it to this layer to
// mark the results.
type secrets struct {
	rpc.ResourceProviderServer
	types resourceTypes
	info  tfbridge.ProviderInfo
}

func (s secrets) Configure(ctx context.Context, req *rpc.ConfigureRequest) (*rpc.ConfigureResponse, error) {
	resp, err := s.ResourceProviderServer.Configure(ctx, req)
	if err == nil {
		resp.AcceptSecrets = true
	}
	return resp, err
}

func reveal(properties ...**structpb.Struct) {
	for _, p := range properties {
		*p = revealed(*p)
	}
}

// markOutputs returns the edit that marks the outputs which repeat or derive from secret inputs.
func (s secrets) markOutputs(urn string, inputs *structpb.Struct) func(string, *structpb.Struct) {
	return func(_ string, outputs *structpb.Struct) {
		copyMarks(outputs, inputs)
		traits := s.types.of(urn)
		if !slices.ContainsFunc(traits.Sources, func(name string) bool { return holdsSecret(inputs.GetFields()[name]) }) {
			return
		}
		for _, name := range traits.Derived {
			if value, ok := outputs.GetFields()[name]; ok {
				outputs.Fields[name] = makeSecret(value)
			}
		}
	}
}

func (s secrets) Check(ctx context.Context, req *rpc.CheckRequest) (*rpc.CheckResponse, error) {
	inputs := req.GetNews()
	reveal(&req.News, &req.Olds)
	resp, err := s.ResourceProviderServer.Check(ctx, req)
	copyMarks(resp.GetInputs(), inputs)
	return resp, err
}

// Diff plans an update for an input that has become secret, as its outputs are still in the clear.
func (s secrets) Diff(ctx context.Context, req *rpc.DiffRequest) (*rpc.DiffResponse, error) {
	inputs, oldInputs := req.GetNews(), req.GetOldInputs()
	state := req.GetOlds()
	reveal(&req.News, &req.Olds, &req.OldInputs)
	resp, err := s.ResourceProviderServer.Diff(ctx, req)
	if err != nil || resp.GetChanges() != rpc.DiffResponse_DIFF_NONE {
		return resp, err
	}
	for name, value := range inputs.GetFields() {
		stored, ok := state.GetFields()[name]
		if ok && holdsSecret(value) && !holdsSecret(stored) && !holdsSecret(oldInputs.GetFields()[name]) {
			if resp.GetChanges() == rpc.DiffResponse_DIFF_NONE {
				resp.Changes, resp.DetailedDiff = rpc.DiffResponse_DIFF_SOME, map[string]*rpc.PropertyDiff{}
			}
			resp.Diffs = append(resp.Diffs, name)
			resp.DetailedDiff[name] = &rpc.PropertyDiff{Kind: rpc.PropertyDiff_UPDATE}
		}
	}
	return resp, nil
}

func (s secrets) Create(ctx context.Context, req *rpc.CreateRequest) (*rpc.CreateResponse, error) {
	mark := s.markOutputs(req.GetUrn(), req.GetProperties())
	reveal(&req.Properties)
	resp, err := s.ResourceProviderServer.Create(ctx, req)
	return resp, editState(resp.GetId(), resp.GetProperties(), err, mark)
}

func (s secrets) Read(ctx context.Context, req *rpc.ReadRequest) (*rpc.ReadResponse, error) {
	inputs, state := req.GetInputs(), req.GetProperties()
	reveal(&req.Inputs, &req.Properties)
	resp, err := s.ResourceProviderServer.Read(ctx, req)
	copyMarks(resp.GetInputs(), inputs)
	copyMarks(resp.GetProperties(), state)
	s.markOutputs(req.GetUrn(), inputs)(resp.GetId(), resp.GetProperties())
	return resp, err
}

func (s secrets) Update(ctx context.Context, req *rpc.UpdateRequest) (*rpc.UpdateResponse, error) {
	mark, state := s.markOutputs(req.GetUrn(), req.GetNews()), req.GetOlds()
	reveal(&req.News, &req.Olds, &req.OldInputs)
	resp, err := s.ResourceProviderServer.Update(ctx, req)
	return resp, editState(req.GetId(), resp.GetProperties(), err, func(id string, outputs *structpb.Struct) {
		mark(id, outputs)
		if err != nil {
			// A failed update can keep the old values.
			copyMarks(outputs, state)
		}
	})
}

func (s secrets) Delete(ctx context.Context, req *rpc.DeleteRequest) (*emptypb.Empty, error) {
	reveal(&req.Properties, &req.OldInputs)
	return s.ResourceProviderServer.Delete(ctx, req)
}

// Invoke restores the marks of sensitive results, which the bridge drops. Any result can derive
// from a secret argument, so one of those marks them all.
func (s secrets) Invoke(ctx context.Context, req *rpc.InvokeRequest) (*rpc.InvokeResponse, error) {
	secretArguments := holdsSecret(structpb.NewStructValue(req.GetArgs()))
	reveal(&req.Args)
	resp, err := s.ResourceProviderServer.Invoke(ctx, req)
	if resp.GetReturn() == nil {
		return resp, err
	}
	if secretArguments {
		for name, value := range resp.GetReturn().GetFields() {
			resp.Return.Fields[name] = makeSecret(value)
		}
		return resp, nil
	}
	for name, function := range s.info.DataSources {
		if function.Tok.String() == req.GetTok() {
			resp.Return, err = s.markSensitive(ctx, name, resp.GetReturn())
		}
	}
	return resp, err
}

func (s secrets) markSensitive(ctx context.Context, dataSource string, result *structpb.Struct) (*structpb.Struct, error) {
	options := plugin.MarshalOptions{KeepSecrets: true}
	values, err := plugin.UnmarshalProperties(result, options)
	if err != nil {
		return nil, err
	}
	attributes := s.info.P.DataSourcesMap().Get(dataSource).Schema()
	marked := tfbridge.MarkSchemaSecrets(ctx, attributes, s.info.DataSources[dataSource].Fields, resource.NewProperty(values))
	return plugin.MarshalProperties(marked.ObjectValue(), options)
}
