package volume

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/codec"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

// csiKind is one of the four resources that manage a CSI volume.
type csiKind struct {
	attributes attr.Schema
	// makesStorage is false for a registration, which only tells Nomad of storage.
	makesStorage bool
}

func (k csiKind) build(description, deprecation string) crud.Definition {
	return crud.Resource[csiModel]{
		Traits: host.Traits{SameObjectAs: "nomad_csi_volume"},

		Kind:        "CSI volume",
		Description: description,
		Deprecation: deprecation,
		Schema:      k.attributes,
		Timeout:     timeout,
		Identity:    []string{"volume_id", "namespace"},
		Path:        func(id string) string { return csiPath(id) },
		Existing:    crud.Named(func(m csiModel) string { return m.ID }),
		ImportForm:  crud.NamespacedForm,
		List:        k.list,
		Import: func(_ context.Context, _ *client.Client, importID string, known *csiModel) (id string, err error) {
			known.importing = true
			if id, known.Namespace, err = crud.SplitID(importID); err != nil {
				return "", err
			}
			return id, checkVolumeID(id)
		},
		Read:        k.read,
		Create:      k.create,
		Update:      k.update,
		AwaitUnused: k.awaitUnused,
		Delete:      k.delete,
		Plan:        k.plan,
	}.Build()
}

func csiPath(id string, action ...string) string {
	return client.Path("/v1/volume/csi", append([]string{id}, action...)...)
}

func getCSI(ctx context.Context, c *client.Client, id, namespace string) (volume api.CSIVolume, err error) {
	err = c.Get(ctx, csiPath(id), &volume, client.Namespace(namespace))
	return volume, err
}

// CSIName returns the name of a CSI volume, or "" when it cannot be read.
func CSIName(ctx context.Context, c *client.Client, id, namespace string) string {
	ctx, cancel := context.WithTimeout(withoutRetries(ctx), 5*time.Second)
	defer cancel()
	volume, _ := getCSI(ctx, c, id, cmp.Or(namespace, api.DefaultNamespace))
	return volume.Name
}

func (k csiKind) read(ctx context.Context, c *client.Client, id string, known csiModel) (csiModel, error) {
	volume, err := getCSI(ctx, c, id, known.Namespace)
	if err == nil && known.importing {
		host.From(ctx).Warn("Nomad does not show a volume's secrets or mount flags, and an update replaces both: " +
			"add those that this volume has to the program before you change it")
	}
	return k.fromAPI(volume, known), err
}

// create needs no guard against a lost reply: Nomad knows the volume by its ID, and the plugin by its name.
func (k csiKind) create(ctx context.Context, c *client.Client, want csiModel) (string, error) {
	path := csiPath(want.ID)
	if k.makesStorage {
		path = csiPath(want.ID, "create")
		// Nomad would make the storage first, and then fail and forget it.
		if err := c.Get(ctx, client.Path("/v1/namespace", want.Namespace), nil, client.MayBeDenied()); client.IsNotFound(err) {
			return "", fmt.Errorf("the namespace %q does not exist", want.Namespace)
		}
	}
	return crud.Created(want.ID, writeCSI(ctx, c, path, want, k.toAPI(want)))
}

func writeCSI(ctx context.Context, c *client.Client, path string, want csiModel, volume any) error {
	if isOn(want.PolicyOverride) {
		if err := c.Require(ctx, "1.10.4", "policyOverride on a CSI volume"); err != nil {
			return err
		}
	}
	body := map[string]any{"Volumes": []any{volume}, "PolicyOverride": isOn(want.PolicyOverride)}
	return withPlugin(ctx, want.PluginID, func() error {
		var reply struct{ Warnings string }
		err := c.Put(ctx, path, body, &reply, client.Namespace(want.Namespace))
		if reply.Warnings != "" {
			host.From(ctx).Warn(reply.Warnings)
		}
		return err
	})
}

