package main

import (
	"strings"

	"github.com/hashicorp/nomad/api"
)

// bodies lists, by resource, the types of nomad/api that it sends. A job's own fields are not among
// them, as its spec is generated from those.
func bodies() map[string][]any {
	return map[string][]any{
		"AclAuthMethod":                 {api.ACLAuthMethod{}},
		"AclBindingRule":                {api.ACLBindingRule{}},
		"AclBootstrap":                  {api.BootstrapRequest{}},
		"AclPolicy":                     {api.ACLPolicy{}},
		"AclRole":                       {api.ACLRole{}},
		"AclToken":                      {api.ACLToken{}},
		"CsiVolume":                     {api.CSIVolume{}, api.CSIVolumeCreateRequest{}},
		"CsiVolumeRegistration":         {api.CSIVolumeRegisterRequest{}},
		"DynamicHostVolume":             {api.HostVolume{}, api.HostVolumeCreateRequest{}},
		"DynamicHostVolumeRegistration": {api.HostVolumeRegisterRequest{}},
		"Job":                           {api.JobRegisterRequest{}, api.DeregisterOptions{}},
		"JobDispatch":                   {api.JobDispatchRequest{}},
		"Namespace":                     {api.Namespace{}},
		"NodeDrain":                     {api.DrainOptions{}, api.DrainSpec{}},
		"NodeMeta":                      {api.NodeMetaApplyRequest{}},
		"NodePool":                      {api.NodePool{}},
		"QuotaSpecification":            {api.QuotaSpec{}},
		"SchedulerConfig":               {api.SchedulerConfiguration{}},
		"SentinelPolicy":                {api.SentinelPolicy{}},
		"Variable":                      {api.Variable{}},
	}
}

// exceptions is coverage.inputFor for this provider.
func exceptions() map[string]string {
	inputFor := map[string]string{
		"ACLPolicy.Rules":                      "rulesHcl",
		"BootstrapRequest.BootstrapSecret":     "bootstrapToken",
		"CSIVolume.ID":                         "volumeId",
		"CSIVolume.Provider":                   "pluginProvider",
		"CSIVolume.ProviderVersion":            "pluginProviderVersion",
		"CSIVolume.RequestedCapabilities":      "capabilities",
		"CSIVolume.RequestedCapacityMax":       "capacityMax",
		"CSIVolume.RequestedCapacityMin":       "capacityMin",
		"CSIVolume.RequestedTopologies":        "topologyRequest",
		"Constraint.LTarget":                   "attribute",
		"Constraint.Operand":                   "operator",
		"Constraint.RTarget":                   "value",
		"DeregisterOptions.Purge":              "purgeOnDestroy",
		"HostVolume.RequestedCapabilities":     "capabilities",
		"HostVolume.RequestedCapacityMaxBytes": "capacityMax",
		"HostVolume.RequestedCapacityMinBytes": "capacityMin",
		"JobRegisterRequest.Job":               "jobspec",
		"JobRegisterRequest.Submission":        "storeSource",
		"Namespace.ConsulConfiguration":        "consulConfig",
		"Namespace.NodePoolConfiguration":      "nodePoolConfig",
		"Namespace.VaultConfiguration":         "vaultConfig",
		"NodePool.SchedulerConfiguration":      "schedulerConfig",

		"NodePoolSchedulerConfiguration.MemoryOversubscriptionEnabled": "memoryOversubscription",
	}
	const (
		setByNomad = `ACLBindingRule.ID ACLRole.ID HostVolume.ID HostVolume.Allocations CSIVolume.AccessMode
			CSIVolume.AttachmentMode CSIVolume.Allocations CSIVolume.ReadAllocs CSIVolume.WriteAllocs CSIVolume.ResourceExhausted `
		setByTheProvider = `DeregisterOptions.Global JobRegisterRequest.EnforceIndex JobRegisterRequest.JobModifyIndex
			DrainOptions.MarkEligible `
		neverSent      = `CSIMountOptions.ExtraKeysHCL CSIVolume.ExtraKeysHCL `
		oneLevelDeeper = `CSITopology.Segments `
		listedInBodies = `CSIVolumeCreateRequest.Volumes CSIVolumeRegisterRequest.Volumes HostVolumeCreateRequest.Volume
			HostVolumeRegisterRequest.Volume DrainOptions.DrainSpec `
	)
	for field := range strings.FieldsSeq(setByNomad + setByTheProvider + neverSent + oneLevelDeeper + listedInBodies) {
		inputFor[field] = ""
	}
	return inputFor
}
