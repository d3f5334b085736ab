package server

import (
	"context"
	"slices"
	"strconv"

	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
)

// call is one running RPC, and the host.Host that the Terraform provider sees during it.
type call struct {
	urn     string
	preview bool
	// inputs and earlier (old inputs and state) still hold their secret marks.
	inputs  *structpb.Struct
	earlier []*structpb.Struct

	engine *provider.HostClient
	// logContext outlives Ctrl-C, so that last words still arrive.
	logContext context.Context

	replacing     *host.Object
	keepsIdentity bool
	// settled is the revision that the resource has called settled, if it has.
	settled *string
	holder
}

func currentCall(ctx context.Context) *call { return host.From(ctx).(*call) }

func (c *call) Status(message string) {
	_ = c.engine.LogStatus(c.logContext, diag.Info, resource.URN(c.urn), c.scrub(message))
}

func (c *call) Info(message string) { c.log(diag.Info, message) }

func (c *call) Warn(message string) { c.log(diag.Warning, message) }

func (c *call) log(severity diag.Severity, message string) {
	_ = c.engine.Log(c.logContext, severity, resource.URN(c.urn), c.scrub(message))
}

func (c *call) Previewing() bool { return c.preview }

// Secret counts earlier secrets when asked about all inputs, as a plan shows old values too.
func (c *call) Secret(path ...string) bool {
	if len(path) == 0 {
		return slices.ContainsFunc(c.values(), holdsSecret)
	}
	return secretAt(structpb.NewStructValue(c.inputs), path)
}

// secretAt tells whether the value at a path of keys and list indexes is, holds or lies inside a secret.
func secretAt(value *structpb.Value, path []string) bool {
	for _, step := range path {
		if isSecret(value) {
			return true
		}
		if index, err := strconv.Atoi(step); err == nil && value.GetListValue() != nil {
			value = itemAt(value, index)
		} else {
			value = value.GetStructValue().GetFields()[step]
		}
	}
	return holdsSecret(value)
}

func (c *call) Replacing() (host.Object, bool) {
	if c.replacing == nil {
		return host.Object{}, false
	}
	return *c.replacing, true
}

func (c *call) KeepsIdentity() { c.keepsIdentity = true }

func (c *call) Settled(revision string) { c.settled = &revision }

func (c *call) values() []*structpb.Value {
	values := []*structpb.Value{structpb.NewStructValue(c.inputs)}
	for _, properties := range c.earlier {
		values = append(values, structpb.NewStructValue(properties))
	}
	return values
}

func (c *call) scrub(message string) string { return scrub(message, c.values()) }
