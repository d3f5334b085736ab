package server

import (
	"context"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// replacements lets a resource see what replaces it before it is deleted; see
// host.Traits.DiffBeforeDeleteUnless. A delete by itself cannot tell a replacement from a destroy.
type replacements struct {
	// declared holds, by URN, the inputs of the resources that ask for this.
	declared sync.Map
}

func (s *replacements) serve(ctx context.Context, c call, next handler) (result, error) {
	if inputs, ok := s.declared.Load(c.urn); ok && c.method == remove {
		comparison := c
		comparison.method, comparison.inputs, comparison.oldInputs = diff, inputs.(resource.PropertyMap), c.inputs
		if _, err := next(ctx, comparison); err != nil {
			return result{}, err
		}
	}
	r, err := next(ctx, c)
	if c.method == check && revealed(r.inputs)[resource.PropertyKey(c.DiffBeforeDeleteUnless)].V == false {
		s.declared.Store(c.urn, r.inputs)
	}
	return r, err
}
