package volume

import (
	"cmp"
	"context"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

var hostAccessModes = []string{
	"single-node-reader-only", "single-node-writer", "single-node-single-writer", "single-node-multi-writer",
}

const defaultOperator = "="

// operators are those of a job's constraint, without the two that keep allocations apart.
var operators = []string{
	"=", "==", "is", "!=", "not", "<", "<=", ">", ">=", api.ConstraintRegex, api.ConstraintVersion, api.ConstraintSemver,
	api.ConstraintSetContains, api.ConstraintSetContainsAll, api.ConstraintSetContainsAny,
	api.ConstraintAttributeIsSet, api.ConstraintAttributeIsNotSet, "",
}

func hostVolume() crud.Definition {
	return hostKind{makesStorage: true, attributes: attr.Join(madeHostAttributes(), overrideAttribute())}.build(
		"A volume that a host volume plugin, such as the built-in `mkdir`, makes on one node. Deleting it deletes its data. " +
			"Needs Nomad 1.10.")
}

func hostRegistration() crud.Definition {
	return hostKind{attributes: attr.Join(hostAttributes(), overrideAttribute(), attr.Schema{
		"node_id":    attr.String("The ID of the node that has the path.", attr.UUID, attr.Required, attr.Replaces),
		"host_path":  attr.String("The path on the node, which must exist.", attr.Required),
		"capacity":   sizeAttribute("The size to record for the volume."),
		"node_pool":  attr.String("The pool of the volume's node.", attr.Computed),
		"plugin_id":  attr.String("The plugin that made the volume, if one did.", attr.Computed),
		"constraint": attr.Blocks("The conditions by which the node was chosen, if a plugin made the volume.", constraintAttributes(), attr.Computed),
	})}.build("Registers a path that already exists on a node as a host volume. Deleting it leaves the data as it is, " +
		"unless the volume was made by a plugin. Needs Nomad 1.10.")
}

func hostAttributes() attr.Schema {
	return attr.Join(rangeOutputs(), attr.Schema{
		"name": attr.String("The name by which jobs ask for the volume, unique on its node.",
			attr.NotEmpty, attr.Required, attr.Replaces),
		"namespace":      namespaceAttribute(attr.Replaces),
		"capability":     attr.Blocks(capabilitiesDescription, capabilityAttributes(hostAccessModes, attr.Required), attr.Required),
		"parameters":     attr.StringMap("Settings for the plugin, such as `mode`, `uid` and `gid` for `mkdir`, which applies them only to a new directory."),
		"capacity_bytes": attr.Int("The volume's size in bytes, or 0 when it has no limit.", attr.Computed),
		"state":          attr.String("`pending`, `ready` or `unavailable`.", attr.Computed),

		"exact_capacity_bytes": attr.Exact("capacityBytes"),
	})
}

func madeHostAttributes() attr.Schema {
	return attr.Join(hostAttributes(), rangeInputs(), attr.Schema{
		"capacity_min": sizeAttribute("The least size of the volume, which needs `capacityMax` too. Raising it grows the volume in place."),
		"plugin_id":    attr.String("The host volume plugin that makes the volume.", attr.Required, attr.Replaces),
		"node_id": attr.String("The ID of the volume's node. Nomad chooses one when it is not given.",
			attr.UUID, attr.OptionalComputed, attr.Replaces),
		"node_pool": attr.String("The pool of the volume's node.", attr.PoolName, attr.OptionalComputed, attr.Replaces),
		"constraint": attr.Blocks("Conditions on the node that Nomad chooses. They count only when the volume is made.",
			constraintAttributes(attr.Replaces), attr.Replaces),
		"capacity":  attr.String("The volume's size with a unit, or empty when it has no limit.", attr.Computed),
		"host_path": attr.String("The volume's path on its node.", attr.Computed),
	})
}

func constraintAttributes(options ...attr.Option) attr.Schema {
	return attr.Schema{
		"attribute": attr.String("What to examine, such as `${attr.kernel.name}`.", append([]attr.Option{attr.Required}, options...)...),
		"operator": attr.String("How to compare, as in a job's constraint.",
			append([]attr.Option{attr.DefaultText(defaultOperator), attr.OneOf(operators...)}, options...)...),
		"value": attr.String("What to compare with.", options...),
	}
}

func hostLookup() *schema.Resource {
	return crud.Query[hostModel]{
		Kind:        "host volume",
		Description: "Reads one dynamic host volume by its ID. Needs Nomad 1.10.",
		Schema: attr.Join(attr.Results(madeHostAttributes()), attr.Schema{
			"id":        attr.String("The volume's ID.", attr.Required),
			"namespace": attr.String("The volume's namespace.", attr.DefaultText(api.DefaultNamespace)),
		}),
		ID: func(m hostModel) string { return m.ID },
		Read: func(ctx context.Context, c *client.Client, args hostModel) (hostModel, error) {
			return readHost(ctx, c, args.ID, args)
		},
	}.Build()
}

type hostModel struct {
	ID             string            `tf:"id"`
	Name           string            `tf:"name"`
	Namespace      string            `tf:"namespace"`
	PluginID       string            `tf:"plugin_id"`
	NodeID         string            `tf:"node_id"`
	NodePool       string            `tf:"node_pool"`
	Constraints    []constraint      `tf:"constraint"`
	Capabilities   []capability      `tf:"capability"`
	Parameters     map[string]string `tf:"parameters"`
	HostPath       string            `tf:"host_path"`
	Capacity       string            `tf:"capacity"`
	CapacityBytes  int64             `tf:"capacity_bytes"`
	ExactBytes     string            `tf:"exact_capacity_bytes"`
	State          string            `tf:"state"`
	PolicyOverride *bool             `tf:"policy_override"`
	sizeRange
}

type constraint struct {
	Attribute string `tf:"attribute"`
	Operator  string `tf:"operator"`
	Value     string `tf:"value"`
}

// toAPI holds only what the kind's inputs declare.
func (k hostKind) toAPI(m hostModel) api.HostVolume {
	volume := api.HostVolume{Name: m.Name, Namespace: m.Namespace, NodeID: m.NodeID, Parameters: m.Parameters}
	for _, c := range m.Capabilities {
		volume.RequestedCapabilities = append(volume.RequestedCapabilities, &api.HostVolumeCapability{
			AccessMode: api.HostVolumeAccessMode(c.AccessMode), AttachmentMode: api.HostVolumeAttachmentMode(c.AttachmentMode),
		})
	}
	if !k.makesStorage {
		volume.HostPath, volume.CapacityBytes = m.HostPath, parseSize(m.Capacity)
		return volume
	}
	volume.PluginID, volume.NodePool = m.PluginID, m.NodePool
	volume.RequestedCapacityMinBytes, volume.RequestedCapacityMaxBytes = parseSize(m.Min), parseSize(m.Max)
	for _, c := range m.Constraints {
		volume.Constraints = append(volume.Constraints, api.NewConstraint(c.Attribute, c.Operator, c.Value))
	}
	return volume
}

func hostFromAPI(volume api.HostVolume) hostModel {
	m := hostModel{
		ID: volume.ID, Name: volume.Name, Namespace: volume.Namespace, PluginID: volume.PluginID,
		NodeID: volume.NodeID, NodePool: volume.NodePool, Parameters: volume.Parameters, HostPath: volume.HostPath,
		Capacity: formatSize(volume.CapacityBytes), CapacityBytes: volume.CapacityBytes, State: string(volume.State),
		ExactBytes: digits(volume.CapacityBytes),
		sizeRange:  newSizeRange(volume.RequestedCapacityMinBytes, volume.RequestedCapacityMaxBytes),
	}
	for _, c := range volume.RequestedCapabilities {
		m.Capabilities = append(m.Capabilities, capability{string(c.AccessMode), string(c.AttachmentMode)})
	}
	for _, c := range volume.Constraints {
		m.Constraints = append(m.Constraints, constraint{c.LTarget, cmp.Or(c.Operand, defaultOperator), c.RTarget})
	}
	return m
}
