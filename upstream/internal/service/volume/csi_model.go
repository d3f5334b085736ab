package volume

import (
	"github.com/hashicorp/nomad/api"
)

// csiModel serves all four CSI resources, each of which has some of its attributes.
type csiModel struct {
	ID             string            `tf:"volume_id"`
	Namespace      string            `tf:"namespace"`
	Name           string            `tf:"name"`
	Type           string            `tf:"type"`
	PluginID       string            `tf:"plugin_id"`
	ExternalID     string            `tf:"external_id"`
	CloneID        string            `tf:"clone_id"`
	SnapshotID     string            `tf:"snapshot_id"`
	Capabilities   []capability      `tf:"capability"`
	Mount          *mountOptions     `tf:"mount_options"`
	Secrets        map[string]string `tf:"secrets"`
	SecretsJSON    string            `tf:"secrets_wo" from:"program"`
	SecretsVersion *int              `tf:"secrets_wo_version"`
	PolicyOverride *bool             `tf:"policy_override"`
	Parameters     map[string]string `tf:"parameters"`
	Context        map[string]string `tf:"context"`
	Placement      *topologyRequest  `tf:"topology_request"`
	Deregister     bool              `tf:"deregister_on_destroy"`
	// capability is the older way to give exactly one.
	capability
	sizeRange

	Capacity    int64      `tf:"capacity"`
	ExactBytes  string     `tf:"exact_capacity_bytes"`
	Topologies  []topology `tf:"topologies"`
	Schedulable bool       `tf:"schedulable"`
	pluginHealth

	importing bool
}

type mountOptions struct {
	FSType       string   `tf:"fs_type"`
	Flags        []string `tf:"mount_flags"`
	FlagsJSON    string   `tf:"mount_flags_wo" from:"program"`
	FlagsVersion *int     `tf:"mount_flags_wo_version"`
}

type topologyRequest struct {
	Required  *topologies `tf:"required"`
	Preferred *topologies `tf:"preferred"`
}

type topologies struct {
	Places []topology `tf:"topology"`
}

type topology struct {
	Segments map[string]string `tf:"segments"`
}

func (k csiKind) toAPI(m csiModel) api.CSIVolume {
	volume := api.CSIVolume{
		ID: m.ID, Namespace: m.Namespace, Name: m.Name, PluginID: m.PluginID, CloneID: m.CloneID, SnapshotID: m.SnapshotID,
		Secrets: m.secrets(), Parameters: m.Parameters,
		RequestedCapacityMin: parseSize(m.Min), RequestedCapacityMax: parseSize(m.Max),
	}
	if !k.makesStorage {
		volume.ExternalID, volume.Context = m.ExternalID, m.Context
	}
	capabilities := m.Capabilities
	if m.capability != (capability{}) {
		capabilities = []capability{m.capability}
	}
	for _, c := range capabilities {
		volume.RequestedCapabilities = append(volume.RequestedCapabilities, &api.CSIVolumeCapability{
			AccessMode: api.CSIVolumeAccessMode(c.AccessMode), AttachmentMode: api.CSIVolumeAttachmentMode(c.AttachmentMode),
		})
	}
	if m.Mount != nil {
		volume.MountOptions = &api.CSIMountOptions{FSType: m.Mount.FSType, MountFlags: m.mountFlags()}
	}
	if m.Placement != nil {
		volume.RequestedTopologies = &api.CSITopologyRequest{
			Required: m.Placement.Required.toAPI(), Preferred: m.Placement.Preferred.toAPI(),
		}
	}
	return volume
}

func (t *topologies) toAPI() (places []*api.CSITopology) {
	if t != nil {
		for _, place := range t.Places {
			places = append(places, &api.CSITopology{Segments: place.Segments})
		}
	}
	return places
}

// fromAPI takes from known what Nomad hides, and leaves out what Nomad cannot clear unless known
// declares it: that would be a diff that never goes away.
func (k csiKind) fromAPI(volume api.CSIVolume, known csiModel) csiModel {
	m := csiModel{
		ID: volume.ID, Namespace: volume.Namespace, Name: volume.Name, Type: typeCSI, PluginID: volume.PluginID,
		ExternalID: volume.ExternalID, CloneID: volume.CloneID, SnapshotID: volume.SnapshotID,
		Mount: mountOptionsFrom(volume.MountOptions, known), Parameters: volume.Parameters, Context: volume.Context,
		Placement: k.placementFrom(volume.RequestedTopologies, known.Placement),
		Secrets:   known.Secrets, SecretsJSON: known.SecretsJSON, SecretsVersion: known.SecretsVersion,
		Deregister: known.Deregister, PolicyOverride: known.PolicyOverride,
		sizeRange: newSizeRange(volume.RequestedCapacityMin, volume.RequestedCapacityMax),

		Capacity: volume.Capacity, ExactBytes: digits(volume.Capacity),
		Topologies: placesFrom(volume.Topologies), Schedulable: volume.Schedulable,
		pluginHealth: pluginHealth{
			volume.Provider, volume.ProviderVersion, volume.ControllerRequired,
			volume.ControllersHealthy, volume.ControllersExpected, volume.NodesHealthy, volume.NodesExpected,
		},
	}
	for _, c := range volume.RequestedCapabilities {
		m.Capabilities = append(m.Capabilities, capability{string(c.AccessMode), string(c.AttachmentMode)})
	}
	if known.capability != (capability{}) && len(m.Capabilities) == 1 {
		m.capability, m.Capabilities = m.Capabilities[0], nil
	}
	if known.importing {
		return m
	}
	if parseSize(known.Min) == 0 && parseSize(known.Max) == 0 {
		m.Min, m.Max = known.Min, known.Max
	}
	if !k.makesStorage && len(known.Context) == 0 {
		m.Context = nil
	}
	return m
}

func hasMountFlags(volume api.CSIVolume) bool {
	return volume.MountOptions != nil && len(volume.MountOptions.MountFlags) > 0
}

func mountOptionsFrom(live *api.CSIMountOptions, known csiModel) *mountOptions {
	var options mountOptions
	if live != nil {
		options.FSType = live.FSType
		// Nomad shows only whether there are any.
		if len(live.MountFlags) > 0 && known.Mount != nil {
			options.Flags = known.Mount.Flags
		}
	}
	if known.Mount != nil {
		options.FlagsJSON, options.FlagsVersion = known.Mount.FlagsJSON, known.Mount.FlagsVersion
	}
	if options.FSType == "" && known.Mount == nil {
		return nil
	}
	return &options
}

// placementFrom keeps an empty block that the program wrote, since dropping it would plan a replacement.
func (k csiKind) placementFrom(live *api.CSITopologyRequest, known *topologyRequest) *topologyRequest {
	var request, declared topologyRequest
	if known != nil {
		declared = *known
	}
	if live != nil {
		request.Required = topologiesFrom(live.Required, declared.Required)
		if k.makesStorage {
			request.Preferred = topologiesFrom(live.Preferred, declared.Preferred)
		}
	}
	if request == (topologyRequest{}) && known == nil {
		return nil
	}
	return &request
}

func topologiesFrom(live []*api.CSITopology, known *topologies) *topologies {
	if len(live) == 0 && known == nil {
		return nil
	}
	return &topologies{placesFrom(live)}
}

func placesFrom(live []*api.CSITopology) (places []topology) {
	for _, place := range live {
		// Nomad pads the places of a volume that it made with nulls.
		if place != nil {
			places = append(places, topology{place.Segments})
		}
	}
	return places
}
