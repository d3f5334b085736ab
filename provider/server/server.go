// Package server wraps the bridge's gRPC server in layers that add what only Pulumi needs. Each
// layer embeds the next one and overrides the calls that it cares about.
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
	Traits  map[string]Traits
	Cluster Cluster
}

// Traits are the facts about a resource type that its schema does not hold.
type Traits struct {
	// SameObjectAs names another resource type that manages the same objects.
	SameObjectAs string
	// Federated objects are shared by all regions.
	Federated bool
	// HoldsParts is for resources that share an object. Each settles its own part through host.Hold.
	HoldsParts bool
	// HasJobSpec is for the resource whose input spec is a typed job.
	HasJobSpec bool
	// Compact is for resources that a stack can have by the thousand; see compact.
	Compact bool
	// Derived lists the outputs that are secret when one of the inputs in Sources is.
	Sources, Derived []string
}

// Cluster tells which cluster the configured provider talks to.
type Cluster interface {
	Endpoint() (address, region string)
	// Fingerprint returns values that no other cluster has, or none when it cannot.
	Fingerprint(ctx context.Context, region string, federated bool) []string
	// Revision returns that of a settled resource's object, and the context for a read that follows.
	Revision(ctx context.Context, object host.Object) (string, context.Context)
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
	err := provider.Main(plugin.Info.Name, func(engine *provider.HostClient) (rpc.ResourceProviderServer, error) {
		return plugin.layers(engine), nil
	})
	if err != nil {
		cmdutil.ExitError(err.Error())
	}
}

func isInfoFlag(argument string) bool {
	name := strings.TrimLeft(argument, "-")
	return name == "version" || name == "get-provider-info"
}

// layers builds the server from the inside out.
func (p Plugin) layers(engine *provider.HostClient) rpc.ResourceProviderServer {
	types := p.resourceTypes()
	server := tfbridge.NewProvider(context.Background(), engine, p.Info.Name, p.Info.Version, p.Info.P, p.Info, p.Schema)
	server = compact{server, types}
	server = diffs{server, types}
	server = shortcuts{server, p.Cluster}
	server = &ownership{ResourceProviderServer: server, types: types, cluster: p.Cluster, ledger: newLedger(engine)}
	server = secrets{server, types, p.Info}
	server = typedJobs{server, types}
	return newCalls(server, engine)
}

type resourceType struct {
	Traits
	// kind is the same for all types that manage one kind of object.
	kind string
	// computed holds the properties that Nomad may set, and whether each is an input too.
	computed map[string]bool
}

type resourceTypes map[string]resourceType

func (t resourceTypes) of(urn string) resourceType { return t[resource.URN(urn).Type().String()] }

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
