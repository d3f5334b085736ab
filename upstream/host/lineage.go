package host

import (
	"context"
	"strings"
	"time"
)

// Lineage is what the running command knows of a call's resource when the call begins. It is zero under
// Terraform, which keeps a resource's address to itself.
type Lineage struct {
	Self Identity
	// Mark tells the resource from all others, the one that it replaces included. It is empty for a resource
	// of pulumi-nomad, and for an import by an earlier release.
	Mark string
	// CreateIndex is that of the object which the resource holds, or 0 if its state has none.
	CreateIndex uint64
	// Prior is the object of the resource that a create replaces, and PriorIndex its create index, if known.
	Prior      Object
	PriorIndex uint64
	// CutOff is when an earlier command, which never learned the outcome, set out to make the object.
	CutOff time.Time
	// Successors are the other resources of this command that hold the object of a delete.
	Successors []Holder
	// Pending names a resource that was not created, and may stand for the object of a delete.
	Pending string
}

// ImportPrefix starts the Mark of a resource that was imported.
const ImportPrefix = "import-"

// Imported tells whether the resource came by its object through an import.
func (l Lineage) Imported() bool { return strings.HasPrefix(l.Mark, ImportPrefix) }

// Known is false under Terraform.
func (l Lineage) Known() bool { return l.Self != Identity{} }

// Holder returns the resource as a record of holders lists it.
func (l Lineage) Holder() Holder { return Holder{Mark: l.Mark, Name: l.Self.Name, Stack: l.Self.Stack} }

// Replaces tells whether a create takes the place of the resource that holds a live object.
func (l Lineage) Replaces(object Object, createIndex uint64) bool {
	return object.ID != "" && l.Prior == object && !differ(l.PriorIndex, createIndex)
}

// Lost tells whether the live object under the resource's name is another than the one that it holds.
func (l Lineage) Lost(createIndex uint64) bool { return differ(l.CreateIndex, createIndex) }

func differ(a, b uint64) bool { return a != 0 && b != 0 && a != b }

// Run takes what a call has to tell the running command, and answers what can change while the call lasts.
type Run interface {
	// Holds stores the create index of the resource's object.
	Holds(createIndex uint64)
	// HoldsPart says that the resource holds parts of an object, such as keys of a node's metadata.
	HoldsPart(...Object)
	// OtherHolders returns the other resources that have created or kept an object so far.
	OtherHolders(Object) []Holder
	// Foretell says in a preview what the update will bring about, to the resources that are previewed later.
	Foretell(event string)
	// Foretold tells whether a resource of any provider has foretold one of some events.
	Foretold(events ...string) bool
	// Note leaves word on this machine for the command that follows a killed one.
	Note(Attempt)
	// Declares tells whether the program has declared a resource so far.
	Declares(Identity) bool
	// AssumeGone waits until the command has nothing else to do, and tells whether the program has still
	// not declared a resource, under its name or its ID. If it does so later, the command fails.
	AssumeGone(ctx context.Context, resource Identity, id string) bool
	// Awaited tells whether the engine is still there to store the call's result, as it is after Ctrl-C.
	Awaited() bool
	// AtEnd runs a chore when the command ends, if the engine has stored the outcome of this call.
	AtEnd(chore func(context.Context))
}

// Attempt is a write that a create is about to make.
type Attempt int

// The attempts.
const (
	// Making makes an object. A retry gets Lineage.CutOff.
	Making Attempt = iota
	// Joining lists the resource in a record of holders. A retry gets the same Lineage.Mark.
	Joining
	// Refused takes the last attempt back.
	Refused
)

// Holder is a resource that manages an object. Name and Stack are for people: a copy of a stack has the same.
type Holder struct{ Mark, Name, Stack string }

// Object names a Nomad object of the resource's own kind. Namespace and Region are empty when the
// resource has no such attribute.
type Object struct{ ID, Namespace, Region string }

// Identity tells a resource from all others, from one update to the next.
type Identity struct {
	// Stack is "project/stack". Name is the resource's, and Type holds the types of its parents too.
	Stack, Type, Name string
	// Provider is the name of the resource's provider, which for a default one has the plugin's version.
	// ProviderID is random, and lasts until the stack is destroyed.
	Provider, ProviderID string
}

// SameStack tells stacks of one name apart, in two backends or before and after a destroy, by their
// providers. Where those have different names, the stack's name has to do.
func (i Identity) SameStack(other Identity) bool {
	return i.Stack == other.Stack && (i.Provider != other.Provider || i.ProviderID == other.ProviderID)
}

// SameResource tells whether both are one URN in one stack.
func (i Identity) SameResource(other Identity) bool {
	return i.SameStack(other) && i.Type == other.Type && i.Name == other.Name
}
