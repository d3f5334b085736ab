package adopt

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/puluminomad/pulumi-nomad/upstream"
)

// exclusion is what the stacks of -except manage in the region that the command reads.
type exclusion struct {
	managed map[objectKey]bool
	// unidentified are the resources that have a secret in their import ID.
	unidentified []unidentifiedResource
	warnings     []string
}

type unidentifiedResource struct {
	storedResource
	stack string
}

func (u unidentifiedResource) problem() string {
	return fmt.Sprintf("the resource %s of %s cannot be identified, because its %s is secret", printable(u.name), u.stack, u.secretPart)
}

func newExclusion(stacks []storedStack, cluster liveCluster) exclusion {
	e := exclusion{managed: map[objectKey]bool{}}
	for _, stack := range stacks {
		e.add(stack, cluster)
	}
	return e
}

func (e *exclusion) add(stack storedStack, cluster liveCluster) {
	var all, foreign int
	var inDoubt bool
	for _, provider := range stack.providers {
		verdict, region := cluster.judge(provider), provider.onlyRegion()
		inDoubt = inDoubt || verdict == probablyHere
		all += len(provider.resources)
		for _, r := range provider.resources {
			switch {
			case verdict == elsewhere || !cluster.inRegion(r, region):
				foreign++
			case r.secretPart != "":
				u := unidentifiedResource{r, stack.label}
				e.unidentified = append(e.unidentified, u)
				e.warnings = append(e.warnings, u.problem()+"; nothing that is left can be its object")
			default:
				e.managed[r.objectKey] = true
			}
		}
	}
	warn := func(format string, args ...any) {
		e.warnings = append(e.warnings, stack.label+" "+fmt.Sprintf(format, args...))
	}
	switch {
	case all == 0:
		warn("manages no object of Nomad's, so it excludes nothing")
	case foreign == all:
		warn("is of another cluster or region, so it excludes nothing")
	case foreign > 0:
		warn("has %d of its %d resources in another cluster or region, and those exclude nothing", foreign, all)
	}
	if inDoubt && foreign < all {
		warn("holds no proof of which cluster it is of, and is taken to be of this one")
	}
}

// apply removes the managed objects. It fails if a stack may or may not manage one of the rest.
func (e exclusion) apply(objects []*object) ([]*object, error) {
	objects = slices.DeleteFunc(objects, func(o *object) bool { return e.managed[o.key] })
	left := adopted(objects)
	for _, u := range e.unidentified {
		for _, o := range left {
			if o.key.resource == u.resource && strings.HasPrefix(o.ID, u.importID) {
				return nil, fmt.Errorf("%s, and its object may be the %s %s; export the stack with --show-secrets",
					u.problem(), o.kind.flag, o.label())
			}
		}
	}
	return objects, nil
}

// findExclusion learns what it takes to tell which of the stacks' resources are this region's. It reads lists only.
func findExclusion(ctx context.Context, inventory upstream.Inventory, stacks []storedStack) (exclusion, error) {
	if len(stacks) == 0 {
		return exclusion{}, nil
	}
	identity, err := inventory.Identity(ctx)
	if err != nil {
		return exclusion{}, err
	}
	cluster := liveCluster{Identity: identity}
	needsMore := slices.ContainsFunc(stacks, func(stack storedStack) bool {
		return slices.ContainsFunc(stack.providers, func(p *storedProvider) bool { return !cluster.sharesKey(p) })
	})
	if needsMore {
		if cluster.unique, err = listUnique(ctx, inventory); err != nil {
			return exclusion{}, err
		}
	}
	return newExclusion(stacks, cluster), nil
}

// listUnique ignores the filters, which must not change what a stack is taken for.
func listUnique(ctx context.Context, inventory upstream.Inventory) (map[objectKey]upstream.Listed, error) {
	unique := map[objectKey]upstream.Listed{}
	for _, k := range kinds() {
		if !slices.Contains([]string{jobKind, roleKind, bindingRuleKind, tokenKind, hostVolumeKind}, k.flag) {
			continue
		}
		for _, resource := range k.resources {
			found, err := inventory.List(ctx, resource, upstream.Filter{})
			if err != nil && !upstream.IsForbidden(err) && !upstream.IsUnsupported(err) {
				return nil, fmt.Errorf("cannot list the kind %s: %w", k.flag, err)
			}
			for _, listed := range found {
				unique[keyOf(inventory, resource, listed.ID)] = listed
			}
		}
	}
	return unique, nil
}
