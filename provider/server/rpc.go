package server

import (
	"context"

	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
)

// server faces the engine. It embeds the bridge, which so gets all other requests directly.
type server struct {
	rpc.ResourceProviderServer
	layers []layer
	types  resourceTypes
	// functions has the Terraform name of each of the bridge's functions, by token.
	functions map[string]string

	session *session
	command *command
}

// Close removes the files through which the providers of a command share what they know.
func (s *server) Close() { s.command.table.Close() }

// serve takes a call through the layers to last, unless w could not read its request.
func (s *server) serve(ctx context.Context, w *wire, c call, last handler) (result, error) {
	if w.err != nil {
		return result{}, w.err
	}
	c.resourceType = s.types.of(c.urn)
	return through(ctx, s.layers, c, last)
}

// Attach starts a run of a plugin that was launched by hand, for debugging.
func (s *server) Attach(ctx context.Context, req *rpc.PluginAttach) (*emptypb.Empty, error) {
	engine, err := provider.NewHostClient(req.GetAddress())
	if err != nil {
		return nil, err
	}
	s.session.connect(engine)
	return s.ResourceProviderServer.Attach(ctx, req)
}

func (s *server) Cancel(ctx context.Context, req *emptypb.Empty) (*emptypb.Empty, error) {
	// The engine sends this at the end of every command, as well as on Ctrl-C.
	s.session.cancel()
	s.command.finish(ctx)
	return s.ResourceProviderServer.Cancel(ctx, req)
}

func (s *server) Configure(ctx context.Context, req *rpc.ConfigureRequest) (resp *rpc.ConfigureResponse, err error) {
	s.command.provider, s.command.providerID = resource.URN(req.GetUrn()), req.GetId()
	w := new(wire)
	_, err = s.serve(ctx, w, call{method: configure, inputs: w.read(req.GetArgs())}, func(ctx context.Context, c call) (result, error) {
		req.Args = w.write(c.inputs)
		resp, err = s.ResourceProviderServer.Configure(ctx, req)
		return result{}, err
	})
	if err == nil {
		// Unlike the bridge, the layers want to know what is secret.
		resp.AcceptSecrets = true
	}
	return resp, w.failure(err)
}

func (s *server) Check(ctx context.Context, req *rpc.CheckRequest) (*rpc.CheckResponse, error) {
	w := new(wire)
	c := call{method: check, urn: resource.URN(req.GetUrn()), inputs: w.read(req.GetNews()), oldInputs: w.read(req.GetOlds())}
	c.oldState = w.read(oldOutputs(req))
	r, err := s.serve(ctx, w, c, func(ctx context.Context, c call) (result, error) {
		req.News, req.Olds = w.write(c.inputs), w.write(c.oldInputs)
		resp, err := s.ResourceProviderServer.Check(ctx, req)
		return result{inputs: w.read(resp.GetInputs()), failures: resp.GetFailures()}, err
	})
	return &rpc.CheckResponse{Inputs: w.write(r.inputs), Failures: r.failures}, w.failure(err)
}

func (s *server) Diff(ctx context.Context, req *rpc.DiffRequest) (*rpc.DiffResponse, error) {
	w := new(wire)
	r, err := s.serve(ctx, w, call{
		method: diff, urn: resource.URN(req.GetUrn()), id: req.GetId(), ignoreChanges: req.GetIgnoreChanges(),
		inputs: w.read(req.GetNews()), oldInputs: w.read(req.GetOldInputs()), state: w.read(req.GetOlds()),
	}, s.bridgeDiff(w))
	return r.diff, w.failure(err)
}

func (s *server) bridgeDiff(w *wire) handler {
	return func(ctx context.Context, c call) (result, error) {
		resp, err := s.ResourceProviderServer.Diff(ctx, &rpc.DiffRequest{
			Urn: string(c.urn), Name: c.urn.Name(), Type: c.urn.Type().String(), Id: c.id, IgnoreChanges: c.ignoreChanges,
			News: w.write(c.inputs), OldInputs: w.write(c.oldInputs), Olds: w.write(c.state),
		})
		return result{diff: resp}, err
	}
}

func (s *server) Create(ctx context.Context, req *rpc.CreateRequest) (*rpc.CreateResponse, error) {
	w := new(wire)
	c := call{method: create, urn: resource.URN(req.GetUrn()), preview: req.GetPreview(), inputs: w.read(req.GetProperties())}
	r, err := s.serve(ctx, w, c, func(ctx context.Context, c call) (result, error) {
		req.Properties = w.write(c.inputs)
		resp, err := s.ResourceProviderServer.Create(ctx, req)
		return w.written(resp.GetId(), resp.GetProperties(), err)
	})
	if err != nil {
		return nil, w.failureWithState(r, err)
	}
	return &rpc.CreateResponse{Id: r.id, Properties: w.write(r.state)}, w.failure(nil)
}

