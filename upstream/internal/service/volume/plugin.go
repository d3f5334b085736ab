package volume

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

// registrationGrace is the time that a plugin's job has to be registered. Nomad knows a plugin from
// then on, so a longer absence is a wrong ID.
const registrationGrace = time.Minute

// withPlugin repeats a call for as long as it fails only because the CSI plugin is still starting.
func withPlugin(ctx context.Context, id string, call func() error) error {
	start := time.Now()
	return crud.Await(ctx, func() (string, error) {
		err := call()
		says := func(texts ...string) bool {
			return slices.ContainsFunc(texts, func(text string) bool { return client.Says(err, text) })
		}
		switch {
		case says("no CSI plugin named") && time.Since(start) > registrationGrace:
			return "", fmt.Errorf("there is no CSI plugin %q: check pluginId, and make the volume depend on the plugin's job", id)
		case says("no CSI plugin named"):
			return fmt.Sprintf("a job to bring the CSI plugin %q", id), nil
		case says("plugin has no controller", "failed to find clients running controller plugin",
			"failed to find instances of controller plugin", "for type csi-controller not found"):
			return fmt.Sprintf("a healthy controller of the CSI plugin %q", id), nil
		}
		return "", err
	})
}

type pluginHealth struct {
	Provider            string `tf:"plugin_provider"`
	ProviderVersion     string `tf:"plugin_provider_version"`
	ControllerRequired  bool   `tf:"controller_required"`
	ControllersHealthy  int    `tf:"controllers_healthy"`
	ControllersExpected int    `tf:"controllers_expected"`
	NodesHealthy        int    `tf:"nodes_healthy"`
	NodesExpected       int    `tf:"nodes_expected"`
}

func pluginAttributes() attr.Schema {
	return attr.Results(attr.Schema{
		"plugin_provider":         attr.String("The name that the plugin gives itself."),
		"plugin_provider_version": attr.String("The plugin's version."),
		"controller_required":     attr.Bool("Whether the plugin needs a controller."),
		"controllers_healthy":     attr.Int("How many of the plugin's controllers are healthy."),
		"controllers_expected":    attr.Int("How many controllers the plugin should have."),
		"nodes_healthy":           attr.Int("On how many nodes the plugin is healthy."),
		"nodes_expected":          attr.Int("On how many nodes the plugin should run."),
	})
}

func (h pluginHealth) healthy() bool {
	return h.ControllersHealthy >= h.ControllersExpected && h.NodesHealthy >= h.NodesExpected &&
		h.ControllersHealthy+h.NodesHealthy > 0 && (!h.ControllerRequired || h.ControllersHealthy > 0)
}

// row adds the counts to an entry of a list.
func (h pluginHealth) row(entry map[string]string) map[string]string {
	entry["controller_required"] = strconv.FormatBool(h.ControllerRequired)
	entry["controllers_healthy"] = strconv.Itoa(h.ControllersHealthy)
	entry["controllers_expected"] = strconv.Itoa(h.ControllersExpected)
	entry["nodes_healthy"] = strconv.Itoa(h.NodesHealthy)
	entry["nodes_expected"] = strconv.Itoa(h.NodesExpected)
	return entry
}

const healthKeys = "`controller_required`, `controllers_healthy`, `controllers_expected`, `nodes_healthy` and `nodes_expected`"

type plugin struct {
	ID                  string       `tf:"plugin_id"`
	WaitForRegistration bool         `tf:"wait_for_registration"`
	WaitForHealthy      bool         `tf:"wait_for_healthy"`
	Nodes               []pluginNode `tf:"nodes"`
	pluginHealth
}

type pluginNode struct {
	ID          string `tf:"name"`
	Healthy     bool   `tf:"healthy"`
	Description string `tf:"healthy_description"`
}

func pluginLookup() *schema.Resource {
	return crud.Query[plugin]{
		Kind:        "CSI plugin",
		Description: "Reads one CSI plugin, and can wait until it is healthy.",
		Schema: attr.Join(pluginAttributes(), attr.Schema{
			"plugin_id":             attr.String("The plugin's ID.", attr.Required),
			"wait_for_registration": attr.Bool("Wait, for up to ten minutes, until the plugin exists.", attr.Default(false)),
			"wait_for_healthy": attr.Bool("Wait, for up to ten minutes, until the plugin exists and all its instances are healthy.",
				attr.Default(false)),
			"nodes": attr.Blocks("The nodes that run the plugin, sorted by ID.", attr.Results(attr.Schema{
				"name":                attr.String("The node's ID."),
				"healthy":             attr.Bool("Whether the plugin is healthy on the node."),
				"healthy_description": attr.String("The plugin's health on the node, in words."),
			}), attr.Computed),
		}),
		ID:   func(p plugin) string { return p.ID },
		Read: readPlugin,
	}.Build()
}

func readPlugin(ctx context.Context, c *client.Client, p plugin) (plugin, error) {
	start := time.Now()
	var live api.CSIPlugin
	err := crud.Await(ctx, func() (waitingFor string, err error) {
		live = api.CSIPlugin{}
		err = c.Get(ctx, client.Path("/v1/plugin/csi", p.ID), &live)
		p.pluginHealth = pluginHealth{
			live.Provider, live.Version, live.ControllerRequired,
			live.ControllersHealthy, live.ControllersExpected, live.NodesHealthy, live.NodesExpected,
		}
		switch {
		case client.IsNotFound(err) && (p.WaitForRegistration || p.WaitForHealthy):
			waitingFor = fmt.Sprintf("a job to bring the CSI plugin %q", p.ID)
		case err == nil && p.WaitForHealthy && !p.healthy():
			waitingFor = fmt.Sprintf("the CSI plugin %q to be healthy (controllers %d/%d, nodes %d/%d)",
				p.ID, p.ControllersHealthy, p.ControllersExpected, p.NodesHealthy, p.NodesExpected)
		default:
			return "", err
		}
		if time.Since(start) > timeout {
			return "", fmt.Errorf("waited %s for %s", timeout, waitingFor)
		}
		return waitingFor, nil
	})
	for _, id := range slices.Sorted(maps.Keys(live.Nodes)) {
		p.Nodes = append(p.Nodes, pluginNode{id, live.Nodes[id].Healthy, live.Nodes[id].HealthDescription})
	}
	return p, err
}

type plugins struct {
	Type    string              `tf:"type"`
	Plugins []map[string]string `tf:"plugins"`
}

func pluginList() *schema.Resource {
	return crud.Query[plugins]{
		Kind:        "the plugins",
		Description: "Lists the CSI plugins.",
		Schema: attr.Schema{
			"type":    attr.String("The type of plugin: only `csi`.", attr.Default(typeCSI), attr.OneOf(typeCSI)),
			"plugins": attr.StringMapList("The plugins, sorted by ID, with the keys `id`, `provider`, "+healthKeys+".", attr.Computed),
		},
		Read: func(ctx context.Context, c *client.Client, result plugins) (plugins, error) {
			all, err := client.List[api.CSIPluginListStub](ctx, c, "/v1/plugins", client.Param("type", typeCSI))
			slices.SortFunc(all, func(a, b api.CSIPluginListStub) int { return strings.Compare(a.ID, b.ID) })
			for _, p := range all {
				health := pluginHealth{p.Provider, "", p.ControllerRequired, p.ControllersHealthy, p.ControllersExpected, p.NodesHealthy, p.NodesExpected}
				result.Plugins = append(result.Plugins, health.row(map[string]string{"id": p.ID, "provider": p.Provider}))
			}
			return result, err
		},
	}.Build()
}
