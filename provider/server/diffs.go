package server

import (
	"context"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// driftOutput describes outside changes. It is the one output whose removal is worth showing.
const driftOutput = "drift"

// replacementMark is what the bridge blames for a replacement that CustomizeDiff asked for.
const replacementMark = "__meta"

// serveDiffs makes the bridge's diff tell the truth: it hides false removals, and orders a replacement
// by whether the object keeps its name.
func serveDiffs(ctx context.Context, c call, next handler) (result, error) {
	r, err := next(ctx, c)
	if r.diff == nil {
		return r, err
	}
	// The CLI takes new values from the inputs, so it prints a changing output as removed.
	isOutput := func(path string) bool {
		switch name := topLevelName(path); name {
		case replacementMark:
			return true
		case driftOutput:
			return textOf(c.state, name) == ""
		default:
			isInputToo, computed := c.computed[name]
			_, wasGiven := c.oldInputs[resource.PropertyKey(name)]
			_, isGiven := c.inputs[resource.PropertyKey(name)]
			return computed && (!isInputToo || !wasGiven && !isGiven)
		}
	}
	maps.DeleteFunc(r.diff.DetailedDiff, func(path string, _ *rpc.PropertyDiff) bool { return isOutput(path) })
	r.diff.Diffs = slices.DeleteFunc(r.diff.Diffs, isOutput)
	if slices.Equal(r.diff.Replaces, []string{replacementMark}) && len(r.diff.Diffs) > 0 {
		r.diff.Replaces = r.diff.Diffs
	}
	r.diff.DeleteBeforeReplace = len(r.diff.Replaces) > 0 && c.planning.keepsIdentity
	return r, err
}
