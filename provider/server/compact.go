package server

import (
	"context"
	"maps"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// rawStateKey holds the bridge's notes for restoring Terraform's form of a state after its schema
// has changed shape. Ours never does, and without the notes the bridge goes by the schema.
const rawStateKey = "__pulumi_raw_state_delta"

// serveCompact leaves out of a state what says nothing. The engine writes the whole stack at every
// step, so in a large one the size of each state decides how long an update takes.
func serveCompact(ctx context.Context, c call, next handler) (result, error) {
	r, err := next(ctx, c)
	if c.Compact && !c.preview {
		// Programs read a missing output as they read a null one, and the engine encrypts a secret null.
		maps.DeleteFunc(r.state, func(name resource.PropertyKey, value resource.PropertyValue) bool {
			return name == rawStateKey || !isSet(value)
		})
	}
	return r, err
}

func isSet(value resource.PropertyValue) bool {
	return !value.IsNull() && (!value.IsSecret() || isSet(value.SecretValue().Element))
}
