// Package volume manages and reads CSI volumes and dynamic host volumes, and reads CSI plugins.
package volume

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

// timeout leaves room for a storage provider, and for a job that is slow to stop.
const timeout = 10 * time.Minute

// Service returns the package's resources and data sources.
func Service() crud.Service {
	return crud.Service{
		Resources: map[string]crud.Definition{
			"nomad_csi_volume":                       csiVolume(),
			"nomad_csi_volume_registration":          csiRegistration(),
			"nomad_external_volume":                  externalVolume(),
			"nomad_volume":                           legacyVolume(),
			"nomad_dynamic_host_volume":              hostVolume(),
			"nomad_dynamic_host_volume_registration": hostRegistration(),
		},
		DataSources: map[string]*schema.Resource{
			"nomad_dynamic_host_volume": hostLookup(),
			"nomad_volumes":             list(),
			"nomad_plugin":              pluginLookup(),
			"nomad_plugins":             pluginList(),
		},
	}
}

type capability struct {
	AccessMode     string `tf:"access_mode"`
	AttachmentMode string `tf:"attachment_mode"`
}

const capabilitiesDescription = "The ways in which jobs may use the volume."

func capabilityAttributes(accessModes []string, options ...attr.Option) attr.Schema {
	mode := func(description string, modes []string) *schema.Schema {
		return attr.String(description+": `"+strings.Join(modes, "`, `")+"`.", append(slices.Clone(options), attr.OneOf(modes...))...)
	}
	return attr.Schema{
		"access_mode":     mode("Who may use the volume at once", accessModes),
		"attachment_mode": mode("How a task sees the volume", []string{"file-system", "block-device"}),
	}
}

func namespaceAttribute(options ...attr.Option) *schema.Schema {
	return attr.String("The volume's namespace.", append(options, attr.Name, attr.DefaultText(api.DefaultNamespace))...)
}

func overrideAttribute() attr.Schema {
	return attr.Schema{"policy_override": attr.Bool("Overrides soft-mandatory Sentinel policies, which needs the capability " +
		"`sentinel-override`. A CSI volume, whose scope is `submit-csi-volume`, needs Nomad 1.10.4 for it.")}
}

func isOn(flag *bool) bool { return flag != nil && *flag }

// changed returns those of the named attributes that the plan changes. Unlike HasChange, it leaves
// out a change that is only one of spelling.
func changed(d *schema.ResourceDiff, names ...string) []string {
	keys := d.GetChangedKeysPrefix("")
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !slices.ContainsFunc(keys, func(key string) bool { return key == name || strings.HasPrefix(key, name+".") })
	})
}

// replacedBy returns the sorted names of the attributes whose change replaces an existing volume.
func replacedBy(d *schema.ResourceDiff, attributes attr.Schema) []string {
	var names []string
	for name, s := range attributes {
		if s.ForceNew {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return changed(d, names...)
}

// warnOfDataLoss takes the exception, if there is one, as a clause.
func warnOfDataLoss(ctx context.Context, causes []string, exception string) {
	host.From(ctx).Warn(fmt.Sprintf("Nomad cannot change a volume's %s, so this replaces the volume and deletes "+
		"the old one's data%s; the protect option forbids that", strings.Join(causes, ", "), exception))
}

// withoutRetries is for calls whose failure is no error, such as those that only improve a preview.
func withoutRetries(ctx context.Context) context.Context { return client.WithRetryLimit(ctx, 0) }
