package node

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

type oneNode struct {
	details
	NodeID      string            `tf:"node_id"`
	HTTPAddr    string            `tf:"http_addr"`
	Meta        map[string]string `tf:"meta"`
	HostVolumes []hostVolume      `tf:"host_volumes"`
}

type hostVolume struct {
	Name     string `tf:"name"`
	ID       string `tf:"id"`
	Path     string `tf:"path"`
	ReadOnly bool   `tf:"read_only"`
}

func lookup() *schema.Resource {
	results := attr.Results(attr.Join(detailAttributes(), attr.Schema{
		"http_addr": attr.String("The address and port of the node's HTTP API."),
		"meta":      attr.StringMap("The node's metadata, static and dynamic."),
		"host_volumes": attr.Blocks("The host volumes, sorted by name.", attr.Schema{
			"name":      attr.String("The volume's name."),
			"id":        attr.String("The volume's ID, which is empty for one from the agent's configuration."),
			"path":      attr.String("The volume's path on the node."),
			"read_only": attr.Bool("Whether tasks may only read the volume."),
		}),
	}))
	return crud.Query[oneNode]{
		Kind:        "node",
		Description: "Reads one client node by its ID.",
		Schema:      attr.Join(results, attr.Schema{"node_id": attr.String("The node's ID.", attr.Required, attr.Check(checkID))}),
		ID:          func(n oneNode) string { return n.NodeID },
		Read: func(ctx context.Context, c *client.Client, result oneNode) (oneNode, error) {
			var node struct {
				api.NodeListStub
				HTTPAddr    string
				Meta        map[string]string
				HostVolumes map[string]api.HostVolumeInfo
			}
			err := c.Get(ctx, client.Path("/v1/node", result.NodeID), &node)
			result.details, result.HTTPAddr, result.Meta = detailsFrom(node.NodeListStub), node.HTTPAddr, node.Meta
			for _, name := range slices.Sorted(maps.Keys(node.HostVolumes)) {
				volume := node.HostVolumes[name]
				result.HostVolumes = append(result.HostVolumes, hostVolume{name, volume.ID, volume.Path, volume.ReadOnly})
			}
			return result, err
		},
	}.Build()
}

type nodes struct {
	Prefix    string    `tf:"prefix"`
	Filter    string    `tf:"filter"`
	OS        bool      `tf:"os"`
	Resources bool      `tf:"resources"`
	Nodes     []details `tf:"nodes"`
}

func list() *schema.Resource {
	return crud.Query[nodes]{
		Kind:        "the nodes",
		Description: "Lists the client nodes, including those that are down.",
		Schema: attr.Schema{
			"prefix":    attr.String("List only the nodes whose ID starts with this."),
			"filter":    attr.String("A Nomad filter expression, such as `NodePool == \"gpu\"`."),
			"os":        attr.Bool("Put the name of each node's operating system in its `attributes`.", attr.Default(false)),
			"resources": attr.Bool("Fill in each node's `nodeResources` and `reservedResources`.", attr.Default(false)),
			"nodes": attr.Blocks("The nodes, sorted by name and ID.", attr.Results(attr.Join(detailAttributes(), attr.Schema{
				"id":         attr.String("The node's ID."),
				"address":    attr.String("The node's address."),
				"version":    attr.String("The version of Nomad that the node runs."),
				"attributes": attr.StringMap("The key `os.name`, if `os` is set."),
			})), attr.Computed),
		},
		Read: func(ctx context.Context, c *client.Client, result nodes) (nodes, error) {
			all, err := client.List[api.NodeListStub](ctx, c, "/v1/nodes",
				client.IDPrefix(result.Prefix), client.Param("filter", result.Filter),
				client.Param("os", strconv.FormatBool(result.OS)), client.Param("resources", strconv.FormatBool(result.Resources)))
			for _, node := range all {
				if strings.HasPrefix(node.ID, result.Prefix) {
					result.Nodes = append(result.Nodes, detailsFrom(node))
				}
			}
			slices.SortFunc(result.Nodes, func(a, b details) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID)) })
			return result, err
		},
	}.Build()
}

type datacenters struct {
	Prefix     string   `tf:"prefix"`
	IgnoreDown bool     `tf:"ignore_down_nodes"`
	Names      []string `tf:"datacenters"`
}

func datacenterList() *schema.Resource {
	return crud.Query[datacenters]{
		Kind:        "the datacenters",
		Description: "Lists the datacenters that have client nodes.",
		Schema: attr.Schema{
			"prefix":            attr.String("List only the datacenters whose name starts with this."),
			"ignore_down_nodes": attr.Bool("Leave out datacenters whose nodes are all down.", attr.Default(false)),
			"datacenters":       attr.StringList("The names of the datacenters, sorted.", attr.Computed),
		},
		Read: func(ctx context.Context, c *client.Client, result datacenters) (datacenters, error) {
			all, err := client.List[api.NodeListStub](ctx, c, "/v1/nodes")
			for _, node := range all {
				if strings.HasPrefix(node.Datacenter, result.Prefix) && (!result.IgnoreDown || node.Status != api.NodeStatusDown) {
					result.Names = append(result.Names, node.Datacenter)
				}
			}
			slices.Sort(result.Names)
			result.Names = slices.Compact(result.Names)
			return result, err
		},
	}.Build()
}
