package server

import (
	"context"
	"reflect"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// upToDate answers by itself the diff of a resource that is up to date with unchanged inputs, and the
// read of one whose object is unchanged. The bridge takes time in proportion to the schema for each.
type upToDate struct{ cluster Cluster }

func (s upToDate) serve(ctx context.Context, c call, next handler) (result, error) {
	stored := c.private.revision
	switch {
	case stored == nil:
	case c.method == diff && reflect.DeepEqual(c.inputs, c.oldInputs):
		return result{diff: &rpc.DiffResponse{Changes: rpc.DiffResponse_DIFF_NONE, HasDetailedDiff: true}}, nil
	case c.method == read && *stored != "" && c.Revision != nil:
		live, err := c.Revision(ctx, s.cluster.Meta(), objectOf(c.id, c.state), *stored)
		if err != nil || live.Digest == *stored {
			return result{id: c.id, inputs: c.inputs, state: withTexts(c.state, live.Outputs)}, err
		}
	}
	r, err := next(ctx, c)
	// Only a create or an update that succeeds shows that the state goes with the stored inputs.
	if c.private.revision = nil; err == nil && (c.method != read || stored != nil) {
		c.private.revision = c.planning.revision
	}
	return r, err
}

// withTexts adds no empty text, so that a state from before an output stays as it is.
func withTexts(state resource.PropertyMap, texts map[string]string) resource.PropertyMap {
	for name, text := range texts {
		if textOf(state, name) != text {
			state = with(state, name, resource.NewProperty(text))
		}
	}
	return state
}
