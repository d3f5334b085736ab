package server

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
)

// maxFailedState bounds the state that comes with an error. It travels in a gRPC trailer, and the
// engine stores nothing at all of one that is too large.
const maxFailedState = 1 << 20

// wire converts the properties of one request and its response, and keeps the first error.
type wire struct{ err error }

func losingNothing() plugin.MarshalOptions {
	return plugin.MarshalOptions{KeepUnknowns: true, KeepSecrets: true, KeepResources: true, KeepOutputValues: true, PropagateNil: true}
}

func (w *wire) read(properties *structpb.Struct) resource.PropertyMap {
	values, err := plugin.UnmarshalProperties(properties, losingNothing())
	w.err = cmp.Or(w.err, err)
	return values
}

func (w *wire) write(values resource.PropertyMap) *structpb.Struct {
	properties, err := plugin.MarshalProperties(values, losingNothing())
	w.err = cmp.Or(w.err, err)
	return properties
}

// written reads the bridge's answer to a create or an update, whose state is in the error if it failed half-way.
func (w *wire) written(id string, state *structpb.Struct, err error) (result, error) {
	failure := status.Convert(err)
	for _, detail := range failure.Details() {
		if partial, ok := detail.(*rpc.ErrorResourceInitFailed); ok {
			id, state = partial.GetId(), partial.GetProperties()
			err = status.Error(failure.Code(), strings.Join(partial.GetReasons(), "\n"))
		}
	}
	return result{id: id, state: w.read(state)}, err
}

func (w *wire) failure(err error) error { return cmp.Or(err, w.err) }

// failureWithState has the engine store what a failed create or update has made. If that is too much,
// the largest outputs are left out: the next update, which is due anyway, brings them back.
func (w *wire) failureWithState(r result, err error) error {
	state := w.write(r.state)
	if r.id == "" || state == nil {
		return err
	}
	bySize := func(a, b string) int { return cmp.Compare(proto.Size(state.Fields[a]), proto.Size(state.Fields[b])) }
	for proto.Size(state) > maxFailedState {
		delete(state.Fields, slices.MaxFunc(slices.Collect(maps.Keys(state.Fields)), bySize))
	}
	failure := status.Convert(err)
	detailed, unfit := failure.WithDetails(&rpc.ErrorResourceInitFailed{Id: r.id, Properties: state, Reasons: []string{failure.Message()}})
	if unfit != nil {
		return err
	}
	return detailed.Err()
}
