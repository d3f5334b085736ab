package server

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	shimv2 "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim/sdk-v2"
	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
)

// These tests put the layers around the real bridge and a Terraform resource that calls no cluster.

const thingURN = "urn:pulumi:dev::test::nomad:index/thing:Thing::one"

type noCluster struct{ Cluster }

func (noCluster) Meta() any                                          { return nil }
func (noCluster) Endpoint() (string, string)                         { return "here", "" }
func (noCluster) Fingerprint(context.Context, string, bool) []string { return []string{"key"} }

type fixture struct {
	rpc.ResourceProviderServer
	t *testing.T
	// failure fails the next write, after it has stored its state.
	failure error
	// notes are those that the last read found, and revision is the object's.
	notes, revision string
	outputs         map[string]string
	diffs, reads    int
}

func newFixture(t *testing.T, extensions ...Extension) *fixture {
	t.Setenv("PULUMI_HOME", t.TempDir())
	f := &fixture{t: t, revision: "r1"}
	write := func(ctx context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		d.SetId("id")
		host.From(ctx).UpToDate(f.revision)
		return diag.FromErr(errors.Join(d.Set("applied", "i=7"), d.Set("length", len(d.Get("text").(string))), f.failure))
	}
	thing := &schema.Resource{
		Schema: map[string]*schema.Schema{
			"text":    {Type: schema.TypeString, Optional: true},
			"items":   {Type: schema.TypeMap, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}},
			"length":  {Type: schema.TypeInt, Computed: true},
			"applied": {Type: schema.TypeString, Computed: true},
		},
		CreateContext: write, UpdateContext: write, DeleteContext: schema.NoopContext,
		ReadContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			f.reads, f.notes = f.reads+1, d.Get("applied").(string)
			return diag.FromErr(d.Set("applied", "i=8"))
		},
		CustomizeDiff: func(context.Context, *schema.ResourceDiff, any) error {
			f.diffs++
			return nil
		},
	}
	f.ResourceProviderServer = Plugin{
		Info: tfbridge.ProviderInfo{
			Name: "nomad", P: shimv2.NewProvider(&schema.Provider{ResourcesMap: map[string]*schema.Resource{"nomad_thing": thing}}),
			Resources: map[string]*tfbridge.ResourceInfo{"nomad_thing": {Tok: "nomad:index/thing:Thing"}},
		},
		Traits: map[string]host.Traits{"nomad_thing": {
			Compact: true, Notes: "applied", Sources: []string{"text"}, Derived: []string{"length", "applied"},
			Revision: func(context.Context, any, host.Object, string) (host.Revision, error) {
				return host.Revision{Digest: f.revision, Outputs: f.outputs}, nil
			},
		}},
		Cluster: noCluster{}, Extensions: extensions,
	}.New(nil)
	configured, err := f.Configure(t.Context(), &rpc.ConfigureRequest{AcceptSecrets: true})
	require.NoError(t, err)
	require.True(t, configured.GetAcceptSecrets())
	return f
}

type object = map[string]any

func secret(value any) resource.PropertyValue {
	return resource.MakeSecret(resource.NewPropertyValue(value))
}

func encoded(values object) *structpb.Struct {
	return new(wire).write(resource.NewPropertyMapFromMap(values))
}

func (f *fixture) create(inputs object) resource.PropertyMap {
	resp, err := f.Create(f.t.Context(), &rpc.CreateRequest{Urn: thingURN, Properties: encoded(inputs)})
	require.NoError(f.t, err)
	return new(wire).read(resp.GetProperties())
}

func (f *fixture) diff(state resource.PropertyMap, before, after object) *rpc.DiffResponse {
	resp, err := f.Diff(f.t.Context(), &rpc.DiffRequest{
		Urn: thingURN, Id: "id", Olds: new(wire).write(state), OldInputs: encoded(before), News: encoded(after),
	})
	require.NoError(f.t, err)
	return resp
}

func (f *fixture) read(state resource.PropertyMap, inputs object) (resource.PropertyMap, error) {
	resp, err := f.Read(f.t.Context(), &rpc.ReadRequest{Urn: thingURN, Id: "id", Properties: new(wire).write(state), Inputs: encoded(inputs)})
	return new(wire).read(resp.GetProperties()), err
}

// waiting is an extension whose calls end only when they are cancelled, and then quote their secret.
type waiting struct{ rpc.ResourceProviderServer }

func (waiting) fail(ctx context.Context) error {
	if <-ctx.Done(); !host.From(ctx).Secret("password") {
		return errors.New("the mark is lost")
	}
	return errors.New("gave up on hunter2")
}

func (w waiting) Construct(ctx context.Context, _ *rpc.ConstructRequest) (*rpc.ConstructResponse, error) {
	return nil, w.fail(ctx)
}

func (w waiting) Call(ctx context.Context, _ *rpc.CallRequest) (*rpc.CallResponse, error) {
	return nil, w.fail(ctx)
}

func (w waiting) List(_ *rpc.ListRequest, stream listStream) error { return w.fail(stream.Context()) }

