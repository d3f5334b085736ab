package server

import (
	"regexp"
	"strings"

	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/structpb"
)

var bridgeFraming = regexp.MustCompile(`^(invoking \S+: )?(1 error occurred:\s*\* )*`)

// plainError drops the bridge's framing, which repeats what the CLI shows around the message.
func plainError(message, urn string) string {
	if verb, rest, ok := strings.Cut(message, " "+urn+": "); ok && !strings.Contains(verb, " ") {
		message = rest
	}
	return strings.TrimSpace(bridgeFraming.ReplaceAllString(message, ""))
}

// reword edits every message in an RPC error.
func reword(err error, edit func(string) string) error {
	if err == nil {
		return nil
	}
	failure := status.Convert(err)
	reworded := status.New(failure.Code(), edit(failure.Message()))
	partial := partialResult(err)
	if partial == nil {
		return reworded.Err()
	}
	for i, reason := range partial.GetReasons() {
		partial.Reasons[i] = edit(reason)
	}
	return withPartialResult(reworded, partial)
}

// partialResult returns what a create or update that failed half-way has made, if anything.
func partialResult(err error) *rpc.ErrorResourceInitFailed {
	for _, detail := range status.Convert(err).Details() {
		if partial, ok := detail.(*rpc.ErrorResourceInitFailed); ok {
			return partial
		}
	}
	return nil
}

func withPartialResult(failure *status.Status, partial *rpc.ErrorResourceInitFailed) error {
	detailed, err := status.New(failure.Code(), failure.Message()).WithDetails(partial)
	if err != nil {
		return err
	}
	return detailed.Err()
}

// failHalfway fails a create and has the engine store what it made.
func failHalfway(err error, id string, state *structpb.Struct) error {
	partial := &rpc.ErrorResourceInitFailed{Id: id, Properties: state, Reasons: []string{err.Error()}}
	return withPartialResult(status.Convert(err), partial)
}

// editState edits the state that a create or update produced: that of its response, or the one in
// its error when it failed half-way. It returns the error to pass on.
func editState(id string, state *structpb.Struct, err error, edit func(id string, state *structpb.Struct)) error {
	if err == nil {
		if state != nil {
			edit(id, state)
		}
		return nil
	}
	partial := partialResult(err)
	if partial.GetProperties() == nil {
		return err
	}
	edit(partial.GetId(), partial.GetProperties())
	return withPartialResult(status.Convert(err), partial)
}
