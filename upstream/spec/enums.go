package spec

import (
	"slices"
	"strings"
)

// Enum is a closed set of strings. Any other string is still accepted, as a newer Nomad may know it.
type Enum struct {
	// Name is the name of the type in the SDKs.
	Name, Description string
	Values            []string

	fields []string
}

// enum takes its values and its fields as lists of words.
func enum(name, description, values, fields string) *Enum {
	return &Enum{typePrefix + name, description, strings.Fields(values), strings.Fields(fields)}
}

var enums = []*Enum{
	enum("Type", "The scheduler of a job.", "service batch system sysbatch", "Job.type"),
	enum("Operator", "How a constraint or an affinity compares.",
		"= != > >= < <= regexp version semver set_contains set_contains_all set_contains_any "+
			"is_set is_not_set distinct_hosts distinct_property", "Constraint.operator Affinity.operator"),
	enum("HealthCheck", "What makes an allocation healthy.", "checks task_states manual",
		"Update.healthCheck Migrate.healthCheck"),
	enum("RestartMode", "What happens when a task has used up its restarts.", "delay fail", "Restart.mode"),
	enum("DelayFunction", "How the delay between reschedules grows.", "constant exponential fibonacci",
		"Reschedule.delayFunction"),
	enum("Reconcile", "Which allocation stays when a lost node returns.",
		"best_score keep_original keep_replacement longest_running", "Disconnect.reconcile"),
	enum("Payload", "Whether a dispatch carries a payload.", "optional required forbidden", "Parameterized.payload"),
	enum("OnFailure", "What a failure in one region does to the others.", "fail_all fail_local",
		"MultiregionStrategy.onFailure"),
	enum("NetworkMode", "The network of a group. A CNI network is written `cni/<name>`.", "host bridge none", "Network.mode"),
	enum("VolumeType", "The kind of a volume.", "host csi", "Volume.type"),
	enum("AccessMode", "Who may use a volume at the same time.",
		"single-node-reader-only single-node-writer single-node-single-writer single-node-multi-writer "+
			"multi-node-reader-only multi-node-single-writer multi-node-multi-writer", "Volume.accessMode"),
	enum("AttachmentMode", "How a volume appears in a task.", "file-system block-device", "Volume.attachmentMode"),
	enum("PropagationMode", "Which way nested mounts propagate.", "private host-to-task bidirectional",
		"VolumeMount.propagationMode"),
	enum("ServiceProvider", "Where a service is registered.", "consul nomad", "Service.provider"),
	enum("AddressMode", "Which address a service or a check uses.", "auto host driver alloc alloc_ipv6",
		"Service.addressMode Check.addressMode"),
	enum("OnUpdate", "How a check's state counts in a deployment.", "require_healthy ignore_warnings ignore",
		"Service.onUpdate Check.onUpdate"),
	enum("CheckType", "How a service is checked.", "http tcp grpc script", "Check.type"),
	enum("CheckStatus", "The state of a check.", "passing warning critical", "Check.initialStatus"),
	enum("MeshGatewayMode", "Which mesh gateway reaches an upstream.", "local remote none", "ConsulMeshGateway.mode"),
	enum("Hook", "When a task runs, relative to the main tasks.", "prestart poststart poststop", "Lifecycle.hook"),
	enum("ChangeMode", "What happens to a task when something that it uses changes. Only templates take `script`.",
		"noop restart signal script", "Template.changeMode Vault.changeMode Identity.changeMode"),
	enum("ArtifactMode", "Whether an artifact is a file or a folder.", "any file dir", "Artifact.mode"),
	enum("CsiPluginType", "The part that a CSI plugin plays.", "node controller monolith", "CsiPlugin.type"),
	enum("NumaAffinity", "How strictly a task's cores share a NUMA node.", "none prefer require", "Numa.affinity"),
	enum("ScalingResource", "The resource that a task's scaling policy sizes.", "cpu mem", "TaskScaling.name"),
}

func enumOf(field string) *Enum {
	for _, e := range enums {
		if slices.Contains(e.fields, field) {
			return e
		}
	}
	return nil
}

var symbolNames = map[string]string{
	"=": "Equal", "!=": "NotEqual", ">": "Greater", ">=": "GreaterOrEqual", "<": "Less", "<=": "LessOrEqual",
}

// MemberName is the name in the SDKs of an enum's value.
func MemberName(value string) string {
	if name, ok := symbolNames[value]; ok {
		return name
	}
	return camelCase("_" + strings.ReplaceAll(value, "-", "_"))
}
