package checks

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"
	"github.com/ryanuber/go-glob"
)

// maxNodeReads bounds the nodes that one question reads in full, to try the job's constraints on them.
const maxNodeReads = 25

// runsOnlyOn is true if some node could run the task, and all that could are of a kind.
func (t task) runsOnlyOn(isOfKind func(*api.NodeListStub) bool) bool {
	var ofKind, others []*api.NodeListStub
	for _, node := range t.group.cluster.Nodes() {
		switch {
		case !t.isOpenTo(node):
		case isOfKind(node):
			ofKind = append(ofKind, node)
		default:
			others = append(others, node)
		}
	}
	if len(ofKind) == 0 {
		return false
	}
	p := placement{
		constraints: present(slices.Concat(t.group.job.Constraints, t.group.Constraints)), cluster: t.group.cluster, readsLeft: maxNodeReads,
	}
	for _, sibling := range present(t.group.Tasks) {
		p.constraints = append(p.constraints, present(sibling.Constraints)...)
	}
	for _, node := range others {
		if fits, known := p.fits(node); fits || !known {
			return false
		}
	}
	return slices.ContainsFunc(ofKind, func(node *api.NodeListStub) bool {
		fits, known := p.fits(node)
		return fits && known
	})
}

// isOpenTo tells whether the scheduler would consider a node, before it looks at constraints.
func (t task) isOpenTo(node *api.NodeListStub) bool {
	job := t.group.job
	pool := cmp.Or(value(job.NodePool), api.NodePoolDefault)
	inDatacenter := len(job.Datacenters) == 0 ||
		slices.ContainsFunc(job.Datacenters, func(pattern string) bool { return glob.Glob(pattern, node.Datacenter) })
	return node.Status == api.NodeStatusReady && node.SchedulingEligibility == api.NodeSchedulingEligible &&
		value(node.Drivers[t.Driver]).Detected && inDatacenter && (pool == api.NodePoolAll || pool == node.NodePool)
}

// placement tries a group's constraints on nodes.
type placement struct {
	constraints []*api.Constraint
	cluster     Cluster
	readsLeft   int
}

// fits takes any constraint that it cannot evaluate as met.
func (p *placement) fits(stub *api.NodeListStub) (fits, known bool) {
	node := &api.Node{ID: stub.ID, Name: stub.Name, Datacenter: stub.Datacenter, NodeClass: stub.NodeClass, NodePool: stub.NodePool}
	if slices.ContainsFunc(p.constraints, func(c *api.Constraint) bool { return !needsFullNode(c) && !meets(node, c) }) {
		return false, true
	}
	if !slices.ContainsFunc(p.constraints, needsFullNode) {
		return true, true
	}
	if p.readsLeft == 0 {
		return false, false
	}
	p.readsLeft--
	node = p.cluster.Node(stub.ID)
	if node == nil {
		return false, false
	}
	return !slices.ContainsFunc(p.constraints, func(c *api.Constraint) bool { return !meets(node, c) }), true
}

func needsFullNode(c *api.Constraint) bool {
	targets := c.LTarget + c.RTarget
	return strings.Contains(targets, "${attr.") || strings.Contains(targets, "${meta.")
}

func meets(node *api.Node, c *api.Constraint) bool {
	left, hasLeft := resolve(node, c.LTarget)
	right, hasRight := resolve(node, c.RTarget)
	hasBoth := hasLeft && hasRight
	switch c.Operand {
	case "", "=", "==", "is":
		return hasBoth && left == right
	case "!=", "not":
		return left != right
	case api.ConstraintAttributeIsSet:
		return hasLeft
	case api.ConstraintAttributeIsNotSet:
		return !hasLeft
	case api.ConstraintRegex:
		matches, _ := regexp.MatchString(right, left)
		return hasBoth && matches
	case api.ConstraintSetContains, api.ConstraintSetContainsAll:
		return hasBoth && !slices.ContainsFunc(members(right), func(m string) bool { return !slices.Contains(members(left), m) })
	case api.ConstraintSetContainsAny:
		return hasBoth && slices.ContainsFunc(members(right), func(m string) bool { return slices.Contains(members(left), m) })
	}
	return true
}

func members(set string) []string {
	all := strings.Split(set, ",")
	for i, member := range all {
		all[i] = strings.TrimSpace(member)
	}
	return all
}

func resolve(node *api.Node, target string) (text string, exists bool) {
	name, isReference := strings.CutPrefix(target, "${")
	if !isReference {
		return target, true
	}
	root, key, _ := strings.Cut(strings.TrimSuffix(name, "}"), ".")
	properties := map[string]map[string]string{
		"attr": node.Attributes,
		"meta": node.Meta,
		"node": {"unique.id": node.ID, "unique.name": node.Name, "datacenter": node.Datacenter, "class": node.NodeClass, "pool": node.NodePool},
	}
	text, exists = properties[root][key]
	return text, exists
}
