package server

import (
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
)

// oldOutputsField is CheckRequest.old_outputs, which is newer than the SDK that the bridge needs.
const oldOutputsField = 9

// oldOutputs returns the stored state of a resource that is checked, if the engine has sent it.
func oldOutputs(req *rpc.CheckRequest) *structpb.Struct {
	for rest := req.ProtoReflect().GetUnknown(); len(rest) > 0; {
		number, _, length := protowire.ConsumeField(rest)
		if length < 0 {
			break
		}
		if number == oldOutputsField {
			_, _, tagLength := protowire.ConsumeTag(rest)
			content, _ := protowire.ConsumeBytes(rest[tagLength:])
			if outputs := new(structpb.Struct); proto.Unmarshal(content, outputs) == nil {
				return outputs
			}
		}
		rest = rest[length:]
	}
	return nil
}
