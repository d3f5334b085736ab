// Package nodepool manages and reads node pools.
package nodepool

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/codec"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

// Service returns the package's resource and data sources.
func Service() crud.Service {
	return crud.Service{
		Resources:   map[string]crud.Definition{"nomad_node_pool": resource()},
		DataSources: map[string]*schema.Resource{"nomad_node_pool": lookup(), "nomad_node_pools": list()},
	}
}

const (
	kind         = "node pool"
	endpoint     = "/v1/node/pool"
	listEndpoint = "/v1/node/pools"

	enabled, disabled = "enabled", "disabled"
)

func attributes() attr.Schema {
	return attr.Schema{
		"name": attr.String("The node pool's name: up to 128 letters, digits, hyphens and underscores.",
			attr.PoolName, attr.Required, attr.Replaces),
		"description": attr.String("What the node pool is for, in up to 256 bytes.", attr.Label),
		"meta":        attr.StringMap("Free-form labels."),
		"node_identity_ttl": attr.Duration("How long the identity of each of its nodes lasts before it is renewed: "+
			"`24h` by default. Needs Nomad 1.11.", attr.OptionalComputed),
		"scheduler_config": attr.Block("Overrides the cluster's scheduler settings in the pool. Needs Nomad Enterprise.", attr.Schema{
			"scheduler_algorithm": attr.String("`binpack` or `spread`. Unset or empty follows the cluster.",
				attr.OneOf(string(api.SchedulerAlgorithmBinpack), string(api.SchedulerAlgorithmSpread), "")),
			"memory_oversubscription": attr.String("`enabled` or `disabled`. Unset or empty follows the cluster.",
				attr.OneOf(enabled, disabled, "")),
		}),
	}
}

type model struct {
	Name        string            `tf:"name"`
	Description string            `tf:"description"`
	Meta        map[string]string `tf:"meta"`
	IdentityTTL string            `tf:"node_identity_ttl" from:"program"`
	Scheduler   *scheduler        `tf:"scheduler_config"`
}

type scheduler struct {
	Algorithm        api.SchedulerAlgorithm `tf:"scheduler_algorithm"`
	Oversubscription string                 `tf:"memory_oversubscription"`
}

func (m model) builtIn() bool { return m.Name == api.NodePoolDefault || m.Name == api.NodePoolAll }

func (m model) toAPI() *api.NodePool {
	pool := &api.NodePool{
		Name: m.Name, Description: m.Description, Meta: m.Meta, NodeIdentityTTL: attr.ParseDuration(m.IdentityTTL),
	}
	if s := codec.KeepEmptyBlock(m.Scheduler, nil); s != nil {
		pool.SchedulerConfiguration = &api.NodePoolSchedulerConfiguration{SchedulerAlgorithm: s.Algorithm}
		if s.Oversubscription != "" {
			pool.SchedulerConfiguration.MemoryOversubscriptionEnabled = new(s.Oversubscription == enabled)
		}
	}
	return pool
}

func fromAPI(pool api.NodePool) model {
	m := model{Name: pool.Name, Description: pool.Description, Meta: pool.Meta}
	if pool.NodeIdentityTTL != 0 {
		m.IdentityTTL = pool.NodeIdentityTTL.String()
	}
	if s := pool.SchedulerConfiguration; s != nil {
		m.Scheduler = &scheduler{Algorithm: s.SchedulerAlgorithm}
		if on := s.MemoryOversubscriptionEnabled; on != nil {
			m.Scheduler.Oversubscription = map[bool]string{true: enabled, false: disabled}[*on]
		}
	}
	return m
}

