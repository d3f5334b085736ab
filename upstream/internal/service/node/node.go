// Package node reads client nodes, drains them, and manages their dynamic metadata.
package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

// Service returns the package's resources and data sources.
func Service() crud.Service {
	return crud.Service{
		Resources: map[string]crud.Definition{"nomad_node_drain": drainResource(), "nomad_node_meta": metaResource()},
		DataSources: map[string]*schema.Resource{
			"nomad_node": lookup(), "nomad_nodes": list(), "nomad_datacenters": datacenterList(),
		},
	}
}

var uuid = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

func checkID(id string) error {
	if !uuid.MatchString(id) {
		return fmt.Errorf("%q is not the whole ID of a node, which `nomad node status -verbose` shows", id)
	}
	return nil
}

func get(ctx context.Context, c *client.Client, id string) (node api.Node, err error) {
	err = c.Get(ctx, client.Path("/v1/node", id), &node)
	return node, err
}

// selector names the node of a resource.
type selector struct {
	NodeID   string `tf:"node_id"`
	NodeName string `tf:"node_name"`
}

func selectorAttributes() attr.Schema {
	return attr.Schema{
		"node_id": attr.String("The node's ID. Give this or `nodeName`.", attr.OptionalComputed, attr.Replaces, attr.Check(checkID)),
		"node_name": attr.String("The node's name, which no other node may have unless that is down. Give this or `nodeId`.",
			attr.OptionalComputed, attr.Replaces),
	}
}

func checkSelector(d *schema.ResourceDiff) error {
	if config := d.GetRawConfig(); !config.IsNull() && config.GetAttr("node_id").IsNull() && config.GetAttr("node_name").IsNull() {
		return errors.New("set nodeId or nodeName to say which node is meant")
	}
	return nil
}

// find returns the ID of the selected node. A name passes over nodes that are down, since a rebuilt
// machine leaves one behind.
func (s selector) find(ctx context.Context, c *client.Client) (string, error) {
	if s.NodeID != "" {
		node, err := get(ctx, c, s.NodeID)
		if err == nil && s.NodeName != "" && s.NodeName != node.Name {
			return "", fmt.Errorf("the node %s is named %q, not %q: set only one of nodeId and nodeName", node.ID, node.Name, s.NodeName)
		}
		return node.ID, err
	}
	if s.NodeName == "" {
		return "", errors.New("nodeId and nodeName are both empty")
	}
	all, err := client.List[api.NodeListStub](ctx, c, "/v1/nodes")
	if err != nil {
		return "", err
	}
	var ids []string
	for _, node := range all {
		if node.Name == s.NodeName && node.Status != api.NodeStatusDown {
			ids = append(ids, node.ID)
		}
	}
	switch len(ids) {
	case 0:
		return "", fmt.Errorf("a live node named %q was %w", s.NodeName, client.ErrNotFound)
	case 1:
		return ids[0], nil
	}
	return "", fmt.Errorf("several nodes are named %q (%s): set nodeId to say which is meant", s.NodeName, strings.Join(ids, ", "))
}

// awaitJoin waits for the node, whose machine may have been made a moment ago.
func (s selector) awaitJoin(ctx context.Context, c *client.Client) (id string, err error) {
	err = crud.Await(ctx, func() (string, error) {
		if id, err = s.find(ctx, c); client.IsNotFound(err) {
			return "the node " + strconv.Quote(cmp.Or(s.NodeName, s.NodeID)) + " to join the cluster", nil
		}
		return "", err
	})
	return id, err
}

func findByIDOrName(ctx context.Context, c *client.Client, text string) (string, error) {
	if uuid.MatchString(text) {
		if id, err := (selector{NodeID: text}).find(ctx, c); !client.IsNotFound(err) {
			return id, err
		}
	}
	return selector{NodeName: text}.find(ctx, c)
}

func awaitReady(ctx context.Context, c *client.Client, id string) (node api.Node, err error) {
	err = crud.Await(ctx, func() (string, error) {
		if node, err = get(ctx, c, id); err != nil || node.Status == api.NodeStatusReady {
			return "", err
		}
		return fmt.Sprintf("the node %q to be ready (it is %s)", node.Name, node.Status), nil
	})
	return node, err
}
