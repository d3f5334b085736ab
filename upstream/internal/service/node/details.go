package node

import (
	"maps"
	"slices"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
)

// detailAttributes are what one node and a list of nodes have in common.
func detailAttributes() attr.Schema {
	one := func(thing, name, description string) *schema.Schema {
		return attr.Blocks("The "+thing+", as a list of one.", attr.Schema{name: attr.Int(description)})
	}
	return attr.Schema{
		"name":                   attr.String("The node's name."),
		"datacenter":             attr.String("The node's datacenter."),
		"node_class":             attr.String("The node's class."),
		"node_pool":              attr.String("The node's pool."),
		"drain":                  attr.Bool("Whether the node is being drained."),
		"scheduling_eligibility": attr.String("Whether the node takes new work: `eligible` or `ineligible`."),
		"status":                 attr.String("`initializing`, `ready`, `disconnected` or `down`."),
		"status_description":     attr.String("The reason for the status, if Nomad gives one."),
		"attributes":             attr.StringMap("What Nomad has detected about the machine."),
		"drivers": attr.Blocks("The task drivers, sorted by name.", attr.Schema{
			"name":       attr.String("The driver's name."),
			"detected":   attr.Bool("Whether the node has what the driver needs."),
			"healthy":    attr.Bool("Whether the driver can run tasks."),
			"attributes": attr.StringMap("What the driver reports about itself."),
		}),
		"node_resources": attr.Blocks("All that the machine has, as a list of one.", attr.Schema{
			"cpu": attr.Blocks("The processors, as a list of one.", attr.Schema{
				"cpu_shares":           attr.Int("The power of all cores, in MHz."),
				"total_cpu_cores":      attr.Int("The number of cores."),
				"reservable_cpu_cores": attr.IntList("The cores that tasks can reserve."),
			}),
			"memory":           one("memory", "memory_mb", "The memory in MiB."),
			"disk":             one("disk space", "disk_mb", "The disk space in MiB."),
			"min_dynamic_port": attr.Int("The lowest port that Nomad assigns."),
			"max_dynamic_port": attr.Int("The highest port that Nomad assigns."),
			"networks": attr.Blocks("The networks.", attr.Schema{
				"mode":   attr.String("The network's mode, such as `host`."),
				"device": attr.String("The network interface."),
				"cidr":   attr.String("The address range."),
				"ip":     attr.String("The node's address in it."),
			}),
			"devices": attr.Blocks("The devices, such as GPUs, by model.", attr.Schema{
				"vendor": attr.String("Who makes the device."),
				"type":   attr.String("The kind of device."),
				"name":   attr.String("The model."),
				"count":  attr.Int("How many the node has."),
			}),
		}),
		"reserved_resources": attr.Blocks("What is kept from jobs, as a list of one.", attr.Schema{
			"cpu":      one("reserved processor power", "cpu_shares", "The reserved power in MHz."),
			"memory":   one("reserved memory", "memory_mb", "The reserved memory in MiB."),
			"disk":     one("reserved disk space", "disk_mb", "The reserved disk space in MiB."),
			"networks": attr.StringMap("The reserved ports, under the key `reserved_host_ports`."),
		}),
	}
}

type details struct {
	ID                string            `tf:"id"`
	Name              string            `tf:"name"`
	Datacenter        string            `tf:"datacenter"`
	Class             string            `tf:"node_class"`
	Pool              string            `tf:"node_pool"`
	Drain             bool              `tf:"drain"`
	Eligibility       string            `tf:"scheduling_eligibility"`
	Status            string            `tf:"status"`
	StatusDescription string            `tf:"status_description"`
	Attributes        map[string]string `tf:"attributes"`
	Drivers           []driver          `tf:"drivers"`
	Resources         *resources        `tf:"node_resources"`
	Reserved          *reserved         `tf:"reserved_resources"`
	Address           string            `tf:"address"`
	Version           string            `tf:"version"`
}

type driver struct {
	Name       string            `tf:"name"`
	Detected   bool              `tf:"detected"`
	Healthy    bool              `tf:"healthy"`
	Attributes map[string]string `tf:"attributes"`
}

type resources struct {
	CPU            *cpu      `tf:"cpu"`
	Memory         *memory   `tf:"memory"`
	Disk           *disk     `tf:"disk"`
	MinDynamicPort int       `tf:"min_dynamic_port"`
	MaxDynamicPort int       `tf:"max_dynamic_port"`
	Networks       []network `tf:"networks"`
	Devices        []device  `tf:"devices"`
}

type reserved struct {
	CPU      *cpu              `tf:"cpu"`
	Memory   *memory           `tf:"memory"`
	Disk     *disk             `tf:"disk"`
	Networks map[string]string `tf:"networks"`
}

type cpu struct {
	Shares     int64    `tf:"cpu_shares"`
	Cores      uint16   `tf:"total_cpu_cores"`
	Reservable []uint16 `tf:"reservable_cpu_cores"`
}

type memory struct {
	MB int64 `tf:"memory_mb"`
}

type disk struct {
	MB int64 `tf:"disk_mb"`
}

type network struct {
	Mode   string `tf:"mode"`
	Device string `tf:"device"`
	CIDR   string `tf:"cidr"`
	IP     string `tf:"ip"`
}

type device struct {
	Vendor string `tf:"vendor"`
	Type   string `tf:"type"`
	Name   string `tf:"name"`
	Count  int    `tf:"count"`
}

func detailsFrom(node api.NodeListStub) details {
	d := details{
		ID: node.ID, Name: node.Name, Datacenter: node.Datacenter, Class: node.NodeClass, Pool: node.NodePool,
		Drain: node.Drain, Eligibility: node.SchedulingEligibility, Status: node.Status, StatusDescription: node.StatusDescription,
		Attributes: node.Attributes, Resources: resourcesFrom(node.NodeResources), Address: node.Address, Version: node.Version,
	}
	for _, name := range slices.Sorted(maps.Keys(node.Drivers)) {
		info := node.Drivers[name]
		d.Drivers = append(d.Drivers, driver{name, info.Detected, info.Healthy, info.Attributes})
	}
	if r := node.ReservedResources; r != nil {
		d.Reserved = &reserved{
			&cpu{Shares: int64(r.Cpu.CpuShares)}, &memory{int64(r.Memory.MemoryMB)}, &disk{int64(r.Disk.DiskMB)},
			map[string]string{"reserved_host_ports": r.Networks.ReservedHostPorts},
		}
	}
	return d
}

func resourcesFrom(live *api.NodeResources) *resources {
	if live == nil {
		return nil
	}
	r := &resources{
		CPU:    &cpu{live.Cpu.CpuShares, live.Cpu.TotalCpuCores, live.Cpu.ReservableCpuCores},
		Memory: &memory{live.Memory.MemoryMB}, Disk: &disk{live.Disk.DiskMB},
		MinDynamicPort: live.MinDynamicPort, MaxDynamicPort: live.MaxDynamicPort,
	}
	for _, n := range live.Networks {
		r.Networks = append(r.Networks, network{n.Mode, n.Device, n.CIDR, n.IP})
	}
	for _, d := range live.Devices {
		r.Devices = append(r.Devices, device{d.Vendor, d.Type, d.Name, len(d.Instances)})
	}
	return r
}
