package host

import (
	"context"
	"time"
)

// Claims tells which resource of the running update holds which object.
type Claims interface {
	Attempts
	// Holder returns the resource of the call. It is zero where the host cannot tell resources apart.
	Holder() Holder
	// Replacing returns the object that the resource being created already holds, where that is known.
	Replacing() (Object, bool)
	// Replaces tells whether the resource being created takes the place of one that holds an object. Under
	// --replace the engine does not say which object that is, and this is true for any.
	Replaces(Object) bool
	// Hold tells the other resources that this one holds an object besides the one of its own ID, such
	// as one key of a node's metadata.
	Hold(Object) error
	// HeldByAnother tells whether another resource has created or kept an object so far. It does not
	// tell clusters apart, so the ID must hold a UUID.
	HeldByAnother(Object) (bool, error)
	// Successors returns the other resources that have created or kept an object in this cluster.
	Successors(Object) ([]Holder, error)
	// AtEnd runs a chore when the command ends, by when the engine has stored the outcome of this call.
	// A command that is killed runs none.
	AtEnd(chore func(context.Context))
}

// Attempts keeps a note on this machine while a create is under way. Without one, a create that follows
// a killed one cannot tell its own object from somebody else's. The host drops the note when the call succeeds.
type Attempts interface {
	// NoteMaking goes before the write that makes an object.
	NoteMaking()
	// NoteAdopting goes before the write of a record that lists the resource. A retry keeps its Mark.
	NoteAdopting()
	// DropNote says that the write was refused.
	DropNote()
	// CutOff returns when an earlier run, which never learned the outcome, set out to make the object.
	CutOff() (time.Time, bool)
}

// Holder is a resource that manages an object.
type Holder struct {
	// Mark is random, and tells the resource from all others, the one that it replaces included. It is empty
	// for a resource that was imported, or that pulumi-nomad made.
	Mark string
	// Name and Stack are for people. A copy of a stack can have the same.
	Name, Stack string
}

// Object names a Nomad object of the resource's own kind.
type Object struct {
	ID string
	// Namespace and Region are empty when the resource has no such attribute.
	Namespace string
	Region    string
}
