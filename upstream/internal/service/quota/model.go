package quota

import (
	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/codec"
)

func attributes() attr.Schema {
	pool := attr.Join(resourceAttributes(), attr.Schema{"node_pool": attr.String("The node pool's name.", attr.Required)})
	region := attr.Join(resourceAttributes(), attr.Schema{
		"node_pools": attr.Blocks("Further limits for single node pools, on servers that know them.", pool),
	})
	return attr.Schema{
		"name":        attr.String("The quota's name: up to 128 letters, digits and hyphens.", attr.Name, attr.Required, attr.Replaces),
		"description": attr.String("What the quota is for, in up to 256 bytes.", attr.Label),
		"limits": attr.BlockSet("The limits, one for each region.", attr.Schema{
			"region": attr.String("The region's name.", attr.Required),
			"region_limit": attr.BlockSet("What the quota's namespaces may use together in the region.", region,
				attr.Required, func(s *schema.Schema) { s.MaxItems = 1 }),
		}, attr.Required),
	}
}

func resourceAttributes() attr.Schema {
	limit := func(what string) *schema.Schema {
		return attr.Int("The limit on " + what + ". Unset or 0 means no limit, and -1 allows none.")
	}
	return attr.Schema{
		"cpu":           limit("CPU, in MHz"),
		"cores":         limit("reserved CPU cores"),
		"memory_mb":     limit("memory, in MB"),
		"memory_max_mb": limit("memory with oversubscription, in MB"),
		"devices": attr.Blocks("The limits on devices.", attr.Schema{
			"name":  attr.String("The device, such as `nvidia/gpu`.", attr.Required),
			"count": attr.Int("How many of the device may be used."),
		}),
		"storage": attr.Block("The limits on storage. Needs Nomad 1.10.", attr.Schema{
			"variables_mb":    limit("variables, in MB"),
			"host_volumes_mb": limit("dynamic host volumes, in MB"),
		}),
	}
}

type model struct {
	Name        string  `tf:"name"`
	Description string  `tf:"description"`
	Limits      []limit `tf:"limits"`
}

type limit struct {
	Region    string       `tf:"region"`
	Resources *regionLimit `tf:"region_limit"`
}

type regionLimit struct {
	resources
	Pools []poolLimit `tf:"node_pools"`
}

type poolLimit struct {
	resources
	Pool string `tf:"node_pool"`
}

type resources struct {
	CPU         int      `tf:"cpu"`
	Cores       int      `tf:"cores"`
	MemoryMB    int      `tf:"memory_mb"`
	MemoryMaxMB int      `tf:"memory_max_mb"`
	Devices     []device `tf:"devices"`
	Storage     *storage `tf:"storage"`
}

type device struct {
	Name  string `tf:"name"`
	Count uint64 `tf:"count"`
}

type storage struct {
	VariablesMB   int `tf:"variables_mb"`
	HostVolumesMB int `tf:"host_volumes_mb"`
}

func orZero[T any](pointer *T) (value T) {
	if pointer != nil {
		return *pointer
	}
	return value
}

func (m model) toAPI() api.QuotaSpec {
	spec := api.QuotaSpec{Name: m.Name, Description: m.Description}
	for _, l := range m.Limits {
		// When a set nested in a set changes, Terraform's SDK yields an empty member too.
		if l.Region == "" {
			continue
		}
		region := orZero(l.Resources)
		own := region.toAPI("")
		sent := &api.QuotaResources{
			CPU: own.CPU, Cores: own.Cores, MemoryMB: own.MemoryMB, MemoryMaxMB: own.MemoryMaxMB,
			Devices: own.Devices, Storage: own.Storage,
		}
		for _, pool := range region.Pools {
			sent.NodePools = append(sent.NodePools, pool.toAPI(pool.Pool))
		}
		spec.Limits = append(spec.Limits, &api.QuotaLimit{Region: l.Region, RegionLimit: sent})
	}
	return spec
}

// toAPI returns a pool's limit, which has the fields of a region's.
func (r resources) toAPI(pool string) *api.NodePoolLimit {
	sent := &api.NodePoolLimit{
		NodePool: pool, CPU: &r.CPU, Cores: &r.Cores, MemoryMB: &r.MemoryMB, MemoryMaxMB: &r.MemoryMaxMB,
		Storage: (*api.QuotaStorageResources)(r.Storage),
	}
	for _, d := range r.Devices {
		sent.Devices = append(sent.Devices, &api.RequestedDevice{Name: d.Name, Count: &d.Count})
	}
	return sent
}

func fromAPI(spec api.QuotaSpec, known model) model {
	m := model{Name: spec.Name, Description: spec.Description}
	for _, l := range spec.Limits {
		live, knownRegion := orZero(l.RegionLimit), known.region(l.Region)
		region := &regionLimit{resources: resourcesFromAPI(api.NodePoolLimit{
			CPU: live.CPU, Cores: live.Cores, MemoryMB: live.MemoryMB, MemoryMaxMB: live.MemoryMaxMB,
			Devices: live.Devices, Storage: live.Storage,
		}, knownRegion.resources)}
		for _, pool := range live.NodePools {
			region.Pools = append(region.Pools, poolLimit{resourcesFromAPI(*pool, knownRegion.pool(pool.NodePool)), pool.NodePool})
		}
		m.Limits = append(m.Limits, limit{l.Region, region})
	}
	return m
}

func resourcesFromAPI(live api.NodePoolLimit, known resources) resources {
	r := resources{
		CPU: orZero(live.CPU), Cores: orZero(live.Cores), MemoryMB: orZero(live.MemoryMB), MemoryMaxMB: orZero(live.MemoryMaxMB),
		Storage: codec.KeepEmptyBlock((*storage)(live.Storage), known.Storage),
	}
	for _, d := range live.Devices {
		r.Devices = append(r.Devices, device{d.Name, orZero(d.Count)})
	}
	return r
}

func (m model) region(name string) regionLimit {
	for _, l := range m.Limits {
		if l.Region == name {
			return orZero(l.Resources)
		}
	}
	return regionLimit{}
}

func (r regionLimit) pool(name string) resources {
	for _, pool := range r.Pools {
		if pool.Pool == name {
			return pool.resources
		}
	}
	return resources{}
}
