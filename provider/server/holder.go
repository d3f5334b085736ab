package server

import (
	"cmp"
	"context"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
)

// holder is a call's host.Claims: it uses the ledger in the name of the call's resource.
type holder struct {
	*attempt
	ownership *ownership
	ctx       context.Context
	call      call
	// stays is false in a preview, and for a resource that the program does not declare.
	stays bool
}

func holderOf(urn resource.URN, mark string) host.Holder {
	return host.Holder{Mark: mark, Name: urn.Name(), Stack: string(urn.Project()) + "/" + string(urn.Stack())}
}

func (h *holder) Holder() host.Holder { return holderOf(h.call.urn, h.call.private.mark) }

func (h *holder) claimOn(object host.Object) claim {
	address, region := h.ownership.cluster.Endpoint()
	c := claim{
		Object: digest(h.call.kind, object.Namespace, object.ID), URN: h.call.urn, Address: address,
		Mark: h.call.private.mark, Fingerprint: h.call.private.fingerprint,
	}
	if !h.call.Federated {
		c.Region = cmp.Or(object.Region, region)
	}
	return c
}

func (h *holder) Replacing() (host.Object, bool) {
	seen, ok := h.ownership.past.Load(h.call.urn)
	if !ok || h.call.method != create {
		return host.Object{}, false
	}
	// In doubt it is another cluster's, as a replacement may overwrite its object.
	past := seen.(pastResource)
	if was := past.elsewhere; was != nil && was.address != h.ownership.addressDigest() &&
		!overlap(was.fingerprint, h.ownership.cluster.Fingerprint(h.ctx, past.object.Region, h.call.Federated)) {
		return host.Object{}, false
	}
	return past.object, true
}

func (h *holder) Replaces(object host.Object) bool {
	if _, seen := h.ownership.past.Load(h.call.urn); !seen {
		return h.call.method == create && slices.Contains(h.ownership.forced(), string(h.call.urn))
	}
	held, replacing := h.Replacing()
	return replacing && held == object
}

func (h *holder) Hold(object host.Object) error {
	if !h.stays {
		return nil
	}
	return h.ownership.ledger.add(h.claimOn(object))
}

// others leaves out the resource's own claim, which under an alias has another URN.
func (h *holder) others(own claim) ([]claim, error) {
	claims, err := h.ownership.ledger.on(own.Object)
	return slices.DeleteFunc(claims, func(c claim) bool { return c.Mark == own.Mark && (c.URN == own.URN || c.Mark != "") }), err
}

func (h *holder) HeldByAnother(object host.Object) (bool, error) {
	others, err := h.others(h.claimOn(object))
	return len(others) > 0, err
}

func (h *holder) Successors(object host.Object) (successors []host.Holder, _ error) {
	own := h.claimOn(object)
	others, err := h.others(own)
	for _, other := range others {
		if h.ownership.sameCluster(h.ctx, own, other, h.call.Federated) {
			successors = append(successors, holderOf(other.URN, other.Mark))
		}
	}
	return successors, err
}

func (h *holder) AtEnd(chore func(context.Context)) {
	h.ownership.mu.Lock()
	defer h.ownership.mu.Unlock()
	h.ownership.chores = append(h.ownership.chores, chore)
}