func resource() crud.Definition {
	return crud.Resource[model]{
		Traits: host.Traits{Federated: true},

		Kind: kind,
		Description: "A node pool: a group of clients that jobs are placed in together. The built-in pools " +
			"`default` and `all` can be named, but never change or go.",
		Schema:      attributes(),
		Identity:    []string{"name"},
		Existing:    crud.Named(func(m model) string { return m.Name }),
		BuiltIn:     model.builtIn,
		ImportForm:  "the node pool's name",
		List:        crud.ListNames(listEndpoint, api.NodePoolDefault, api.NodePoolAll),
		Read:        read,
		Path:        crud.At(endpoint),
		MadeByNomad: madeForAClient,
		Create: func(ctx context.Context, c *client.Client, want model) (string, error) {
			if err := checkVersion(ctx, c, want); err != nil {
				return "", err
			}
			return crud.Created(want.Name, c.Put(ctx, listEndpoint, want.toAPI(), nil))
		},
		Update: update,
		Ready:  checkKept,
		Delete: func(ctx context.Context, c *client.Client, name string, _ model) error {
			err := c.Delete(ctx, client.Path(endpoint, name), nil)
			if client.Says(err, "non-terminal") || client.Says(err, "has nodes") {
				return fmt.Errorf("%w; move or remove those first", err)
			}
			return err
		},
	}.Build()
}

// madeForAClient recognises the bare pool that Nomad makes when a client names one that does not exist.
func madeForAClient(ctx context.Context, c *client.Client, live model) (bool, error) {
	if live.Description != "" || len(live.Meta) > 0 || live.Scheduler != nil {
		return false, nil
	}
	var nodes []struct{}
	err := c.Get(ctx, client.Path(endpoint, live.Name, "nodes"), &nodes, client.Param("per_page", "1"), client.MayBeDenied())
	if client.IsForbidden(err) {
		return false, nil
	}
	return len(nodes) > 0, err
}

func get(ctx context.Context, c *client.Client, name string) (model, error) {
	var pool api.NodePool
	err := c.Get(ctx, client.Path(endpoint, name), &pool)
	return fromAPI(pool), err
}

func read(ctx context.Context, c *client.Client, name string, known model) (model, error) {
	live, err := get(ctx, c, name)
	live.Scheduler = codec.KeepEmptyBlock(live.Scheduler, known.Scheduler)
	// What a program leaves to Nomad must not differ from what Nomad then chose.
	if known.builtIn() && known.Description == "" {
		live.Description = ""
	}
	if known.IdentityTTL != "" && !known.setsTTL() {
		live.IdentityTTL = known.IdentityTTL
	}
	return live, err
}

func update(ctx context.Context, c *client.Client, name string, prior, want model) error {
	if err := checkVersion(ctx, c, want); err != nil {
		return err
	}
	if want.IdentityTTL == "" {
		// It was only read from Nomad, and stays as it is there.
		prior.IdentityTTL = ""
	}
	if !want.builtIn() {
		return c.Patch(ctx, client.Path(endpoint, name), listEndpoint, prior.toAPI(), want.toAPI())
	}
	live, err := read(ctx, c, name, want)
	if different := codec.Differences(attributes(), want, live); err == nil && len(different) > 0 {
		return fmt.Errorf("it is built in, and Nomad allows no change to it: remove %s", strings.Join(different, ", "))
	}
	return err
}

const identityTTLSince = "1.11.0"

func (m model) setsTTL() bool { return attr.ParseDuration(m.IdentityTTL) != 0 }

func checkVersion(ctx context.Context, c *client.Client, want model) error {
	if !want.setsTTL() {
		return nil
	}
	return c.Require(ctx, identityTTLSince, "nodeIdentityTtl")
}

// checkKept stands in for checkVersion when the token may not see the version.
func checkKept(ctx context.Context, c *client.Client, name string, want model) error {
	if !want.setsTTL() {
		return nil
	}
	if live, err := get(ctx, c, name); err == nil && !live.setsTTL() {
		return fmt.Errorf("nodeIdentityTtl needs Nomad %s or newer, and this cluster has dropped it", identityTTLSince)
	}
	return nil
}