// update registers the volume again, which also grows it, for volumes of both kinds.
func (k csiKind) update(ctx context.Context, c *client.Client, id string, prior, want csiModel) error {
	var document json.RawMessage
	var live api.CSIVolume
	if err := c.Get(ctx, csiPath(id), &document, client.Namespace(want.Namespace)); err != nil {
		return err
	}
	if err := json.Unmarshal(document, &live); err != nil {
		return err
	}
	different := codec.Differences(k.attributes, want, k.fromAPI(live, want))
	if fixed := k.fixedAmong(different, want); len(fixed) > 0 {
		return k.registerAfresh(ctx, c, want, fixed)
	}
	if len(different) == 0 && !prior.hasHiddenValues() && !want.hasHiddenValues() {
		// A write would only erase the secrets of an imported volume.
		return nil
	}
	if err := checkCSIUpdate(live, prior, want); err != nil {
		return err
	}
	merged, err := client.Merge(document, k.toAPI(prior.owning(live)), k.toAPI(want))
	if err != nil {
		return err
	}
	return writeCSI(ctx, c, csiPath(id), want, merged)
}

// fixedAmong returns those of the differences that Nomad cannot change. A plan replaces for them,
// so they come up only when the volume to be replaced is still there.
func (k csiKind) fixedAmong(different []string, want csiModel) []string {
	return slices.DeleteFunc(slices.Clone(different), func(name string) bool {
		return !k.attributes[name].ForceNew || name == "parameters" && len(want.Parameters) == 0
	})
}

func (k csiKind) registerAfresh(ctx context.Context, c *client.Client, want csiModel, fixed []string) error {
	if k.makesStorage {
		return fmt.Errorf("the volume exists and differs in %s, which Nomad cannot change, and was left as it is. "+
			"Match it, or choose another volumeId", strings.Join(fixed, ", "))
	}
	if err := removeCSI(ctx, c, want.ID, want, false); err != nil {
		return err
	}
	_, err := k.create(ctx, c, want)
	return err
}

func checkCSIUpdate(live api.CSIVolume, prior, want csiModel) error {
	if hasMountFlags(live) && len(prior.owning(live).mountFlags()) == 0 && want.mountFlags() == nil && !want.hasWriteOnlyFlags() {
		return errors.New("the volume has mount flags that Nomad does not show and an update would erase: " +
			"set mountOptions.mountFlags to them, or to an empty list to drop them")
	}
	return want.check(live.Capacity)
}

func (k csiKind) plan(ctx context.Context, c *client.Client, d *schema.ResourceDiff) error {
	want := codec.Decode[csiModel](d)
	if err := checkCapabilities(d); err != nil {
		return err
	}
	if d.Id() == "" {
		return want.check(0)
	}
	if causes := replacedBy(d, k.attributes); len(causes) > 0 {
		var exception string
		if len(changed(d, "volume_id", "namespace")) == len(causes) {
			exception = ", unless the program gives both the same name"
		}
		if k.makesStorage {
			warnOfDataLoss(ctx, causes, exception)
		}
		return nil
	}
	// Refusing outside a preview would fail the refresh of a volume that was changed by hand.
	if host.From(ctx).Previewing() && d.NewValueKnown("mount_options") {
		if err := previewCSIUpdate(ctx, c, d, want); err != nil {
			return err
		}
	}
	return planResize(d, k.attributes)
}

// checkCapabilities is needed because registrations have always had capabilities as an optional input.
func checkCapabilities(d *schema.ResourceDiff) error {
	config := d.GetRawConfig()
	if config.IsNull() {
		return nil
	}
	given := func(name string) bool { return config.Type().HasAttribute(name) && !config.GetAttr(name).IsNull() }
	capabilities := config.GetAttr("capability")
	if given("access_mode") && given("attachment_mode") ||
		given("capability") && (!capabilities.IsKnown() || capabilities.LengthInt() > 0) {
		return nil
	}
	return errors.New("a CSI volume needs capabilities: at least one pair of accessMode and attachmentMode")
}

func previewCSIUpdate(ctx context.Context, c *client.Client, d *schema.ResourceDiff, want csiModel) error {
	if len(changed(d, "capability", "access_mode", "attachment_mode", "capacity_min", "capacity_max",
		"mount_options", "secrets", "secrets_wo_version", "context")) == 0 {
		return nil
	}
	live, err := getCSI(withoutRetries(ctx), c, crud.ID(d), want.Namespace)
	if err != nil {
		return want.check(0)
	}
	if jobs := csiUsage(live).staying; len(jobs) > 0 && len(changed(d, "mount_options", "capability")) > 0 {
		host.From(ctx).Warn("while the job " + jobNames(jobs) + " uses the volume, Nomad refuses to change " +
			"its mount options or to drop the capability in use")
	}
	return checkCSIUpdate(live, codec.Prior[csiModel](d), want)
}