func (s *server) Read(ctx context.Context, req *rpc.ReadRequest) (*rpc.ReadResponse, error) {
	w := new(wire)
	r, err := s.serve(ctx, w, call{
		method: read, urn: resource.URN(req.GetUrn()), id: req.GetId(),
		inputs: w.read(req.GetInputs()), state: w.read(req.GetProperties()),
	}, func(ctx context.Context, c call) (result, error) {
		req.Id, req.Inputs, req.Properties = c.id, w.write(c.inputs), w.write(c.state)
		resp, err := s.ResourceProviderServer.Read(ctx, req)
		return result{id: resp.GetId(), inputs: w.read(resp.GetInputs()), state: w.read(resp.GetProperties())}, err
	})
	return &rpc.ReadResponse{Id: r.id, Inputs: w.write(r.inputs), Properties: w.write(r.state)}, w.failure(err)
}

func (s *server) Update(ctx context.Context, req *rpc.UpdateRequest) (*rpc.UpdateResponse, error) {
	w := new(wire)
	r, err := s.serve(ctx, w, call{
		method: update, urn: resource.URN(req.GetUrn()), id: req.GetId(), preview: req.GetPreview(),
		inputs: w.read(req.GetNews()), oldInputs: w.read(req.GetOldInputs()), state: w.read(req.GetOlds()),
		ignoreChanges: req.GetIgnoreChanges(),
	}, func(ctx context.Context, c call) (result, error) {
		req.Id, req.IgnoreChanges = c.id, c.ignoreChanges
		req.News, req.OldInputs, req.Olds = w.write(c.inputs), w.write(c.oldInputs), w.write(c.state)
		resp, err := s.ResourceProviderServer.Update(ctx, req)
		return w.written(c.id, resp.GetProperties(), err)
	})
	if err != nil {
		return nil, w.failureWithState(r, err)
	}
	return &rpc.UpdateResponse{Properties: w.write(r.state)}, w.failure(nil)
}

func (s *server) Delete(ctx context.Context, req *rpc.DeleteRequest) (*emptypb.Empty, error) {
	w := new(wire)
	_, err := s.serve(ctx, w, call{
		method: remove, urn: resource.URN(req.GetUrn()), id: req.GetId(),
		inputs: w.read(req.GetOldInputs()), state: w.read(req.GetProperties()),
	}, func(ctx context.Context, c call) (result, error) {
		// A layer may ask for a diff before it lets a delete pass.
		if c.method == diff {
			return s.bridgeDiff(w)(ctx, c)
		}
		req.Id, req.OldInputs, req.Properties = c.id, w.write(c.inputs), w.write(c.state)
		_, err := s.ResourceProviderServer.Delete(ctx, req)
		return result{}, err
	})
	return &emptypb.Empty{}, w.failure(err)
}

func (s *server) Invoke(ctx context.Context, req *rpc.InvokeRequest) (*rpc.InvokeResponse, error) {
	w := new(wire)
	c := call{method: invoke, dataSource: s.functions[req.GetTok()], inputs: w.read(req.GetArgs())}
	if c.dataSource == "" {
		c.method = extended
	}
	r, err := s.serve(ctx, w, c, func(ctx context.Context, c call) (result, error) {
		req.Args = w.write(c.inputs)
		resp, err := s.ResourceProviderServer.Invoke(ctx, req)
		return result{state: w.read(resp.GetReturn()), failures: resp.GetFailures()}, err
	})
	return &rpc.InvokeResponse{Return: w.write(r.state), Failures: r.failures}, w.failure(err)
}

func (s *server) Construct(ctx context.Context, req *rpc.ConstructRequest) (resp *rpc.ConstructResponse, err error) {
	w := new(wire)
	_, err = s.serve(ctx, w, call{method: extended, inputs: w.read(req.GetInputs())}, func(ctx context.Context, _ call) (result, error) {
		resp, err = s.ResourceProviderServer.Construct(ctx, req)
		return result{}, err
	})
	return resp, w.failure(err)
}

func (s *server) Call(ctx context.Context, req *rpc.CallRequest) (resp *rpc.CallResponse, err error) {
	w := new(wire)
	_, err = s.serve(ctx, w, call{method: extended, inputs: w.read(req.GetArgs())}, func(ctx context.Context, _ call) (result, error) {
		resp, err = s.ResourceProviderServer.Call(ctx, req)
		return result{failures: resp.GetFailures()}, err
	})
	return resp, w.failure(err)
}

type listStream = grpc.ServerStreamingServer[rpc.ListResponse]

// streamWith gives a stream the context that the layers have made.
type streamWith struct {
	listStream
	ctx context.Context
}

func (s streamWith) Context() context.Context { return s.ctx }

func (s *server) List(req *rpc.ListRequest, stream listStream) error {
	w := new(wire)
	c := call{method: extended, inputs: w.read(req.GetQuery())}
	_, err := s.serve(stream.Context(), w, c, func(ctx context.Context, _ call) (result, error) {
		return result{}, s.ResourceProviderServer.List(req, streamWith{stream, ctx})
	})
	return w.failure(err)
}
