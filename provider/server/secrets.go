package server

import (
	"context"
	"maps"
	"slices"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	shim "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim/walk"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// secrets takes the secret marks off a call, and puts them on its result. The engine does that for the
// bridge, which so never learns what is secret, but only for outputs that have the name of an input.
type secrets struct{ info tfbridge.ProviderInfo }

func (s secrets) serve(ctx context.Context, c call, next handler) (result, error) {
	if c.method == configure || c.method == extended {
		return next(ctx, c)
	}
	plain := c
	plain.inputs, plain.oldInputs, plain.state = revealed(c.inputs), revealed(c.oldInputs), revealed(c.state)
	r, err := next(ctx, plain)
	r.inputs = markedLike(r.inputs, c.inputs)
	switch {
	case c.method == invoke:
		r.state = s.markResult(ctx, c, r.state)
	case c.method == diff && r.diff.GetChanges() == rpc.DiffResponse_DIFF_NONE:
		planHiding(c, r.diff)
	case c.method == read, c.method == update && err != nil:
		// A failed update can keep the old values.
		r.state = markOutputs(c, markedLike(r.state, c.state))
	default:
		r.state = markOutputs(c, r.state)
	}
	return r, err
}

// markedLike returns a copy of target in which is secret what is secret in source, as the engine would
// make it. A secret in a list marks the whole list, whose order may have changed.
func markedLike(target, source resource.PropertyMap) resource.PropertyMap {
	marked := maps.Clone(target)
	for name, from := range source {
		if to, ok := target[name]; ok && to.IsObject() && from.IsObject() {
			marked[name] = resource.NewProperty(markedLike(to.ObjectValue(), from.ObjectValue()))
		} else if ok {
			marked[name] = secretIf(from.ContainsSecrets(), to)
		}
	}
	return marked
}

// markOutputs marks the outputs which repeat or derive from secret inputs.
func markOutputs(c call, outputs resource.PropertyMap) resource.PropertyMap {
	outputs = markedLike(outputs, c.inputs)
	derivesFromSecret := slices.ContainsFunc(c.Sources, func(name string) bool {
		return c.inputs[resource.PropertyKey(name)].ContainsSecrets()
	})
	for name, value := range outputs {
		outputs[name] = secretIf(derivesFromSecret && slices.Contains(c.Derived, string(name)), value)
	}
	return outputs
}

// planHiding plans an update for each input of which some part has become secret, as its output is
// still in the clear.
func planHiding(c call, plan *rpc.DiffResponse) {
	before := markedLike(c.state, c.oldInputs)
	for _, name := range before.Diff(markedLike(before, c.inputs)).ChangedKeys() {
		if plan.GetChanges() == rpc.DiffResponse_DIFF_NONE {
			plan.Changes, plan.DetailedDiff = rpc.DiffResponse_DIFF_SOME, map[string]*rpc.PropertyDiff{}
		}
		plan.Diffs = append(plan.Diffs, string(name))
		plan.DetailedDiff[string(name)] = &rpc.PropertyDiff{Kind: rpc.PropertyDiff_UPDATE}
	}
}

// markResult restores the marks of a function's sensitive results, which the bridge drops. Any result
// can derive from a secret argument, so one of those marks them all.
func (s secrets) markResult(ctx context.Context, c call, values resource.PropertyMap) resource.PropertyMap {
	if c.inputs.ContainsSecrets() || values == nil {
		for name, value := range values {
			values[name] = secretIf(true, value)
		}
		return values
	}
	attributes := s.info.P.DataSourcesMap().Get(c.dataSource).Schema()
	// Marking looks up the schema for each value, which would double the cost of a long list.
	sensitive := false
	walk.VisitSchemaMap(attributes, func(_ walk.SchemaPath, attribute shim.Schema) { sensitive = sensitive || attribute.Sensitive() })
	if !sensitive {
		return values
	}
	return tfbridge.MarkSchemaSecrets(ctx, attributes, s.info.DataSources[c.dataSource].Fields, resource.NewProperty(values)).ObjectValue()
}
