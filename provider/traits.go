package provider

import "github.com/puluminomad/pulumi-nomad/provider/server"

// traits lists, by Terraform name, the resources that the server must treat specially.
var traits = map[string]server.Traits{
	"nomad_acl_auth_method":     {Federated: true},
	"nomad_acl_binding_rule":    {Federated: true},
	"nomad_acl_policy":          {Federated: true},
	"nomad_acl_role":            {Federated: true},
	"nomad_acl_token":           {Federated: true},
	"nomad_namespace":           {Federated: true},
	"nomad_node_pool":           {Federated: true},
	"nomad_quota_specification": {Federated: true},
	"nomad_sentinel_policy":     {Federated: true},

	legacyQuota: {Federated: true, SameObjectAs: quota},

	"nomad_csi_volume_registration":          {SameObjectAs: "nomad_csi_volume"},
	"nomad_external_volume":                  {SameObjectAs: "nomad_csi_volume"},
	"nomad_volume":                           {SameObjectAs: "nomad_csi_volume"},
	"nomad_dynamic_host_volume_registration": {SameObjectAs: "nomad_dynamic_host_volume"},

	"nomad_node_meta": {HoldsParts: true},

	"nomad_job": {
		HasJobSpec: true,
		Compact:    true,
		Sources:    []string{"jobspec", "spec", "hcl2"},
		Derived:    []string{"taskGroups", "constraints", "datacenters", "periodicConfigs", "name", "drift", "applied"},
	},
}
