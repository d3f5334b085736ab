package checks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"
)

func unknownPorts(t task) []mistake {
	switch t.Driver {
	case "docker":
		return append(t.unknownPublishedPorts(), t.misplacedPortMap()...)
	case "podman":
		// A plugin is handed no list at all when the group has no ports, and may then not look for any.
		if len(t.group.portLabels()) > 0 {
			return t.unknownPublishedPorts()
		}
	}
	return nil
}

func (t task) unknownPublishedPorts() []mistake {
	listed, _ := t.Config["ports"].([]any)
	if len(listed) == 0 || t.mayShareANetwork() {
		return nil
	}
	labels := t.group.portLabels()
	var found []mistake
	for _, item := range listed {
		label, known := knownText(item)
		addedByNomad := t.group.usesConnect() && (strings.HasPrefix(label, "connect-") || strings.HasPrefix(label, "svc_"))
		if known && !addedByNomad && !slices.Contains(labels, label) && len(found) < maxFindings {
			found = append(found, mistake{"config.ports", fmt.Sprintf("the group has no port with the label %s. %s",
				t.quote(label), t.suggest(label, labels, "Add the port to the group's network block, and list its label here."))})
		}
	}
	return found
}

// mayShareANetwork tells whether the container may join another's network, and the driver so ignores its ports.
func (t task) mayShareANetwork() bool {
	if isUnset(t.Config["network_mode"]) {
		return slices.ContainsFunc(present(t.group.Networks), func(n *api.NetworkResource) bool { return n.Mode != "" && n.Mode != "host" })
	}
	mode, known := knownText(t.Config["network_mode"])
	return !known || strings.Contains(mode, ":")
}

// misplacedPortMap finds the port_map of a job that has moved its network block from the task to the group.
func (t task) misplacedPortMap() []mistake {
	mappings, _ := bodiesOf(t.Config["port_map"])
	mapsAPort := slices.ContainsFunc(mappings, func(mapping map[string]any) bool { return len(mapping) > 0 })
	if !mapsAPort || len(asList(t.Config["ports"])) > 0 || len(value(t.Resources).Networks) > 0 {
		return nil
	}
	return []mistake{{"config.port_map", "this maps only the ports of a network block in the task's resources, and there is none. " +
		"Give each port of the group its `to`, and list the labels in `ports`."}}
}

// portLabels returns those of the group, and those of the older network blocks in its tasks.
func (g group) portLabels() []string {
	labels := labelsOf(g.Networks)
	for _, t := range present(g.Tasks) {
		labels = append(labels, labelsOf(value(t.Resources).Networks)...)
	}
	return labels
}

func labelsOf(networks []*api.NetworkResource) []string {
	var labels []string
	for _, network := range present(networks) {
		for _, port := range slices.Concat(network.ReservedPorts, network.DynamicPorts) {
			labels = append(labels, port.Label)
		}
	}
	return labels
}
