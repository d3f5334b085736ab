package pack

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/puluminomad/pulumi-nomad/provider/pack/gitsource"
)

// addressKey is an output that only the state has. With it and the output `commit`, a moved tag
// shows also on a machine whose cache is empty, as in CI.
const addressKey = "__address"

// origin is where a pack from git came from.
type origin struct {
	// address is a digest of its source and ref.
	address, commit string
}

// commitOf returns the commit if it came from that address.
func (o origin) commitOf(address gitsource.Address) string {
	if o.address != address.Digest() {
		return ""
	}
	return o.commit
}

// deployedOrigin reads the Pack's outputs of the last update, which the engine keeps until it gets new ones.
func (m *monitor) deployedOrigin(ctx context.Context) origin {
	if m.request.GetInputs().GetFields()["source"] == nil {
		return origin{}
	}
	stored, _ := m.lookUp(ctx, m.urn)
	text := func(name resource.PropertyKey) string {
		value, _ := revealed(stored.outputs[name]).V.(string)
		return value
	}
	return origin{text(addressKey), text("commit")}
}
