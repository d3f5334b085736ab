// Package namespace manages and reads namespaces.
package namespace

import (
	"context"
	"fmt"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

// Service returns the package's resource and data sources.
func Service() crud.Service {
	return crud.Service{
		Resources:   map[string]crud.Definition{"nomad_namespace": resource()},
		DataSources: map[string]*schema.Resource{"nomad_namespace": lookup(), "nomad_namespaces": list()},
	}
}

func attributes() attr.Schema {
	return attr.Schema{
		"name":                  attr.String("The namespace's name: up to 128 letters, digits and hyphens.", attr.Name, attr.Required, attr.Replaces),
		"description":           attr.String("What the namespace is for, in up to 256 bytes.", attr.Label),
		"quota":                 attr.String("The quota specification that limits the namespace. Needs Nomad Enterprise.", attr.Name),
		"meta":                  attr.StringMap("Free-form labels."),
		"required_extra_claims": attr.StringMap("Claims that every workload identity in the namespace gets. Needs Nomad 2."),
		"optional_extra_claims": attr.StringMap("Claims that a workload identity in the namespace gets when it asks for them. " +
			"Needs Nomad 2."),
		"capabilities": attr.Block("Limits on what the namespace's jobs may use.", attr.Schema{
			"enabled_task_drivers":   attr.StringList("The only task drivers that jobs may use."),
			"disabled_task_drivers":  attr.StringList("Task drivers that jobs may not use."),
			"enabled_network_modes":  attr.StringList("The only network modes that jobs may use."),
			"disabled_network_modes": attr.StringList("Network modes that jobs may not use."),
		}),
		"node_pool_config": accessAttribute("node_pool_config", "node pool", attr.OptionalComputed),
		"vault_config":     accessAttribute("vault_config", "Vault cluster", clusterDefault),
		"consul_config":    accessAttribute("consul_config", "Consul cluster", clusterDefault),
	}
}

// clusterDefault accepts the name that Nomad gives a Vault or Consul cluster when the program gives none.
var clusterDefault = attr.Equivalent(func(a, b string) bool { return a == "default" && b == "" })

func accessAttribute(name, thing string, defaultOptions ...attr.Option) *schema.Schema {
	return attr.Block("Which "+thing+"s the namespace's jobs may use. Needs Nomad Enterprise.", attr.Schema{
		"default": attr.String("The "+thing+" of jobs that name none.", defaultOptions...),
		"allowed": attr.StringSet("The only "+thing+"s allowed besides the default; `*` is a wildcard.",
			attr.ConflictsWith(name+".0.denied")),
		"denied": attr.StringSet("The "+thing+"s that are not allowed; `*` is a wildcard.",
			attr.ConflictsWith(name+".0.allowed")),
	}, attr.OptionalComputed)
}

type model struct {
	Name           string            `tf:"name"`
	Description    string            `tf:"description"`
	Quota          string            `tf:"quota"`
	Meta           map[string]string `tf:"meta"`
	RequiredClaims map[string]string `tf:"required_extra_claims"`
	OptionalClaims map[string]string `tf:"optional_extra_claims"`
	Capabilities   *capabilities     `tf:"capabilities"`
	NodePools      *access           `tf:"node_pool_config" from:"program"`
	Vault          *access           `tf:"vault_config" from:"program"`
	Consul         *access           `tf:"consul_config" from:"program"`
}

type capabilities struct {
	EnabledTaskDrivers   []string `tf:"enabled_task_drivers"`
	DisabledTaskDrivers  []string `tf:"disabled_task_drivers"`
	EnabledNetworkModes  []string `tf:"enabled_network_modes"`
	DisabledNetworkModes []string `tf:"disabled_network_modes"`
}

type access struct {
	Default string   `tf:"default"`
	Allowed []string `tf:"allowed"`
	Denied  []string `tf:"denied"`
}

func (m model) toAPI() api.Namespace {
	namespace := api.Namespace{
		Name: m.Name, Description: m.Description, Quota: m.Quota, Meta: m.Meta,
		RequiredExtraClaims: m.RequiredClaims, OptionalExtraClaims: m.OptionalClaims,
		NodePoolConfiguration: (*api.NamespaceNodePoolConfiguration)(m.NodePools),
		VaultConfiguration:    (*api.NamespaceVaultConfiguration)(m.Vault),
		ConsulConfiguration:   (*api.NamespaceConsulConfiguration)(m.Consul),
	}
	if c := m.Capabilities; c != nil {
		namespace.Capabilities = &api.NamespaceCapabilities{
			EnabledTaskDrivers: c.EnabledTaskDrivers, DisabledTaskDrivers: c.DisabledTaskDrivers,
			EnabledNetworkModes: c.EnabledNetworkModes, DisabledNetworkModes: c.DisabledNetworkModes,
		}
	}
	return namespace
}

// declaredBefore returns the part of a stored block that an update to want may change. The rest was
// only read from Nomad, and stays as it is there.
func declaredBefore(prior, want *access) *access {
	if prior == nil || want == nil {
		return nil
	}
	// State cannot tell an empty allow list from none, and Nomad refuses one beside a deny list.
	if prior.Allowed == nil && len(want.Denied) > 0 {
		prior.Allowed = []string{}
	}
	return prior
}

func update(ctx context.Context, c *client.Client, name string, prior, want model) error {
	if err := checkVersion(ctx, c, want); err != nil {
		return err
	}
	prior.NodePools = declaredBefore(prior.NodePools, want.NodePools)
	prior.Vault = declaredBefore(prior.Vault, want.Vault)
	prior.Consul = declaredBefore(prior.Consul, want.Consul)
	if prior.NodePools != nil && want.NodePools.Default == "" {
		prior.NodePools.Default = ""
	}
	return explainQuota(c.Patch(ctx, client.Path(endpoint, name), endpoint, prior.toAPI(), want.toAPI()))
}

func fromAPI(namespace api.Namespace) model {
	m := model{
		Name: namespace.Name, Description: namespace.Description, Quota: namespace.Quota, Meta: namespace.Meta,
		RequiredClaims: namespace.RequiredExtraClaims, OptionalClaims: namespace.OptionalExtraClaims,
		NodePools: (*access)(namespace.NodePoolConfiguration),
		Vault:     (*access)(namespace.VaultConfiguration),
		Consul:    (*access)(namespace.ConsulConfiguration),
	}
	if c := namespace.Capabilities; c != nil {
		m.Capabilities = &capabilities{
			EnabledTaskDrivers: c.EnabledTaskDrivers, DisabledTaskDrivers: c.DisabledTaskDrivers,
			EnabledNetworkModes: c.EnabledNetworkModes, DisabledNetworkModes: c.DisabledNetworkModes,
		}
	}
	return m
}

const endpoint = "/v1/namespace"

func resource() crud.Definition {
	return crud.Resource[model]{
		Traits: host.Traits{Federated: true},

		Kind: "namespace",
		Description: "A namespace, which separates the jobs, variables and volumes of one team or environment " +
			"from the others. The built-in `default` namespace can be managed too, and is reset in place of being deleted.",
		Schema:     attributes(),
		Identity:   []string{"name"},
		Path:       crud.At(endpoint),
		Existing:   crud.Named(func(m model) string { return m.Name }),
		BuiltIn:    func(m model) bool { return m.Name == api.DefaultNamespace },
		ImportForm: "the namespace's name",
		List:       crud.ListNames("/v1/namespaces", api.DefaultNamespace),
		Read:       read,
		Create: func(ctx context.Context, c *client.Client, want model) (string, error) {
			if err := checkVersion(ctx, c, want); err != nil {
				return "", err
			}
			if err := c.Put(ctx, endpoint, want.toAPI(), nil); err != nil {
				return "", explainQuota(err)
			}
			return want.Name, nil
		},
		Update: update,
		Ready:  checkKept,
		Delete: remove,
		Reset:  reset,
	}.Build()
}

func get(ctx context.Context, c *client.Client, name string) (model, error) {
	var namespace api.Namespace
	err := c.Get(ctx, client.Path(endpoint, name), &namespace)
	return fromAPI(namespace), err
}

// read leaves out the claims of a resource that declares none: they may be older than those inputs.
func read(ctx context.Context, c *client.Client, name string, known model) (model, error) {
	live, err := get(ctx, c, name)
	if importing := known.Name == ""; !importing && !known.hasClaims() {
		live.RequiredClaims, live.OptionalClaims = nil, nil
	}
	return live, err
}

const claimsSince, claimsFeature = "2.0.0", "setting requiredExtraClaims or optionalExtraClaims"

func (m model) hasClaims() bool { return len(m.RequiredClaims)+len(m.OptionalClaims) > 0 }

func checkVersion(ctx context.Context, c *client.Client, want model) error {
	if !want.hasClaims() {
		return nil
	}
	return c.Require(ctx, claimsSince, claimsFeature)
}

// checkKept fails when the server has dropped the claims, as one that does not know them does.
func checkKept(ctx context.Context, c *client.Client, name string, want model) error {
	if !want.hasClaims() {
		return nil
	}
	// A server that knows a field lists it, also in a region that the write has not reached yet.
	var fields map[string]any
	if c.Get(ctx, client.Path(endpoint, name), &fields) != nil {
		return nil
	}
	_, required := fields["RequiredExtraClaims"]
	if _, optional := fields["OptionalExtraClaims"]; !required && !optional {
		return c.TooOld(ctx, claimsSince, claimsFeature)
	}
	return nil
}

// explainQuota is needed because Nomad Community reports every quota as missing.
func explainQuota(err error) error {
	if client.Says(err, "non-existent quota") {
		return fmt.Errorf("%w; create the quota specification first, which needs Nomad Enterprise", err)
	}
	return err
}
