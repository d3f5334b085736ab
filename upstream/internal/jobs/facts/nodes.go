package facts

import (
	"slices"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
)

const consulAttribute = "consul.version"

// Nodes needs node:read.
func (c Cluster) Nodes() []*api.NodeListStub {
	return remember(c, "nodes", "", func() ([]*api.NodeListStub, error) {
		return client.List[*api.NodeListStub](c.ctx, c.client, "/v1/nodes", c.options()...)
	})
}

// Node needs node:read.
func (c Cluster) Node(id string) *api.Node {
	return remember(c, "node", id, func() (node *api.Node, err error) {
		err = c.get(client.Path("/v1/node", id), &node)
		return node, err
	})
}

// LacksConsul has the servers search, since a list of nodes comes without their attributes.
func (c Cluster) LacksConsul() bool {
	return remember(c, "no consul", "", func() (bool, error) {
		var withConsul []struct{ ID string }
		err := c.get("/v1/nodes", &withConsul, client.Param("filter", `"`+consulAttribute+`" in Attributes`), client.Param("per_page", "1"))
		if err != nil || len(withConsul) > 0 {
			return false, err
		}
		nodes := c.Nodes()
		ready := slices.IndexFunc(nodes, func(node *api.NodeListStub) bool { return node.Status == api.NodeStatusReady })
		if ready < 0 {
			return false, nil
		}
		// A server that filtered the list's own items would find nothing, so one node has to confirm it.
		node := c.Node(nodes[ready].ID)
		return node != nil && node.Attributes[consulAttribute] == "", nil
	})
}
