package volume

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

const (
	typeCSI  = api.CSIVolumeTypeCSI
	typeHost = api.CSIVolumeTypeHost
)

func listCSI(ctx context.Context, c *client.Client, options ...client.Option) ([]api.CSIVolumeListStub, error) {
	return client.List[api.CSIVolumeListStub](ctx, c, "/v1/volumes", append(options, client.Param("type", typeCSI))...)
}

func listHost(ctx context.Context, c *client.Client, namespace, nodeID string) ([]api.HostVolumeStub, error) {
	all, err := client.List[api.HostVolumeStub](ctx, c, "/v1/volumes",
		client.Param("type", typeHost), client.Namespace(namespace), client.Param("node_id", nodeID))
	return all, explainOldNomad(ctx, c, err)
}

type volumes struct {
	Type      string              `tf:"type"`
	Namespace string              `tf:"namespace"`
	NodeID    string              `tf:"node_id"`
	PluginID  string              `tf:"plugin_id"`
	Volumes   []map[string]string `tf:"volumes"`
}

func list() *schema.Resource {
	return crud.Query[volumes]{
		Kind:        "the volumes",
		Description: "Lists the CSI volumes or the dynamic host volumes.",
		Schema: attr.Schema{
			"type":      attr.String("The type of volume: `csi` or `host`.", attr.Default(typeCSI), attr.OneOf(typeCSI, typeHost)),
			"namespace": attr.String("The namespace to list, or `*` for all.", attr.Default(api.DefaultNamespace)),
			"node_id":   attr.String("List only the host volumes on this node, or the CSI volumes that its allocations use."),
			"plugin_id": attr.String("List only the volumes of this plugin."),
			"volumes": attr.StringMapList("The volumes, sorted by namespace and ID, with the keys `id`, `namespace`, `name` and "+
				"`plugin_id`. A host volume adds `node_id`, `node_pool`, `state` and `capacity_bytes`. A CSI volume adds "+
				"`external_id`, `access_mode`, `attachment_mode` (also as `attachement_mode`), `schedulable`, `plugin_provider`, "+
				healthKeys+".", attr.Computed),
		},
		Read: func(ctx context.Context, c *client.Client, result volumes) (volumes, error) {
			find := csiRows
			if result.Type == typeHost {
				find = hostRows
			}
			rows, err := find(ctx, c, result)
			result.Volumes = slices.DeleteFunc(rows, func(row map[string]string) bool {
				return result.PluginID != "" && row["plugin_id"] != result.PluginID
			})
			slices.SortFunc(result.Volumes, func(a, b map[string]string) int {
				return cmp.Or(cmp.Compare(a["namespace"], b["namespace"]), cmp.Compare(a["id"], b["id"]))
			})
			return result, err
		},
	}.Build()
}

func csiRows(ctx context.Context, c *client.Client, args volumes) (rows []map[string]string, err error) {
	all, err := listCSI(ctx, c, client.Namespace(args.Namespace), client.Param("node_id", args.NodeID))
	for _, v := range all {
		health := pluginHealth{v.Provider, "", v.ControllerRequired, v.ControllersHealthy, v.ControllersExpected, v.NodesHealthy, v.NodesExpected}
		rows = append(rows, health.row(map[string]string{
			"id": v.ID, "namespace": v.Namespace, "name": v.Name, "plugin_id": v.PluginID, "plugin_provider": v.Provider,
			"external_id": v.ExternalID, "schedulable": strconv.FormatBool(v.Schedulable),
			"access_mode": string(v.AccessMode), "attachment_mode": string(v.AttachmentMode),
			// Programs written for pulumi-nomad read this spelling.
			"attachement_mode": string(v.AttachmentMode),
		}))
	}
	return rows, err
}

func hostRows(ctx context.Context, c *client.Client, args volumes) (rows []map[string]string, err error) {
	all, err := listHost(ctx, c, args.Namespace, args.NodeID)
	for _, v := range all {
		rows = append(rows, map[string]string{
			"id": v.ID, "namespace": v.Namespace, "name": v.Name, "plugin_id": v.PluginID, "node_id": v.NodeID,
			"node_pool": v.NodePool, "state": string(v.State), "capacity_bytes": strconv.FormatInt(v.CapacityBytes, 10),
		})
	}
	return rows, err
}
