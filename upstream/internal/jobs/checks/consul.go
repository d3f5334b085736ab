package checks

import "github.com/hashicorp/nomad/api"

func servicesWithoutConsul(g group) []mistake {
	var found []mistake
	for _, service := range g.services() {
		// A Consul with a name of its own, in Nomad Enterprise, has attributes of its own.
		inDefaultConsul := (service.Provider == "" || service.Provider == api.ServiceProviderConsul) && !g.namesAConsul(service)
		if !inDefaultConsul || !g.cluster.LacksConsul() {
			continue
		}
		place, wayOut := "service", `You probably mean provider = "nomad".`
		if service.Name != "" {
			place += " " + g.quote(service.Name)
		}
		if service.Connect != nil {
			wayOut = `Connect needs Consul on the nodes. Without it, remove connect and set provider = "nomad".`
		}
		found = append(found, mistake{place, "it registers in Consul, and no node has a Consul, so the group cannot be placed. " + wayOut})
	}
	return found
}

func (g group) namesAConsul(service *api.Service) bool {
	clusters := []string{service.Cluster, value(g.Consul).Cluster}
	for _, t := range present(g.Tasks) {
		clusters = append(clusters, value(t.Consul).Cluster)
	}
	for _, cluster := range clusters {
		if cluster != "" && cluster != "default" {
			return true
		}
	}
	return false
}
