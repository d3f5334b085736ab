package spec

import (
	"reflect"

	"github.com/hashicorp/nomad/api"
)

// This file lists where Nomad's parser departs from the hcl tags.

// typeNames has the HCL's name for a struct, or for one use of it. Other structs keep their own.
var typeNames = map[string]string{
	"TaskGroup":              "Group",
	"UpdateStrategy":         "Update",
	"MigrateStrategy":        "Migrate",
	"DisconnectStrategy":     "Disconnect",
	"ReschedulePolicy":       "Reschedule",
	"RestartPolicy":          "Restart",
	"PeriodicConfig":         "Periodic",
	"ParameterizedJobConfig": "Parameterized",
	"JobUIConfig":            "Ui",
	"JobUILink":              "UiLink",
	"VolumeRequest":          "Volume",
	"CSIMountOptions":        "MountOptions",
	"NetworkResource":        "Network",
	"DNSConfig":              "Dns",
	"CNIConfig":              "Cni",
	"ServiceCheck":           "Check",
	"ConsulConnect":          "Connect",
	"ConsulSidecarService":   "SidecarService",
	"TaskLifecycle":          "Lifecycle",
	"TaskArtifact":           "Artifact",
	"TaskSchedule":           "Schedule",
	"TaskScheduleCron":       "ScheduleCron",
	"TaskCSIPluginConfig":    "CsiPlugin",
	"DispatchPayloadConfig":  "DispatchPayload",
	"LogConfig":              "Logs",
	"WaitConfig":             "Wait",
	"WorkloadIdentity":       "Identity",
	"RequestedDevice":        "Device",
	"NUMAResource":           "Numa",
	"Group.scaling":          "Scaling",
	"Task.scaling":           "TaskScaling",
}

// leftOut has the reason why a field with an hcl tag is not offered.
var leftOut = map[string]string{
	"Network.reserved_ports": "a reserved port is a port block with static",
	"TaskScaling.type":       "the label decides it",
}

func parserField[T any](tag string) reflect.StructField {
	return reflect.StructField{Type: reflect.TypeFor[T](), Tag: reflect.StructTag(`hcl:"` + tag + `"`)}
}

var (
	inheritedByTasks = []reflect.StructField{
		parserField[api.Vault]("vault,block"), parserField[[]api.Secret]("secret,block"),
	}
	operatorShorthands = []reflect.StructField{
		parserField[string]("regexp,optional"), parserField[string]("version,optional"),
		parserField[string]("semver,optional"), parserField[string]("set_contains,optional"),
	}
)

// parserFields are what the parser takes and then moves elsewhere, so that no struct has them.
var parserFields = map[string][]reflect.StructField{
	"Job":         inheritedByTasks,
	"Group":       inheritedByTasks,
	"TaskScaling": {parserField[string](",label")},
	"Constraint": append([]reflect.StructField{
		parserField[bool]("distinct_hosts,optional"), parserField[string]("distinct_property,optional"),
	}, operatorShorthands...),
	"Affinity": append([]reflect.StructField{
		parserField[string]("set_contains_all,optional"), parserField[string]("set_contains_any,optional"),
	}, operatorShorthands...),
}

// parserDefaults are what the parser fills in, which a converted job need not repeat.
var parserDefaults = map[string]any{
	"Constraint.operator":        "=",
	"Affinity.operator":          "=",
	"Scaling.type":               api.ScalingPolicyTypeHorizontal,
	"Template.changeMode":        "restart",
	"Template.splay":             "5s",
	"Template.perms":             "0644",
	"Template.errorOnMissingKey": false,
	"Vault.env":                  true,
	"Vault.disableFile":          false,
	"Vault.changeMode":           "restart",
}

// alsoAttributes are the map blocks that may be written as attributes, whose keys may be any text.
var alsoAttributes = map[string]bool{"Job.meta": true, "Group.meta": true, "Task.meta": true, "Task.env": true}

// isPolicy marks the free-form values that the autoscaler reads. It expects blocks throughout.
func (f *Field) isPolicy() bool { return f.Kind == FreeForm && f.hclName == "policy" }

// policyCheck is the one block of a policy that is repeated under different labels.
const policyCheck = "check"

var deprecations = map[string]string{
	"Group.stopAfterClientDisconnect": "Use `disconnect.stopOnClientAfter`.",
	"Group.maxClientDisconnect":       "Use `disconnect.lostAfter`.",
	"Group.preventRescheduleOnLost":   "Use `disconnect.replace`.",
	"Logs.enabled":                    "Use `disabled`.",
	"Network.mbits":                   "Nomad ignores it.",
	"Resources.iops":                  "Nomad ignores it.",
	"Template.vaultGrace":             "Nomad ignores it.",
}
