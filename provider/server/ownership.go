package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
)

const markLength = 12

// ownership keeps a replacement or a rename from deleting the live object. Pulumi creates before it
// deletes, and when Nomad knows an object by its name both steps mean the same one. So every
// resource that the program creates or keeps claims its object, and a delete is skipped while
// another resource has a claim on it.
type ownership struct {
	cluster Cluster
	ledger  *ledger

	// declared holds the URNs that the program has declared, with the object that each held before.
	declared sync.Map
}

func objectOf(id string, state resource.PropertyMap) host.Object {
	return host.Object{ID: id, Namespace: textOf(state, "namespace"), Region: textOf(state, "region")}
}

func (s *ownership) serve(ctx context.Context, c call, next handler) (result, error) {
	held, declared := s.declared.Load(c.urn)
	holder := holder{ownership: s, call: c}
	switch c.method {
	case check:
		s.declared.LoadOrStore(c.urn, (*host.Object)(nil))
	case diff:
		// A refresh diffs resources that are on their way out too, but does not check them first.
		holder.stays = declared
	case create:
		c.private.mark = rand.Text()[:markLength]
		holder.replacing, _ = held.(*host.Object)
		holder.stays = !c.preview
	case update:
		holder.stays = !c.preview
	case remove:
		if taken, err := s.takenOver(ctx, holder); taken || err != nil {
			return result{}, err
		}
	}
	h := host.From(ctx)
	h.Claims = holder
	r, err := next(host.With(ctx, h), c)
	switch {
	case !holder.stays:
	case c.method == diff && err == nil:
		object := objectOf(c.id, c.state)
		if s.declared.Store(c.urn, &object); len(r.diff.GetReplaces()) == 0 {
			err = holder.Hold(object)
		}
	case c.method == create && r.state != nil:
		object := objectOf(r.id, r.state)
		c.private.fingerprint = s.cluster.Fingerprint(ctx, object.Region, c.Federated)
		err = cmp.Or(err, holder.Hold(object))
	}
	return r, err
}

// takenOver withdraws the claim of a resource that is being deleted, and tells whether another has one.
func (s *ownership) takenOver(ctx context.Context, h holder) (bool, error) {
	if h.call.HoldsParts {
		return false, nil
	}
	own := h.claimOn(objectOf(h.call.id, h.call.state))
	others, err := s.ledger.withdraw(own)
	for _, other := range others {
		if s.sameCluster(ctx, own, other, h.call.Federated) {
			host.From(ctx).Info(fmt.Sprintf("%q stays in Nomad: the resource %q now manages it", h.call.id, resource.URN(other.URN).Name()))
			return true, nil
		}
	}
	return false, err
}

func (s *ownership) sameCluster(ctx context.Context, own, other claim, federated bool) bool {
	if own.Address == other.Address && own.Region == other.Region {
		return true
	}
	// A resource without a mark was not created here, so it has taken nothing over.
	if other.Mark == "" {
		return false
	}
	live := s.cluster.Fingerprint(ctx, own.Region, federated)
	// In doubt, keep the object.
	return len(live) == 0 || len(other.Fingerprint) == 0 ||
		slices.ContainsFunc(live, func(key string) bool { return slices.Contains(other.Fingerprint, key) })
}
