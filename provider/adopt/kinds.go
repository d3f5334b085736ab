package adopt

import "slices"

// kind is a sort of object, as the -kind flag names it.
type kind struct {
	flag string
	// suffix ends the names in a program, which keeps them apart from each other and from keywords.
	suffix string
	// resources are the Terraform names of the resources that its objects become.
	resources []string
	// filledIn has what Nomad chooses for inputs that have no default in the schema.
	filledIn map[string]any
	links    []link
}

// link says that the texts at a path of inputs name objects of a kind. A step applies to each item of a list.
type link struct {
	path []string
	to   string
}

const (
	quotaKind       = "quota"
	sentinelKind    = "sentinel-policy"
	schedulerKind   = "scheduler-config"
	nodePoolKind    = "node-pool"
	namespaceKind   = "namespace"
	policyKind      = "acl-policy"
	roleKind        = "acl-role"
	authMethodKind  = "acl-auth-method"
	bindingRuleKind = "acl-binding-rule"
	variableKind    = "variable"
	csiVolumeKind   = "csi-volume"
	hostVolumeKind  = "host-volume"
	jobKind         = "job"
	// tokenKind is only listed, as left out.
	tokenKind = "acl-token"

	madeHostVolume    = "nomad_dynamic_host_volume"
	namespaceResource = "nomad_namespace"
	variableResource  = "nomad_variable"
	jobResource       = "nomad_job"
)

// kinds is in the order of a program.
func kinds() []*kind {
	inNamespace := link{[]string{"namespace"}, namespaceKind}
	defaultOnly := map[string]any{"default": "default"}
	return []*kind{
		{flag: schedulerKind, suffix: "scheduler", resources: []string{"nomad_scheduler_config"},
			filledIn: map[string]any{"preemptionConfig": map[string]any{
				"system_scheduler_enabled": true, "sysbatch_scheduler_enabled": false,
				"batch_scheduler_enabled": false, "service_scheduler_enabled": false,
			}}},
		{flag: nodePoolKind, suffix: "pool", resources: []string{"nomad_node_pool"},
			filledIn: map[string]any{"nodeIdentityTtl": "24h0m0s"}},
		{flag: quotaKind, suffix: "quota", resources: []string{"nomad_quota_specification"},
			links: []link{{[]string{"limits", "regionLimit", "nodePools", "nodePool"}, nodePoolKind}}},
		{flag: namespaceKind, suffix: "namespace", resources: []string{namespaceResource},
			filledIn: map[string]any{"nodePoolConfig": defaultOnly, "vaultConfig": defaultOnly, "consulConfig": defaultOnly},
			links:    []link{{[]string{"quota"}, quotaKind}, {[]string{"nodePoolConfig", "default"}, nodePoolKind}}},
		{flag: sentinelKind, suffix: "sentinel", resources: []string{"nomad_sentinel_policy"}},
		{flag: policyKind, suffix: "policy", resources: []string{"nomad_acl_policy"},
			links: []link{{[]string{"jobAcl", "namespace"}, namespaceKind}}},
		{flag: roleKind, suffix: "role", resources: []string{"nomad_acl_role"},
			links: []link{{[]string{"policies", "name"}, policyKind}}},
		{flag: authMethodKind, suffix: "auth", resources: []string{"nomad_acl_auth_method"}},
		{flag: bindingRuleKind, suffix: "rule", resources: []string{"nomad_acl_binding_rule"},
			links: []link{{[]string{"authMethod"}, authMethodKind}}},
		{flag: tokenKind, resources: []string{"nomad_acl_token"}},
		{flag: variableKind, suffix: "variable", resources: []string{variableResource}, links: []link{inNamespace}},
		// A registration, since Nomad does not tell whether it made the volume, and deleting one leaves the data.
		{flag: csiVolumeKind, suffix: "volume", resources: []string{"nomad_csi_volume_registration"}, links: []link{inNamespace}},
		{flag: hostVolumeKind, suffix: "volume", resources: []string{madeHostVolume, "nomad_dynamic_host_volume_registration"},
			filledIn: map[string]any{"nodePool": "default"},
			links:    []link{inNamespace, {[]string{"nodePool"}, nodePoolKind}}},
		{flag: jobKind, suffix: "job", resources: []string{jobResource}, links: []link{
			inNamespace, {[]string{"spec", "namespace"}, namespaceKind}, {[]string{"spec", "nodePool"}, nodePoolKind},
		}},
	}
}

// kindFlags returns what -kind takes.
func kindFlags() (flags []string) {
	for _, k := range kinds() {
		if k.flag != tokenKind {
			flags = append(flags, k.flag)
		}
	}
	slices.Sort(flags)
	return flags
}
