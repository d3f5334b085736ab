// Package host is the contract between the Terraform provider and the program that runs it. The
// Pulumi plugin puts a Host in the context of each call; under Terraform there is none.
package host

import (
	"context"

	"github.com/puluminomad/pulumi-nomad/upstream/redact"
)

// Host is what Terraform's protocol does not carry. Each part is the work of one layer of the
// plugin's server, and code that needs only one part takes only that.
type Host struct {
	Reporter
	Secrets
	Planner
	Run
	Lineage Lineage
}

// Reporter shows messages to the user. Unlike the text of an error, they are never stored in state.
type Reporter interface {
	// Status shows a passing line of progress.
	Status(message string)
	// Info shows a message that stays in the output.
	Info(message string)
	// Warn shows a warning that stays in the output.
	Warn(message string)
	// Explain shows more about the error that the call is about to return.
	Explain(message string)
}

// Secrets knows what is secret in a call.
type Secrets interface {
	// Secret tells whether the input at a path of Pulumi property names and list indexes is, holds or
	// lies inside a secret. With no path it asks about all inputs, the old ones included.
	Secret(path ...string) bool
	// StoredSecret is Secret for the output at a path in the resource's stored state.
	StoredSecret(path ...string) bool
	// Redactor starts out with the call's inputs. Every message and error passes through it.
	Redactor() *redact.Redactor
}

// Planner connects a resource's CustomizeDiff with the engine's steps.
type Planner interface {
	// Previewing is true while a preview plans a create or an update, which happens once a resource.
	Previewing() bool
	// Updating is true once the engine has chosen an update, which cannot become a replacement any more.
	Updating() bool
	// IgnoredChanges returns the paths of the ignoreChanges option, as Pulumi property names and list
	// indexes. A step may be "*".
	IgnoredChanges() [][]string
	// KeepsIdentity reports, while planning, that the object keeps its name. If it has to be
	// replaced, the old one must then go first.
	KeepsIdentity()
	// UpToDate reports, while storing a state, that planning will find nothing to do for as long as the
	// inputs stay the same, so the host may skip it. It may also skip a read for as long as
	// Traits.Revision gives the same revision, unless that is empty.
	UpToDate(revision string)
}

type contextKey struct{}

// With returns a context that carries h.
func With(ctx context.Context, h Host) context.Context {
	return context.WithValue(ctx, contextKey{}, h)
}

// From returns the context's Host, or one that knows nothing and writes to Terraform's log.
func From(ctx context.Context) Host {
	if h, ok := ctx.Value(contextKey{}).(Host); ok {
		return h
	}
	return Host{Reporter: terraform{}, Secrets: terraform{}, Planner: terraform{}, Run: terraform{}}
}
