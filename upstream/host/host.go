// Package host is the contract between the Terraform provider and the program that runs it. The
// Pulumi plugin puts a Host in the context of each call; under Terraform there is none.
package host

import (
	"context"
	"log"
)

// Host shows messages to the user, and knows things about the running call that Terraform's
// protocol does not carry.
type Host interface {
	// Status shows a passing line of progress.
	Status(message string)
	// Info shows a message that stays in the output.
	Info(message string)
	// Warn shows a warning that stays in the output.
	Warn(message string)
	// Previewing is true while a preview plans a create or an update, which happens once a resource.
	Previewing() bool
	// Secret tells whether the input at a path of Pulumi property names and list indexes is, holds or
	// lies inside a secret. With no path it asks about all inputs.
	Secret(path ...string) bool
	// Replacing returns the object that the resource being created already holds.
	Replacing() (Object, bool)
	// KeepsIdentity reports, while planning, that the object keeps its name. If it has to be
	// replaced, the old one must then go first.
	KeepsIdentity()
	// Settled reports, while storing a state, that planning will find nothing to do for as long as the
	// inputs stay the same. The host may then skip it. It may also skip a read for as long as the
	// object has the given revision, unless that is empty.
	Settled(revision string)
	// Hold tells the other resources of the running update that this one holds an object besides the
	// one of its own ID, such as one key of a node's metadata.
	Hold(Object) error
	// HeldByAnother tells whether another resource has created or kept an object so far in the
	// running update. It does not tell clusters apart, so the ID must hold a UUID.
	HeldByAnother(Object) (bool, error)
}

// Object names a Nomad object of the resource's own kind.
type Object struct {
	ID string
	// Namespace and Region are empty when the resource has no such attribute.
	Namespace string
	Region    string
}

type contextKey struct{}

// With returns a context that carries h.
func With(ctx context.Context, h Host) context.Context {
	return context.WithValue(ctx, contextKey{}, h)
}

// From returns the context's Host, or one that writes to Terraform's log.
func From(ctx context.Context) Host {
	if h, ok := ctx.Value(contextKey{}).(Host); ok {
		return h
	}
	return terraform{}
}

type terraform struct{}

func (terraform) Status(message string)     { log.Print("[DEBUG] ", message) }
func (terraform) Info(message string)       { log.Print("[INFO] ", message) }
func (terraform) Warn(message string)       { log.Print("[WARN] ", message) }
func (terraform) Previewing() bool          { return false }
func (terraform) Secret(...string) bool     { return false }
func (terraform) Replacing() (Object, bool) { return Object{}, false }
func (terraform) KeepsIdentity()            {}
func (terraform) Settled(string)            {}

func (terraform) Hold(Object) error                  { return nil }
func (terraform) HeldByAnother(Object) (bool, error) { return false, nil }
