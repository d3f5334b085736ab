// Package server wraps the bridge's gRPC server in layers that add what only Pulumi needs.
//
// rpc.go turns each request into a call, whose properties are Pulumi's own types. The call goes down
// through the layers of layers.go to the bridge, and its result comes back up through them.
package server

import (
	"cmp"
	"context"
	"os"
	"strings"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/cmdutil"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
)

// Plugin is what the server is built from.
type Plugin struct {
	Info   tfbridge.ProviderInfo
	Schema []byte
	// Traits is keyed by Terraform name.
	Traits  map[string]host.Traits
	Cluster Cluster
	// Extensions lie between the layers and the bridge, the first one outermost.
	Extensions []Extension
}

// Extension serves what the bridge cannot: it embeds next, and overrides Construct, Call, List, or the
// Invoke of a function of its own. Those requests arrive as the engine sent them, with their secret
// marks, a host.Host in the context, Ctrl-C and redacted errors. engine is nil until a plugin that was
// launched by hand gets its Attach.
type Extension func(next rpc.ResourceProviderServer, engine *provider.HostClient) rpc.ResourceProviderServer

// Cluster tells which cluster the configured provider talks to.
type Cluster interface {
	// Meta returns what the Terraform provider passes to its resources.
	Meta() any
	Endpoint() (address, region string)
	// Fingerprint returns values that no other cluster has, or none when it cannot.
	Fingerprint(ctx context.Context, region string, federated bool) []string
	// HasRegions tells whether there may be more than one.
	HasRegions(ctx context.Context) bool
}

// Main serves the plugin.
func Main(plugin Plugin) {
	if len(os.Args) == 2 && isInfoFlag(os.Args[1]) {
		tfbridge.Main(plugin.Info.Name, plugin.Info.Version, plugin.Info, plugin.Schema)
		return
	}
	// The bridge would print every error a second time, as a log line.
	if os.Getenv("TF_LOG") == "" {
		_ = os.Setenv("TF_LOG", "OFF")
	}
	plugin.Info.P.InitLogging(context.Background())
	cleanUp := func() {}
	err := provider.Main(plugin.Info.Name, func(engine *provider.HostClient) (rpc.ResourceProviderServer, error) {
		limitLogging()
		s := plugin.New(engine).(*server)
		cleanUp = s.Close
		return s, nil
	})
	cleanUp()
	if err != nil {
		cmdutil.ExitError(err.Error())
	}
}

func isInfoFlag(argument string) bool {
	name := strings.TrimLeft(argument, "-")
	return name == "version" || name == "get-provider-info"
}

// New returns the server. With no engine, its messages go nowhere.
func (p Plugin) New(engine *provider.HostClient) rpc.ResourceProviderServer {
	inner := tfbridge.NewProvider(context.Background(), engine, p.Info.Name, p.Info.Version, p.Info.P, p.Info, p.Schema)
	return p.around(longLists{inner, p.Info}, engine)
}

func (p Plugin) around(inner rpc.ResourceProviderServer, engine *provider.HostClient) *server {
	for i := len(p.Extensions) - 1; i >= 0; i-- {
		inner = p.Extensions[i](inner, engine)
	}
	s := &server{
		ResourceProviderServer: inner, types: p.resourceTypes(), functions: map[string]string{},
		session: newSession(engine), command: newCommand(p.Cluster, engine),
	}
	for name, function := range p.Info.DataSources {
		s.functions[function.Tok.String()] = name
	}
	s.layers = p.layers(s.session, s.command)
	return s
}

type resourceType struct {
	host.Traits
	// kind is the same for all types that manage one kind of object.
	kind string
	// computed holds the properties that Nomad may set, and whether each is an input too.
	computed map[string]bool
}

type resourceTypes map[string]resourceType

func (t resourceTypes) of(urn resource.URN) resourceType {
	if !urn.IsValid() {
		return resourceType{}
	}
	return t[urn.Type().String()]
}

func (p Plugin) resourceTypes() resourceTypes {
	types := resourceTypes{}
	for name, info := range p.Info.Resources {
		traits := p.Traits[name]
		t := resourceType{Traits: traits, kind: cmp.Or(traits.SameObjectAs, name), computed: map[string]bool{}}
		attributes := p.Info.P.ResourcesMap().Get(name).Schema()
		for attribute, s := range attributes.Range {
			if s.Computed() {
				t.computed[tfbridge.TerraformToPulumiNameV2(attribute, attributes, info.Fields)] = s.Optional()
			}
		}
		types[info.Tok.String()] = t
	}
	return types
}
