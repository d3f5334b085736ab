package server

import (
	"context"

	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
)

// calls is the outermost layer. It gives each RPC its host, ends it on Ctrl-C, which the bridge
// ignores, and words its error for the user.
type calls struct {
	rpc.ResourceProviderServer
	engine  *provider.HostClient
	running context.Context
	cancel  context.CancelFunc
}

func newCalls(next rpc.ResourceProviderServer, engine *provider.HostClient) *calls {
	s := &calls{ResourceProviderServer: next}
	s.connect(engine)
	return s
}

func (s *calls) connect(engine *provider.HostClient) {
	s.engine = engine
	s.running, s.cancel = context.WithCancel(context.Background())
}

func run[Request, Response any](
	ctx context.Context, s *calls, c *call, next func(context.Context, Request) (Response, error), req Request,
) (Response, error) {
	c.engine, c.logContext = s.engine, ctx
	ctx, cancel := context.WithCancel(host.With(ctx, c))
	defer cancel()
	defer context.AfterFunc(s.running, cancel)()
	resp, err := next(ctx, req)
	return resp, reword(err, func(message string) string { return c.scrub(plainError(message, c.urn)) })
}

// Attach starts a run of a plugin that was launched by hand, for debugging.
func (s *calls) Attach(ctx context.Context, req *rpc.PluginAttach) (*emptypb.Empty, error) {
	engine, err := provider.NewHostClient(req.GetAddress())
	if err != nil {
		return nil, err
	}
	s.connect(engine)
	return s.ResourceProviderServer.Attach(ctx, req)
}

func (s *calls) Cancel(ctx context.Context, req *emptypb.Empty) (*emptypb.Empty, error) {
	s.cancel()
	return s.ResourceProviderServer.Cancel(ctx, req)
}

func (s *calls) Configure(ctx context.Context, req *rpc.ConfigureRequest) (*rpc.ConfigureResponse, error) {
	return run(ctx, s, &call{inputs: req.GetArgs()}, s.ResourceProviderServer.Configure, req)
}

func (s *calls) Check(ctx context.Context, req *rpc.CheckRequest) (*rpc.CheckResponse, error) {
	c := &call{urn: req.GetUrn(), inputs: req.GetNews()}
	resp, err := run(ctx, s, c, s.ResourceProviderServer.Check, req)
	c.scrubFailures(resp.GetFailures())
	return resp, err
}

func (s *calls) Diff(ctx context.Context, req *rpc.DiffRequest) (*rpc.DiffResponse, error) {
	c := &call{urn: req.GetUrn(), inputs: req.GetNews(), earlier: []*structpb.Struct{req.GetOldInputs()}}
	return run(ctx, s, c, s.ResourceProviderServer.Diff, req)
}

func (s *calls) Create(ctx context.Context, req *rpc.CreateRequest) (*rpc.CreateResponse, error) {
	c := &call{urn: req.GetUrn(), preview: req.GetPreview(), inputs: req.GetProperties()}
	return run(ctx, s, c, s.ResourceProviderServer.Create, req)
}

func (s *calls) Read(ctx context.Context, req *rpc.ReadRequest) (*rpc.ReadResponse, error) {
	c := &call{urn: req.GetUrn(), inputs: req.GetInputs()}
	return run(ctx, s, c, s.ResourceProviderServer.Read, req)
}

func (s *calls) Update(ctx context.Context, req *rpc.UpdateRequest) (*rpc.UpdateResponse, error) {
	c := &call{
		urn: req.GetUrn(), preview: req.GetPreview(),
		inputs: req.GetNews(), earlier: []*structpb.Struct{req.GetOldInputs()},
	}
	return run(ctx, s, c, s.ResourceProviderServer.Update, req)
}

func (s *calls) Delete(ctx context.Context, req *rpc.DeleteRequest) (*emptypb.Empty, error) {
	c := &call{urn: req.GetUrn(), inputs: req.GetOldInputs()}
	return run(ctx, s, c, s.ResourceProviderServer.Delete, req)
}

func (s *calls) Invoke(ctx context.Context, req *rpc.InvokeRequest) (*rpc.InvokeResponse, error) {
	c := &call{inputs: req.GetArgs()}
	resp, err := run(ctx, s, c, s.ResourceProviderServer.Invoke, req)
	c.scrubFailures(resp.GetFailures())
	return resp, err
}

func (c *call) scrubFailures(failures []*rpc.CheckFailure) {
	for _, failure := range failures {
		failure.Reason = c.scrub(failure.GetReason())
	}
}
