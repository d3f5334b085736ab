package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"sync"

	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"golang.org/x/sync/errgroup"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
)

const (
	markLength     = 12
	parallelChores = 32
)

// ownership keeps a replacement or a rename from deleting the live object. Pulumi creates before it
// deletes, and when Nomad knows an object by its name both steps mean the same one. So every
// resource that the program creates or keeps claims its object, and a delete leaves an object on which
// another resource has a claim. Other updates and stacks are the work of upstream's package holders.
type ownership struct {
	cluster Cluster
	ledger  *ledger
	// intents has the claims of resources that are yet to be created; see serveIntents.
	intents *ledger
	// forced returns the URNs that the engine was told to replace.
	forced func() []string

	// declared holds the URNs that the program has declared, and past the last pastResource seen of each.
	declared, past sync.Map

	mu     sync.Mutex
	chores []func(context.Context)
}

func newOwnership(cluster Cluster, engine *provider.HostClient) *ownership {
	return &ownership{cluster: cluster, ledger: newLedger(engine), intents: newLedger(engine), forced: sync.OnceValue(forcedReplacements)}
}

// pastResource is what a URN stood for before this update.
type pastResource struct {
	object host.Object
	// elsewhere is set when the resource may have been another provider's, and so in another cluster.
	elsewhere *private
}

func objectOf(id string, state resource.PropertyMap) host.Object {
	return host.Object{ID: id, Namespace: textOf(state, "namespace"), Region: textOf(state, "region")}
}

func (s *ownership) serve(ctx context.Context, c call, next handler) (result, error) {
	if c.urn == "" {
		return next(ctx, c)
	}
	holder := &holder{ownership: s, ctx: ctx, call: c}
	if err := s.before(holder); err != nil {
		return result{}, err
	}
	if c.method == remove && !c.Recorded && !c.HoldsParts {
		if successors, err := holder.Successors(objectOf(c.id, c.state)); err != nil {
			return result{}, err
		} else if len(successors) > 0 {
			host.From(ctx).Info(fmt.Sprintf("%q stays in Nomad: the resource %q now manages it", c.id, successors[0].Name))
			return result{}, nil
		}
	}
	h := host.From(ctx)
	h.Claims = holder
	r, err := next(host.With(ctx, h), c)
	holder.end(r, err)
	return r, cmp.Or(err, s.after(ctx, holder, r, err))
}

func (s *ownership) before(h *holder) error {
	c := h.call
	switch c.method {
	case check:
		// The engine checks a resource a second time when it replaces it, whatever the diff has said.
		if _, again := s.declared.LoadOrStore(c.urn, true); again {
			return s.ledger.withdraw(c.urn)
		}
		// No diff follows under replacementTrigger and replaceWith.
		if stored, err := readPrivate(c.oldState, ""); err == nil && textOf(c.oldState, "id") != "" {
			s.past.LoadOrStore(c.urn, pastResource{objectOf(textOf(c.oldState, "id"), c.oldState), stored})
		}
	case diff:
		// A refresh diffs resources that are on their way out too, but does not check them first.
		_, h.stays = s.declared.Load(c.urn)
		s.past.Store(c.urn, pastResource{object: objectOf(c.id, c.state)})
	case create, update, remove:
		h.stays, h.attempt = c.method != remove && !c.preview, findAttempt(c, s.cluster)
		switch c.method {
		case create:
			c.private.mark = cmp.Or(h.earlierMark(), rand.Text()[:markLength])
		case remove:
			// A replacement that deletes first may have had no diff.
			s.past.LoadOrStore(c.urn, pastResource{object: objectOf(c.id, c.state)})
		}
	}
	return nil
}

func (s *ownership) after(ctx context.Context, h *holder, r result, err error) error {
	c, object := h.call, objectOf(r.id, r.state)
	switch {
	case c.method == diff && err == nil && len(r.diff.GetReplaces()) == 0:
		return h.Hold(objectOf(c.id, c.state))
	case r.state == nil || r.id == "" || c.preview:
	case c.method == create, c.method == read && len(c.state) == 0:
		// A create or an import. The fingerprint lets a provider with another address honour its claim.
		c.private.fingerprint, c.private.address = s.cluster.Fingerprint(ctx, object.Region, c.Federated), s.addressDigest()
		return h.Hold(object)
	case c.method == update:
		c.private.address = s.addressDigest()
	case c.method == read:
		s.past.LoadOrStore(c.urn, pastResource{object: object})
	}
	return nil
}

func (s *ownership) addressDigest() string { return digest(s.cluster.Endpoint())[:6] }

// sameCluster errs towards yes, which keeps an object.
func (s *ownership) sameCluster(ctx context.Context, own, other claim, federated bool) bool {
	if own.Address == other.Address && own.Region == other.Region {
		return true
	}
	// Such a resource is from pulumi-nomad, so it has taken nothing over in this update.
	if other.Mark == "" && len(other.Fingerprint) == 0 {
		return false
	}
	live := s.cluster.Fingerprint(ctx, own.Region, federated)
	return len(live) == 0 || len(other.Fingerprint) == 0 || overlap(live, other.Fingerprint)
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(key string) bool { return slices.Contains(b, key) })
}

// finish does what was put off until the end of the command.
func (s *ownership) finish(ctx context.Context) {
	s.mu.Lock()
	chores := s.chores
	s.chores = nil
	s.mu.Unlock()
	var group errgroup.Group
	group.SetLimit(parallelChores)
	for _, chore := range chores {
		group.Go(func() error { chore(ctx); return nil })
	}
	_ = group.Wait()
}

func (s *ownership) close() {
	s.ledger.close()
	s.intents.close()
}
