package upstream

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job"
)

type (
	// Listed is an object that a cluster has.
	Listed = crud.Listed
	// JobDeclaration is what a program says to have a live job as it is.
	JobDeclaration = job.Declaration
)

// AllNamespaces stands for every namespace in a Filter.
const AllNamespaces = api.AllNamespacesNamespace

// Filter narrows a list. Its zero value lets everything through.
type Filter struct {
	Namespace string
	// Prefix is what the objects' names start with.
	Prefix string
}

// Inventory finds and reads the objects of a cluster, by the Terraform name of their resource.
type Inventory struct {
	Connection
	definitions map[string]crud.Definition
}

// NewInventory returns the inventory of a cluster. Lists and Attributes need no connection.
func NewInventory(connection Connection) Inventory {
	inventory := Inventory{connection, map[string]crud.Definition{}}
	for _, service := range services() {
		maps.Copy(inventory.definitions, service.Resources)
	}
	return inventory
}

// Lists tells whether a resource's objects can be listed.
func (i Inventory) Lists(resource string) bool { return i.definitions[resource].List != nil }

// Attributes returns a resource's schema.
func (i Inventory) Attributes(resource string) map[string]*schema.Schema {
	return i.definitions[resource].Schema
}

// Traits returns what a resource's schema cannot say.
func (i Inventory) Traits(resource string) host.Traits { return i.definitions[resource].Traits }

// Namespaced tells whether a resource's objects live in namespaces.
func (i Inventory) Namespaced(resource string) bool {
	return i.Attributes(resource)["namespace"] != nil
}

// List returns the objects that the token may see, sorted by their import IDs.
func (i Inventory) List(ctx context.Context, resource string, filter Filter) ([]Listed, error) {
	var namespace string
	if i.Namespaced(resource) {
		namespace = cmp.Or(filter.Namespace, AllNamespaces)
	}
	all, err := i.definitions[resource].List(ctx, i.client, namespace)
	if err != nil {
		return nil, err
	}
	// Nomad's own prefix parameter means another field for each kind, or nothing.
	all = slices.DeleteFunc(all, func(object Listed) bool { return !strings.HasPrefix(object.Name, filter.Prefix) })
	slices.SortFunc(all, func(a, b Listed) int { return strings.Compare(a.ID, b.ID) })
	return all, nil
}

// Import returns the state that the resource's import gives.
func (i Inventory) Import(ctx context.Context, resource, id string) (*schema.ResourceData, error) {
	return i.definitions[resource].Import(ctx, i.client, id)
}

// DeclareJob describes a job by its stored source if it can and typed is false, and otherwise by a spec.
func (i Inventory) DeclareJob(ctx context.Context, id string, typed bool) (JobDeclaration, error) {
	return job.Declare(ctx, i.client, id, typed)
}

// ReproduceJob describes a job by a spec, or by a job file that needs no variables.
func (c Connection) ReproduceJob(ctx context.Context, id string, asFile bool) (JobDeclaration, error) {
	return job.Reproduce(ctx, c.client, id, asFile)
}

// SeesEverything is false when Nomad may leave objects out of a list, which it does without a word.
func (i Inventory) SeesEverything(ctx context.Context) bool {
	var self api.ACLToken
	err := i.client.Get(ctx, "/v1/acl/token/self", &self)
	// Without ACLs, Nomad refuses the call or answers with a token of this name.
	return self.Type == "management" || self.AccessorID == "acls-disabled" || crud.IsUnsupported(err)
}

// IsForbidden tells whether the token lacks a capability.
func IsForbidden(err error) bool { return client.IsForbidden(err) }

// IsNotFound tells whether the object does not exist.
func IsNotFound(err error) bool { return client.IsNotFound(err) }

// IsUnsupported tells whether the cluster's version, edition or settings lack the kind of object.
func IsUnsupported(err error) bool { return crud.IsUnsupported(err) }
