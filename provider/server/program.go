package server

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
)

// quietPeriod is how long a program must declare nothing new before a missing resource counts as gone.
// The engine does not say when a program has ended, and runs creates before it has.
const quietPeriod = 2 * time.Second

// program follows which resources the program declares, so that a create can tell a renamed resource
// from a second one like it.
type program struct {
	quietPeriod time.Duration

	mu                   sync.Mutex
	provider, providerID string
	// declared holds resources by name and by ID, and successors holds by both who has taken one's place.
	declared   map[declaration]bool
	successors map[declaration]host.Identity
	lastHeard  time.Time
}

// declaration has a type and a name, or else an ID.
type declaration struct{ kind, name, id string }

func byName(i host.Identity) declaration { return declaration{kind: i.Type, name: i.Name} }

func newProgram() *program {
	return &program{quietPeriod: quietPeriod, declared: map[declaration]bool{}, successors: map[declaration]host.Identity{}}
}

func (p *program) serve(ctx context.Context, c call, next handler) (result, error) {
	if !c.urn.IsValid() {
		return next(ctx, c)
	}
	self, err := p.hear(c)
	if err != nil {
		return result{}, err
	}
	return next(host.WithProgram(ctx, programCall{p, self, ctx}), c)
}

// configuredAs notes the provider's own URN and ID, which the engine sends with its settings.
func (p *program) configuredAs(urn resource.URN, id string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.providerID = id; urn.IsValid() {
		p.provider = urn.Name()
	}
}

// hear notes what a call shows of the program, and fails if that disproves a rename.
func (p *program) hear(c call) (host.Identity, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	self := host.Identity{
		Stack: string(c.urn.Project()) + "/" + string(c.urn.Stack()), Type: string(c.urn.QualifiedType()), Name: c.urn.Name(),
		Provider: p.provider, ProviderID: p.providerID,
	}
	seen := byName(self)
	switch {
	case c.method == check:
	// A refresh diffs resources that are on their way out too, but does not check them first.
	// A resource whose dependency has failed is not checked either, and gets only the preview of an update.
	case c.method == diff && p.declared[seen], c.method == update:
		seen = declaration{id: c.id}
	case c.method == remove && p.successors[declaration{id: c.id}] == self:
		return self, fmt.Errorf("the replacement of %q has run nothing: it was taken for a rename, as the resource had "+
			"another name when it last ran. Replace it once more", self.Name)
	default:
		return self, nil
	}
	p.declared[seen], p.lastHeard = true, time.Now()
	if successor, ok := p.successors[seen]; ok {
		return self, fmt.Errorf("%[1]q has the inputs of %[2]q, and the program declares %[2]q so much later that %[1]q was "+
			"taken for its new name, and runs nothing. Give %[1]q triggers of its own", successor.Name, self.Name)
	}
	return self, nil
}

// programCall is a call's host.Program.
type programCall struct {
	*program
	self host.Identity
	// request ends when the engine does, and not on Ctrl-C.
	request context.Context
}

func (c programCall) Self() host.Identity { return c.self }

func (c programCall) Awaited() bool { return c.request.Err() == nil }

func (c programCall) Declares(other host.Identity, id string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.declared[byName(other)] || id != "" && c.declared[declaration{id: id}]
}

func (c programCall) Succeed(ctx context.Context, other host.Identity, id string) bool {
	const pause = 50 * time.Millisecond
	for ; ctx.Err() == nil; time.Sleep(pause) {
		if succeeds, settled := c.trySucceed(byName(other), declaration{id: id}); settled {
			return succeeds
		}
	}
	return false
}

func (c programCall) trySucceed(name, id declaration) (succeeds, settled bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if successor, taken := c.successors[id]; taken {
		return successor == c.self, true
	}
	if c.declared[name] || c.declared[id] {
		return false, true
	}
	if time.Since(c.lastHeard) < c.quietPeriod {
		return false, false
	}
	c.successors[name], c.successors[id] = c.self, c.self
	return true, true
}
