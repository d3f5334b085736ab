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

// replacementMark is what the bridge blames for a replacement that CustomizeDiff asked for.
const replacementMark = "__meta"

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
		if name == replacementMark {
			return true
		}
		if name == driftOutput {
			return req.GetOlds().GetFields()[name].GetStringValue() == ""
		}
		return computed && (!isInputToo || !wasGiven && !isGiven)
	}
	maps.DeleteFunc(resp.DetailedDiff, func(path string, _ *rpc.PropertyDiff) bool { return isOutput(path) })
	resp.Diffs = slices.DeleteFunc(resp.Diffs, isOutput)
	if slices.Equal(resp.GetReplaces(), []string{replacementMark}) && len(resp.GetDiffs()) > 0 {
		resp.Replaces = resp.GetDiffs()
	}
	resp.DeleteBeforeReplace = len(resp.GetReplaces()) > 0 && currentCall(ctx).keepsIdentity
	return resp, nil
}

func topLevelName(path string) string {
	if end := strings.IndexAny(path, ".["); end >= 0 {
		return path[:end]
	}
	return path
}
