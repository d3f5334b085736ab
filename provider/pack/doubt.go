package pack

import (
	"context"
	"fmt"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/encoding/protowire"
)

// The engine deletes each child that a Pack does not declare. So an update may go on only if the Pack's
// inputs are what the program meant. They may not be when a resource has failed under
// --continue-on-error, or was left out by --target or --exclude: its outputs then arrive as unknown
// from some languages, and as empty or missing from others.

// standing is what the engine has done with the Pack itself.
type standing int

const (
	// registered is the usual case.
	registered standing = iota
	// skipped means that a resource which the Pack depends on has failed.
	skipped
	// leftOut is a new Pack that the command does not target. It has no children to lose.
	leftOut
)

// inputFacts is what an update knows about a Pack's inputs.
type inputFacts struct {
	standing standing
	// unknown names the inputs that hold an unknown value.
	unknown []string
	// uncreated names the resources that give an input, and do not exist.
	uncreated []string
}

// doubt returns why the inputs cannot be trusted, or nil.
func (f inputFacts) doubt() error {
	const kept = "Its jobs and variables stay as they are"
	const target = "Let the update create what gives the Pack its inputs: add that to --target, or take it out of --exclude"
	switch {
	case f.standing == skipped:
		return fmt.Errorf("a resource that this Pack depends on has failed, so its inputs may be incomplete. %s. "+
			"Mend that resource, and run the update again", kept)
	case len(f.uncreated) > 0:
		return fmt.Errorf("this Pack takes an input from %s, which was not created. %s. %s", strings.Join(f.uncreated, ", "), kept, target)
	case len(f.unknown) > 0:
		return fmt.Errorf("the update does not know `%s` of this Pack. %s. %s", strings.Join(f.unknown, "`, `"), kept, target)
	}
	return nil
}

func (m *monitor) gatherInputFacts(given resource.PropertyMap) inputFacts {
	facts := inputFacts{standing: m.standing}
	for _, name := range given.StableKeys() {
		if given[name].ContainsUnknowns() {
			facts.unknown = append(facts.unknown, string(name))
		}
	}
	for _, urn := range m.uncreated {
		facts.uncreated = append(facts.uncreated, resource.URN(urn).Name())
	}
	return facts
}

// findUncreated returns the resources that give an input, and do not exist. It asks in a preview too, which has
// no use for the answers: the first question adds a default provider to the stack, and an update must not
// depart from a saved plan.
func (m *monitor) findUncreated(ctx context.Context) (urns []string) {
	for _, urn := range m.inputDependencies() {
		// A component has no provider, and never an ID.
		if found, ok := m.lookUp(ctx, urn); ok && found.provider != "" && found.id == "" && !m.request.GetDryRun() {
			urns = append(urns, urn)
		}
	}
	return urns
}

// standingOf reads the engine's answer to the registration of the Pack.
func (m *monitor) standingOf(ctx context.Context, resp *rpc.RegisterResourceResponse) standing {
	if resp.GetResult() == rpc.Result_SKIP {
		return skipped
	}
	if !resultIsUnknown(resp) {
		return registered
	}
	// Newer engines give one answer for both cases, but keep no entry for a resource that they skip.
	if _, ok := m.lookUp(ctx, resp.GetUrn()); ok {
		return leftOut
	}
	return skipped
}

// unknownField is RegisterResourceResponse.unknown, which is newer than the SDK that the bridge needs.
const unknownField = 8

func resultIsUnknown(resp *rpc.RegisterResourceResponse) bool {
	for rest := resp.ProtoReflect().GetUnknown(); len(rest) > 0; {
		number, _, length := protowire.ConsumeField(rest)
		if length < 0 {
			return false
		}
		if number == unknownField { // A false would not be sent.
			return true
		}
		rest = rest[length:]
	}
	return false
}

// entry is what the engine has about a resource of the running program.
type entry struct {
	id, provider string
	outputs      resource.PropertyMap
}

func (m *monitor) lookUp(ctx context.Context, urn string) (found entry, ok bool) {
	args, err := toWire(resource.PropertyMap{"urn": resource.NewProperty(urn)})
	if err != nil {
		return entry{}, false
	}
	resp, err := m.engine.Invoke(ctx, &rpc.ResourceInvokeRequest{Tok: "pulumi:pulumi:getResource", Args: args})
	if err != nil {
		return entry{}, false
	}
	fields := resp.GetReturn().GetFields()
	outputs, err := fromWire(fields["state"].GetStructValue())
	return entry{id: fields["id"].GetStringValue(), provider: fields["provider"].GetStringValue(), outputs: outputs}, err == nil
}