func TestConstructCallAndListPassThroughTheLayers(t *testing.T) {
	f := newFixture(t, func(next rpc.ResourceProviderServer, _ *provider.HostClient) rpc.ResourceProviderServer {
		return waiting{next}
	})
	_, _ = f.Cancel(t.Context(), &emptypb.Empty{})
	inputs := encoded(object{"password": secret("hunter2")})
	_, constructed := f.Construct(t.Context(), &rpc.ConstructRequest{Inputs: inputs})
	_, called := f.Call(t.Context(), &rpc.CallRequest{Args: inputs})
	for _, err := range []error{constructed, called, f.List(&rpc.ListRequest{Query: inputs}, streamWith{ctx: t.Context()})} {
		assert.Equal(t, "gave up on [secret]", status.Convert(err).Message())
	}
}

func TestFormat1IsReadAndStoredAsOnePrivateValue(t *testing.T) {
	f, inputs := newFixture(t), object{"text": "a"}
	old := resource.NewPropertyMapFromMap(object{"text": "a", "length": 1, "applied": "i=3&o=p", instanceKey: "MARK k1 k2", settledKey: "r1"})
	require.Equal(t, rpc.DiffResponse_DIFF_NONE, f.diff(old, inputs, inputs).GetChanges())
	state, err := f.read(old, inputs)
	require.NoError(t, err)
	require.Equal(t, object{"text": "a", "length": 1.0, "applied": "i=3&o=p", privateKey: "k=k1&k=k2&m=MARK&u=r1&v=2#i=3&o=p"}, state.Mappable())
	require.Zero(t, f.diffs+f.reads, "a resource that is up to date does not reach the bridge")

	f.revision = "r2"
	state, err = f.read(state, inputs)
	require.NoError(t, err)
	require.Equal(t, "i=3&o=p", f.notes, "the resource gets its notes back")
	require.Equal(t, "k=k1&k=k2&m=MARK&v=2#i=8", textOf(state, privateKey))
	require.Equal(t, "i=3&o=p", textOf(state, "applied"), "a refresh leaves the output alone")

	_, err = f.read(with(state, privateKey, resource.NewProperty("v=3")), inputs)
	require.ErrorContains(t, err, "newer plugin")
}

func TestAnOutputOfTheRevisionIsStoredWithoutARead(t *testing.T) {
	f, inputs := newFixture(t), object{"text": "a"}
	created := f.create(inputs)
	f.outputs = map[string]string{"outage": ""}
	state, err := f.read(created, inputs)
	require.NoError(t, err)
	require.Equal(t, created, state)

	f.outputs["outage"] = "down"
	state, err = f.read(state, inputs)
	require.NoError(t, err)
	require.Equal(t, with(created, "outage", resource.NewProperty("down")), state)
	require.Zero(t, f.reads)
}

func TestWhatDerivesFromASecretIsSecret(t *testing.T) {
	state := newFixture(t).create(object{"text": secret("hunter2"), "items": object{"a": "1", "b": secret("2")}})
	for _, name := range []resource.PropertyKey{"text", "length", "applied", privateKey} {
		assert.True(t, state[name].IsSecret(), name)
	}
	assert.Equal(t, resource.NewPropertyMapFromMap(object{"a": "1", "b": secret("2")}), state["items"].ObjectValue())
}

func TestEachValueThatBecomesSecretIsStoredAgain(t *testing.T) {
	f := newFixture(t)
	before, after := object{"items": object{"a": secret("1"), "b": "2"}}, object{"items": object{"a": secret("1"), "b": secret("2")}}
	state := f.create(before)
	require.Equal(t, []string{"items"}, f.diff(state, before, after).GetDiffs())
	require.Equal(t, rpc.DiffResponse_DIFF_NONE, f.diff(f.create(after), after, before).GetChanges())
}

func TestTextPassesTheBridgeByteForByte(t *testing.T) {
	f := newFixture(t)
	inputs := object{"text": "cafe\u0301", "items": object{"__meta": "\u2126", "__defaults": "d", "e\u0301": "x"}}
	state := f.create(inputs)
	require.Subset(t, state.Mappable(), inputs)
	composed := object{"text": "caf\u00e9", "items": object{"__meta": "m", "__defaults": "d", "e\u0301": "x"}}
	changes := f.diff(state, inputs, composed).GetDetailedDiff()
	require.Len(t, changes, 2)
	require.Contains(t, changes, "text")

	stored := resource.NewPropertyMapFromMap(object{"text": "caf\u00e9", "length": 5, "applied": "i=1"})
	decomposed := object{"text": "cafe\u0301"}
	require.Equal(t, rpc.DiffResponse_DIFF_NONE, f.diff(stored, decomposed, decomposed).GetChanges(), "as an older plugin stored it")
}

func TestAFailedCreateKeepsAStateThatTheEngineCanTake(t *testing.T) {
	f := newFixture(t)
	f.failure = errors.New("not ready: hunter2")
	_, err := f.Create(t.Context(), &rpc.CreateRequest{Urn: thingURN, Properties: encoded(object{
		"text": strings.Repeat("x", 2*maxFailedState), "items": object{"password": secret("hunter2")},
	})})
	r, err := new(wire).written("", nil, err)
	require.Equal(t, "not ready: [secret]", status.Convert(err).Message())
	require.Equal(t, "id", r.id)
	require.NotContains(t, r.state, resource.PropertyKey("text"))
	require.True(t, r.state["items"].ContainsSecrets())
	require.Regexp(t, `^a=\w+&k=key&m=\w+&v=2#i=7$`, textOf(r.state, privateKey), "it is not up to date")
}
