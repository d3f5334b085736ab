package server

import "github.com/puluminomad/pulumi-nomad/upstream/host"

// holder lets the Terraform provider use the ledger in the name of the call's resource.
type holder struct {
	ownership *ownership
	holding   holding
	// stays is false in a preview, and for a resource that the program does not declare.
	stays bool
}

func (h holder) claimOn(object host.Object) claim {
	h.holding.object = object
	return h.ownership.claimOf(h.holding)
}

func (h holder) Hold(object host.Object) error {
	if !h.stays {
		return nil
	}
	return h.ownership.ledger.add(h.claimOn(object))
}

func (h holder) HeldByAnother(object host.Object) (bool, error) {
	if h.ownership == nil {
		return false, nil
	}
	others, err := h.ownership.ledger.others(h.claimOn(object))
	return len(others) > 0, err
}
