package pack

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
)

// monitor registers one Pack and its children with the engine. It does without Pulumi's Go SDK,
// whose outputs hide a whole input once one value in it is unknown.
type monitor struct {
	request    *rpc.ConstructRequest
	provider   string
	connection *grpc.ClientConn
	engine     rpc.ResourceMonitorClient

	urn      string
	standing standing
	// uncreated holds the URNs of the resources that give an input, and that the update has not created.
	uncreated []string
	// children holds the URNs of those that are registered.
	children []string
}

func dialMonitor(req *rpc.ConstructRequest, provider string) (*monitor, error) {
	connection, err := grpc.NewClient(req.GetMonitorEndpoint(),
		grpc.WithTransportCredentials(insecure.NewCredentials()), rpcutil.GrpcChannelOptions())
	if err != nil {
		return nil, err
	}
	return &monitor{request: req, provider: provider, connection: connection, engine: rpc.NewResourceMonitorClient(connection)}, nil
}

func (m *monitor) close() { _ = m.connection.Close() }

// registration has the Pack's options that hold for it and for its children. The engine itself
// hands transforms and aliases down.
func (m *monitor) registration(token, name, parent string) *rpc.RegisterResourceRequest {
	req := m.request
	return &rpc.RegisterResourceRequest{
		Type: token, Name: name, Parent: parent,
		Dependencies: req.GetDependencies(), Protect: req.Protect, RetainOnDelete: req.RetainOnDelete, DeletedWith: req.GetDeletedWith(),
		AcceptSecrets: true, AliasSpecs: true, SupportsPartialValues: true, SupportsResultReporting: true,
		ParentStackTraceHandle: req.GetStackTraceHandle(),
	}
}

func (m *monitor) registerComponent(ctx context.Context) error {
	req := m.request
	component := m.registration(req.GetType(), req.GetName(), req.GetParent())
	component.Aliases, component.Providers = req.GetAliases(), req.GetProviders()
	m.uncreated = m.findUncreated(ctx)
	// So the engine tells whether any of them has failed. It would store a dependency on one that it has
	// left out, and then refuse that state as corrupt.
	component.Dependencies = slices.DeleteFunc(slices.Concat(req.GetDependencies(), m.inputDependencies()),
		func(urn string) bool { return slices.Contains(m.uncreated, urn) })
	if hooks := req.GetResourceHooks(); hooks != nil {
		component.Hooks = &rpc.RegisterResourceRequest_ResourceHooksBinding{
			BeforeCreate: hooks.GetBeforeCreate(), AfterCreate: hooks.GetAfterCreate(),
			BeforeUpdate: hooks.GetBeforeUpdate(), AfterUpdate: hooks.GetAfterUpdate(),
			BeforeDelete: hooks.GetBeforeDelete(), AfterDelete: hooks.GetAfterDelete(), OnError: hooks.GetOnError(),
		}
	}
	resp, err := m.engine.RegisterResource(ctx, component)
	if err := outcome(req.GetName(), resp, err); err != nil {
		return err
	}
	m.urn, m.standing = resp.GetUrn(), m.standingOf(ctx, resp)
	return nil
}

// inputDependencies returns the resources that any input of the Pack derives from.
func (m *monitor) inputDependencies() []string {
	var urns []string
	for _, dependencies := range m.request.GetInputDependencies() {
		urns = append(urns, dependencies.GetUrns()...)
	}
	slices.Sort(urns)
	return slices.Compact(urns)
}

// attempt is the registration of one child. Its results can be read once done is closed.
type attempt struct {
	done    chan struct{}
	urn, id string
	err     error
}

// registerChildren registers each child as soon as those that it comes after are done. They all depend
// on those of earlier calls. It returns their IDs, which are empty for any that does not exist yet.
func (m *monitor) registerChildren(ctx context.Context, children []child) ([]string, error) {
	attempts := make([]*attempt, len(children))
	byTemplate := map[string]*attempt{}
	for i, c := range children {
		attempts[i] = &attempt{done: make(chan struct{})}
		byTemplate[c.template] = attempts[i]
	}
	for i, c := range children {
		go func() {
			defer close(attempts[i].done)
			attempts[i].urn, attempts[i].id, attempts[i].err = m.registerChild(ctx, c, byTemplate)
		}()
	}
	var ids, urns []string
	var failure error
	for _, a := range attempts {
		<-a.done
		ids = append(ids, a.id)
		urns = append(urns, a.urn)
		failure = cmp.Or(failure, a.err)
	}
	m.children = append(m.children, urns...)
	return ids, failure
}

