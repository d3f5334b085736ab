package server

import (
	"context"
	"slices"

	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/puluminomad/pulumi-nomad/upstream/spec"
)

// specProperty is an object to the engine, and a JSON string to the layers within.
const specProperty = "spec"

// typedJobs carries a job's spec through the bridge, whose schema has no free-form values. It lies
// outside the secrets layer, so that each secret in a spec keeps its own mark.
type typedJobs struct {
	rpc.ResourceProviderServer
	types resourceTypes
}

// carrier remembers the specs that one call has turned into strings.
type carrier struct{ given []*structpb.Value }

// pack replaces each set of properties by a copy whose spec is a string. The first has precedence in unpack.
func (s typedJobs) pack(urn string, sets ...**structpb.Struct) *carrier {
	if !s.types.of(urn).HasJobSpec {
		return nil
	}
	c := &carrier{}
	for _, set := range sets {
		if value := specOf(*set); value != nil {
			c.given = append(c.given, value)
			*set = withSpec(*set, packSpec(value))
		}
	}
	return c
}

// unpack turns the spec in a result back into an object.
func (c *carrier) unpack(result *structpb.Struct) {
	packed := specOf(result)
	if c == nil || packed == nil {
		return
	}
	text := revealedValue(packed).GetStringValue()
	same := func(given *structpb.Value) bool { return revealedValue(packSpec(given)).GetStringValue() == text }
	if i := slices.IndexFunc(c.given, same); i >= 0 {
		result.Fields[specProperty] = c.given[i]
	} else {
		// Nomad never supplies a spec, so this is the bridge's way to say that there is none.
		delete(result.Fields, specProperty)
	}
}

// unpackState also fills in jobspec, an output that the SDKs declare as always there.
func (c *carrier) unpackState(_ string, state *structpb.Struct) {
	if c.unpack(state); c != nil && specOf(state) != nil && !isSet(state.GetFields()["jobspec"]) {
		state.Fields["jobspec"] = structpb.NewStringValue("")
	}
}

func (s typedJobs) Check(ctx context.Context, req *rpc.CheckRequest) (*rpc.CheckResponse, error) {
	if !s.types.of(req.GetUrn()).HasJobSpec {
		return s.ResourceProviderServer.Check(ctx, req)
	}
	given := specOf(req.GetNews())
	failures := checkSpec(req.GetNews())
	s.pack(req.GetUrn(), &req.Olds)
	if given != nil {
		// The bridge checks inputs against the Pulumi schema, where only an unknown passes for an object.
		req.News = withSpec(req.GetNews(), unknownString())
	}
	resp, err := s.ResourceProviderServer.Check(ctx, req)
	if err != nil {
		return nil, err
	}
	resp.Failures = append(resp.Failures, failures...)
	if given != nil && resp.GetInputs() != nil {
		resp.Inputs = withSpec(resp.GetInputs(), given)
	}
	return resp, nil
}

func checkSpec(inputs *structpb.Struct) []*rpc.CheckFailure {
	given := specOf(inputs)
	if given == nil {
		return nil
	}
	var failures []*rpc.CheckFailure
	secrecy := spec.Secrecy(func(path ...string) bool { return secretAt(given, path) })
	for _, mistake := range spec.Validate(plainValue(given)) {
		failures = append(failures, &rpc.CheckFailure{Reason: secrecy.Describe(mistake)})
	}
	return failures
}

func (s typedJobs) Diff(ctx context.Context, req *rpc.DiffRequest) (*rpc.DiffResponse, error) {
	state, after := req.GetOlds(), specOf(req.GetNews())
	if s.pack(req.GetUrn(), &req.News, &req.Olds, &req.OldInputs) == nil {
		return s.ResourceProviderServer.Diff(ctx, req)
	}
	req.IgnoreChanges = outsideSpec(req.GetIgnoreChanges())
	resp, err := s.ResourceProviderServer.Diff(ctx, req)
	if err == nil && after != nil {
		refineDiff(resp, specOf(state), after)
		foreseeReplacement(resp, req.GetId(), state, after)
	}
	return resp, err
}

// outsideSpec drops the paths into a spec. The engine has already put the old values there.
func outsideSpec(paths []string) []string {
	return slices.DeleteFunc(paths, func(path string) bool { return topLevelName(path) == specProperty })
}

func (s typedJobs) Create(ctx context.Context, req *rpc.CreateRequest) (*rpc.CreateResponse, error) {
	c := s.pack(req.GetUrn(), &req.Properties)
	resp, err := s.ResourceProviderServer.Create(ctx, req)
	return resp, editState(resp.GetId(), resp.GetProperties(), err, c.unpackState)
}

func (s typedJobs) Read(ctx context.Context, req *rpc.ReadRequest) (*rpc.ReadResponse, error) {
	c := s.pack(req.GetUrn(), &req.Inputs, &req.Properties)
	resp, err := s.ResourceProviderServer.Read(ctx, req)
	c.unpack(resp.GetInputs())
	c.unpackState(resp.GetId(), resp.GetProperties())
	return resp, err
}

func (s typedJobs) Update(ctx context.Context, req *rpc.UpdateRequest) (*rpc.UpdateResponse, error) {
	c := s.pack(req.GetUrn(), &req.News, &req.Olds, &req.OldInputs)
	if c != nil {
		req.IgnoreChanges = outsideSpec(req.GetIgnoreChanges())
	}
	resp, err := s.ResourceProviderServer.Update(ctx, req)
	return resp, editState(req.GetId(), resp.GetProperties(), err, c.unpackState)
}

func (s typedJobs) Delete(ctx context.Context, req *rpc.DeleteRequest) (*emptypb.Empty, error) {
	s.pack(req.GetUrn(), &req.Properties, &req.OldInputs)
	return s.ResourceProviderServer.Delete(ctx, req)
}
