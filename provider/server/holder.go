package server

import (
	"cmp"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
)

// holder is a call's host.Claims: it uses the ledger in the name of the call's resource.
type holder struct {
	ownership *ownership
	call      call
	replacing *host.Object
	// stays is false in a preview, and for a resource that the program does not declare.
	stays bool
}

func (h holder) claimOn(object host.Object) claim {
	address, region := h.ownership.cluster.Endpoint()
	c := claim{
		Object: digest(h.call.kind, object.Namespace, object.ID), URN: string(h.call.urn), Address: address,
		Mark: h.call.private.mark, Fingerprint: h.call.private.fingerprint,
	}
	if !h.call.Federated {
		c.Region = cmp.Or(object.Region, region)
	}
	return c
}

func (h holder) Replacing() (host.Object, bool) {
	if h.replacing == nil {
		return host.Object{}, false
	}
	return *h.replacing, true
}

func (h holder) Hold(object host.Object) error {
	if !h.stays {
		return nil
	}
	return h.ownership.ledger.add(h.claimOn(object))
}

func (h holder) HeldByAnother(object host.Object) (bool, error) {
	others, err := h.ownership.ledger.others(h.claimOn(object))
	return len(others) > 0, err
}