func (m *monitor) registerChild(ctx context.Context, c child, byTemplate map[string]*attempt) (urn, id string, err error) {
	var after []string
	for _, template := range c.after {
		earlier, givesJob := byTemplate[template]
		if !givesJob {
			continue
		}
		<-earlier.done
		if earlier.err != nil {
			return "", "", earlier.err
		}
		after = append(after, earlier.urn)
	}
	registration, err := m.childRegistration(c, after)
	if err != nil {
		return "", "", err
	}
	resp, err := m.engine.RegisterResource(ctx, registration)
	if resp.GetId() != plugin.UnknownStringValue {
		id = resp.GetId()
	}
	return resp.GetUrn(), id, outcome(registration.GetName(), resp, err)
}

func (m *monitor) childRegistration(c child, after []string) (*rpc.RegisterResourceRequest, error) {
	req := m.request
	// The engine carries a rename of the Pack over to children whose names start with the Pack's.
	r := m.registration(c.token, req.GetName()+"/"+c.name, m.urn)
	r.Custom, r.Provider = true, m.provider
	r.ReplaceWith, r.ReplacementTrigger = req.GetReplaceWith(), req.GetReplacementTrigger()
	r.DeleteBeforeReplace, r.DeleteBeforeReplaceDefined = req.GetDeleteBeforeReplace(), req.DeleteBeforeReplace != nil
	if c.retain {
		r.RetainOnDelete = new(true)
	}
	if t := req.GetCustomTimeouts(); t != nil && c.token == JobToken {
		r.CustomTimeouts = &rpc.RegisterResourceRequest_CustomTimeouts{
			Create: t.GetCreate(), Update: t.GetUpdate(), Delete: t.GetDelete(), Read: t.GetRead(),
		}
	}
	r.IgnoreChanges, r.ReplaceOnChanges = pathsFor(c, req.GetIgnoreChanges()), pathsFor(c, req.GetReplaceOnChanges())
	r.Dependencies = slices.Concat(r.GetDependencies(), m.children, after)
	r.PropertyDependencies = map[string]*rpc.RegisterResourceRequest_PropertyDependencies{}
	for input := range c.inputs {
		urns := m.dependenciesOf(input)
		r.PropertyDependencies[string(input)] = &rpc.RegisterResourceRequest_PropertyDependencies{Urns: urns}
		r.Dependencies = append(r.Dependencies, urns...)
	}
	var err error
	r.Object, err = toWire(c.inputs)
	return r, err
}

// dependenciesOf returns the resources that an input of a child derives from.
func (m *monitor) dependenciesOf(input resource.PropertyKey) []string {
	var urns []string
	for name, dependencies := range m.request.GetInputDependencies() {
		source := resource.PropertyKey(name)
		if isOption := slices.Contains(JobOptions(), source); isOption && input == source || !isOption && input == "jobspec" {
			urns = append(urns, dependencies.GetUrns()...)
		}
	}
	return urns
}

// outcome makes an error of a resource that failed, whose own error the engine has shown. Without
// one, --continue-on-error would go on to what depends on the Pack.
func outcome(name string, resp *rpc.RegisterResourceResponse, err error) error {
	switch code := status.Code(err); {
	case resp.GetResult() == rpc.Result_FAIL:
		return fmt.Errorf("%s failed", name)
	case code == codes.Unavailable, code == codes.Canceled:
		return fmt.Errorf("the update ended before %s was done", name)
	case err != nil:
		return fmt.Errorf("%s: %s", name, status.Convert(err).Message())
	}
	return nil
}

// finish stores the Pack's outputs, and returns them to the program.
func (m *monitor) finish(ctx context.Context, outputs resource.PropertyMap) (*rpc.ConstructResponse, error) {
	for name, value := range outputs {
		if slices.Contains(m.request.GetAdditionalSecretOutputs(), string(name)) {
			outputs[name] = resource.MakeSecret(revealed(value))
		}
	}
	state, err := toWire(outputs)
	if err != nil {
		return nil, err
	}
	if _, err := m.engine.RegisterResourceOutputs(ctx, &rpc.RegisterResourceOutputsRequest{Urn: m.urn, Outputs: state}); err != nil {
		return nil, outcome(m.request.GetName(), nil, err)
	}
	delete(state.GetFields(), addressKey)
	dependencies := map[string]*rpc.ConstructResponse_PropertyDependencies{}
	for name := range state.GetFields() {
		dependencies[name] = &rpc.ConstructResponse_PropertyDependencies{Urns: m.children}
	}
	return &rpc.ConstructResponse{Urn: m.urn, State: state, StateDependencies: dependencies}, nil
}
