package volume

import (
	"context"
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

var csiAccessModes = []string{
	"single-node-reader-only", "single-node-writer",
	"multi-node-reader-only", "multi-node-single-writer", "multi-node-multi-writer",
}

func csiVolume() crud.Definition {
	return csiKind{
		makesStorage: true,
		attributes: attr.Join(createdAttributes(), rangeInputs(), csiSizeOutputs(), attr.Schema{
			"external_id": attr.String("The storage provider's ID for the volume.", attr.Computed),
			"context":     attr.StringMap("What the plugin recorded about the volume when it made it.", attr.Computed),
		}),
	}.build("A volume that a CSI plugin makes and Nomad registers. Deleting it deletes its data.", "")
}

func csiRegistration() crud.Definition {
	return csiKind{attributes: attr.Join(registeredAttributes(), rangeInputs(), csiSizeOutputs())}.
		build("Registers storage that already exists as a CSI volume. Deleting it leaves the data as it is.", "")
}

func externalVolume() crud.Definition {
	return csiKind{makesStorage: true, attributes: attr.Join(createdAttributes(), rangeInputs(), typeAttribute())}.build(
		"The older form of `CsiVolume`: a volume that a CSI plugin makes. Deleting it deletes its data.",
		"ExternalVolume is deprecated: use CsiVolume, which takes over a volume with the same ID and settings.")
}

func legacyVolume() crud.Definition {
	attributes := attr.Join(registeredAttributes(), typeAttribute(),
		capabilityAttributes(csiAccessModes, attr.Deprecated("Use capabilities."), attr.ConflictsWith("capability")))
	attributes["capability"].ConflictsWith = []string{"access_mode", "attachment_mode"}
	resource := csiKind{attributes: attributes}.build(
		"The older form of `CsiVolumeRegistration`: registers storage that already exists. Deleting it leaves the data as it is.",
		"Volume is deprecated: use CsiVolumeRegistration, which takes over a volume with the same ID and settings.")
	first := schema.Resource{Schema: attr.Join(attributes, attr.Schema{"mount_options": attr.StringMap("")})}
	resource.SchemaVersion = 1
	resource.StateUpgraders = []schema.StateUpgrader{{Type: first.CoreConfigSchema().ImpliedType(), Upgrade: upgradeMountOptions}}
	return resource
}

// upgradeMountOptions turns the map of schema version 0 into a block.
func upgradeMountOptions(_ context.Context, state map[string]any, _ any) (map[string]any, error) {
	if options, isMap := state["mount_options"].(map[string]any); isMap {
		state["mount_options"] = []any{}
		if len(options) > 0 {
			state["mount_options"] = []any{map[string]any{"fs_type": options["fs_type"]}}
		}
	}
	return state, nil
}

func csiAttributes() attr.Schema {
	capabilities := attr.BlockSet(capabilitiesDescription+" Nomad needs at least one.",
		capabilityAttributes(csiAccessModes, attr.Required))
	capabilities.MinItems = 1
	parameters := attr.StringMap("Settings for the plugin. Nomad cannot change them, and keeps them when all are removed.",
		attr.Replaces)
	parameters.DiffSuppressFunc = func(_, _, _ string, d *schema.ResourceData) bool {
		config := d.GetRawConfig()
		if config.IsNull() {
			return false
		}
		declared := config.GetAttr("parameters")
		return declared.IsNull() || declared.IsKnown() && declared.LengthInt() == 0
	}
	writeOnlySecrets := attr.WriteOnly("", "secrets", "The `secrets` as a JSON object of strings", attr.Check(parses(parseSecrets)))
	writeOnlyFlags := attr.WriteOnly("mount_options.0.", "mount_flags", "The `mountFlags` as a JSON array of strings",
		attr.Check(parses(parseMountFlags)))
	return attr.Join(writeOnlySecrets, overrideAttribute(), attr.Schema{
		"volume_id": attr.String("The ID by which jobs name the volume, unique in its namespace.",
			attr.Required, attr.Replaces, attr.Check(checkVolumeID)),
		"namespace": namespaceAttribute(attr.Replaces),
		"name": attr.String("The volume's name. A plugin gives all volumes of one name the same storage.",
			attr.Required, attr.Replaces),
		"plugin_id":  attr.String("The ID of the CSI plugin that manages the volume.", attr.Required, attr.Replaces),
		"capability": capabilities,
		"parameters": parameters,
		"secrets":    attr.StringMap("Credentials for the plugin. Nomad never shows them again.", attr.Sensitive),
		"mount_options": attr.Block("How a `file-system` volume is mounted. They cannot change while it is in use.", attr.Join(writeOnlyFlags, attr.Schema{
			"fs_type":     attr.String("The type of file system, such as `ext4`."),
			"mount_flags": attr.StringList("Flags for `mount`, such as `noatime`. Nomad never shows them again."),
		})),

		"topologies": attr.Blocks("The places from which the volume can be reached.",
			attr.Schema{"segments": attr.StringMap(segmentsDescription, attr.Computed)}, attr.Computed),
		"schedulable": attr.Bool("Whether the plugin is healthy enough for jobs to use the volume.", attr.Computed),
	})
}

func checkVolumeID(id string) error {
	if id == "" || strings.Contains(id, "/") {
		return errors.New("a volume's ID must not be empty or hold a slash")
	}
	return nil
}

func createdAttributes() attr.Schema {
	attributes := attr.Join(csiAttributes(), pluginAttributes(), attr.Schema{
		"clone_id": attr.String("The storage provider's ID of a volume to copy.", attr.Replaces, attr.ConflictsWith("snapshot_id")),
		"snapshot_id": attr.String("The storage provider's ID of a snapshot to restore.",
			attr.Replaces, attr.ConflictsWith("clone_id")),
		"topology_request": attr.Block("Where the volume is to be made.", attr.Schema{
			"required":  topologiesAttribute("The volume must be reachable from at least one of these places."),
			"preferred": topologiesAttribute("The places to try first, in order."),
		}, attr.Replaces),
	})
	attr.Required(attributes["capability"])
	return attributes
}

func registeredAttributes() attr.Schema {
	return attr.Join(csiAttributes(), pluginAttributes(), attr.Schema{
		"external_id": attr.String("The storage provider's ID for the volume.", attr.Required, attr.Replaces),
		"context":     attr.StringMap("Facts about the volume that the plugin needs. Nomad keeps them when all are removed."),
		"deregister_on_destroy": attr.Bool("Whether deleting the resource deregisters the volume from Nomad.",
			attr.Default(true)),
		"topology_request": attr.Block("Where the volume is.", attr.Schema{
			"required": topologiesAttribute("The places from which the volume can be reached."),
		}, attr.Replaces),
	})
}

const segmentsDescription = "The labels of one place, such as a zone and a rack, in the plugin's terms."

func topologiesAttribute(description string) *schema.Schema {
	return attr.Block(description, attr.Schema{
		"topology": attr.Blocks("The places.", attr.Schema{
			"segments": attr.StringMap(segmentsDescription, attr.Required, attr.Replaces),
		}, attr.Required, attr.Replaces),
	}, attr.Replaces)
}

func csiSizeOutputs() attr.Schema {
	return attr.Join(rangeOutputs(), attr.Schema{
		"capacity": attr.Int("The volume's size in bytes, or 0 when the plugin has not reported it.", attr.Computed),

		"exact_capacity_bytes": attr.Exact("capacity"),
	})
}

func typeAttribute() attr.Schema {
	return attr.Schema{"type": attr.String("The type of volume: only `csi`.", attr.Replaces, attr.Default(typeCSI), attr.OneOf(typeCSI))}
}
