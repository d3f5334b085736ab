package host

import "context"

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

// Program is what a call knows of the program that the engine runs.
type Program interface {
	// Self is the call's resource.
	Self() Identity
	// Declares tells whether the program has declared a resource so far, under its name or its ID.
	Declares(resource Identity, id string) bool
	// Succeed makes the call's resource the new name of another, unless the program declares that one
	// too or it has a successor. It waits a moment for the program. Should the other be declared
	// later still, the update fails.
	Succeed(ctx context.Context, resource Identity, id string) bool
	// Awaited tells whether the engine is still there to store the call's result, as it is after Ctrl-C.
	Awaited() bool
}

type programKey struct{}

// WithProgram returns a context that carries p.
func WithProgram(ctx context.Context, p Program) context.Context {
	return context.WithValue(ctx, programKey{}, p)
}

// ProgramOf returns the context's Program. There is none under Terraform, which keeps a resource's
// address to itself.
func ProgramOf(ctx context.Context) (Program, bool) {
	p, ok := ctx.Value(programKey{}).(Program)
	return p, ok
}
