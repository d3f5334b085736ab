package server

import (
	"context"
	"maps"
	"slices"
	"strings"

	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// driftOutput describes outside changes. It is the one output whose removal is worth showing.
const driftOutput = "drift"

// diffs makes the bridge's diff tell the truth: it hides false removals, and orders a replacement by
// whether the object keeps its name.
type diffs struct {
	rpc.ResourceProviderServer
	types resourceTypes
}

func (s diffs) Diff(ctx context.Context, req *rpc.DiffRequest) (*rpc.DiffResponse, error) {
	resp, err := s.ResourceProviderServer.Diff(ctx, req)
	if err != nil {
		return nil, err
	}
	// The CLI takes new values from the inputs, so it prints a changing output as removed.
	isOutput := func(path string) bool {
		name := topLevelName(path)
		isInputToo, computed := s.types.of(req.GetUrn()).computed[name]
		_, wasGiven := req.GetOldInputs().GetFields()[name]
		_, isGiven := req.GetNews().GetFields()[name]
		if name == driftOutput {
			return req.GetOlds().GetFields()[name].GetStringValue() == ""
		}
		return computed && (!isInputToo || !wasGiven && !isGiven)
	}
	maps.DeleteFunc(resp.DetailedDiff, func(path string, _ *rpc.PropertyDiff) bool { return isOutput(path) })
	resp.Diffs = slices.DeleteFunc(resp.Diffs, isOutput)
	resp.DeleteBeforeReplace = len(resp.GetReplaces()) > 0 && currentCall(ctx).keepsIdentity
	return resp, nil
}

func topLevelName(path string) string {
	if end := strings.IndexAny(path, ".["); end >= 0 {
		return path[:end]
	}
	return path
}
