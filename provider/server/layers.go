package server

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// layers states their order, from the engine inwards. Each remark says why a layer lies where it does.
func (p Plugin) layers(session *session, command *command) []layer {
	return []layer{
		{"session", session.serve},                // sees every secret mark, and every error
		{"private", servePrivate},                 // is secret when "secrets" has marked what it holds
		{"command", command.serve},                // reads a job's ID from its spec, and sees a resource that is up to date too
		{"typed jobs", serveTypedJobs},            // each secret in a spec keeps its own mark
		{"secrets", secrets{p.Info}.serve},        // the layers below see plain values
		{"up to date", upToDate{p.Cluster}.serve}, // saves the work of all below
		{"diffs", serveDiffs},                     // judges the bridge's diff by unescaped paths
		{"compact", serveCompact},                 // drops what only the bridge would read
		{"verbatim", serveVerbatim},               // only the bridge sees escaped text
	}
}

type layer struct {
	name  string
	serve func(ctx context.Context, c call, next handler) (result, error)
}

type handler func(ctx context.Context, c call) (result, error)

// through sends a call down the layers, and then to last.
func through(ctx context.Context, layers []layer, c call, last handler) (result, error) {
	if len(layers) == 0 {
		return last(ctx, c)
	}
	return layers[0].serve(ctx, c, func(ctx context.Context, c call) (result, error) {
		return through(ctx, layers[1:], c, last)
	})
}

type method int

const (
	configure method = iota
	check
	diff
	create
	read
	update
	remove
	invoke
	// extended is any request for an Extension. Layers may read its inputs, but not change them.
	extended
)

// call is one request of the engine. A layer passes on a changed copy, and never edits the maps of
// the call that it got.
type call struct {
	method  method
	urn     resource.URN
	id      string
	preview bool
	// inputs are a resource's new inputs, a function's arguments or the provider's settings. A read and
	// a delete have the stored inputs here.
	inputs, oldInputs, state resource.PropertyMap
	ignoreChanges            []string
	// oldState is the state that comes with a check. No layer translates it.
	oldState resource.PropertyMap

	resourceType
	// dataSource is the Terraform name of the function that is invoked.
	dataSource string
	// private is set by the layer of that name. The layers below it edit the value in place.
	private  *private
	planning *planning
	// request ends when the engine has gone, and not on Ctrl-C.
	request context.Context
}

// result is the answer to a call. A create or an update that fails half-way has a state beside its error.
type result struct {
	id string
	// state is a resource's outputs, or a function's result.
	inputs, state resource.PropertyMap
	failures      []*rpc.CheckFailure
	diff          *rpc.DiffResponse
}
