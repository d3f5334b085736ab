package volume

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/codec"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

const (
	hostEndpoint     = "/v1/volume/host"
	hostVolumesSince = "1.10.0"
)

// hostKind is one of the two resources that manage a dynamic host volume.
type hostKind struct {
	attributes attr.Schema
	// makesStorage is false for a registration, which only tells Nomad of a path.
	makesStorage bool
}

func (k hostKind) build(description string) crud.Definition {
	return crud.Resource[hostModel]{
		Traits: host.Traits{SameObjectAs: "nomad_dynamic_host_volume"},

		Kind:        "host volume",
		Description: description,
		Schema:      k.attributes,
		Timeout:     timeout,
		// A node has one volume of a name, whatever the namespace. Another pool means another node.
		Identity:   []string{"name", "node_id", "node_pool"},
		Path:       crud.At(hostEndpoint),
		Existing:   existingHost,
		ImportForm: crud.NamespacedForm + ", where <id> is the volume's UUID",
		List:       k.list,
		Import: func(_ context.Context, _ *client.Client, importID string, known *hostModel) (id string, err error) {
			id, known.Namespace, err = crud.SplitID(importID)
			return id, err
		},
		Read:   readHost,
		Create: k.create,
		Update: k.update,
		Ready:  awaitHost,
		AwaitUnused: func(ctx context.Context, c *client.Client, id string, known hostModel) error {
			return awaitHostUnused(ctx, c, id, known.Namespace)
		},
		Delete: func(ctx context.Context, c *client.Client, id string, known hostModel) error {
			return explainLostNode(c.Delete(ctx, client.Path(hostEndpoint, id), nil, client.Namespace(known.Namespace)), id)
		},
		Plan: k.plan,
	}.Build()
}

func requireHostVolumes(ctx context.Context, c *client.Client) error {
	return c.Require(ctx, hostVolumesSince, "a dynamic host volume")
}

// explainOldNomad recognises the empty 404 or 200 that an older Nomad answers with, and names the
// version also for a token that may not see the cluster's.
func explainOldNomad(ctx context.Context, c *client.Client, err error) error {
	if client.IsNotFound(err) || !client.HasStatus(err, http.StatusNotFound) && !client.HasStatus(err, http.StatusOK) {
		return err
	}
	return cmp.Or(requireHostVolumes(ctx, c), fmt.Errorf("%w (a dynamic host volume needs Nomad %s or newer)", err, hostVolumesSince))
}

func explainLostNode(err error, id string) error {
	if client.Says(err, "No path to node") || client.Says(err, "Unknown node") {
		return fmt.Errorf("%w; if the node is gone for good, run `nomad volume delete -type host -force %s`", err, id)
	}
	return err
}

func getHost(ctx context.Context, c *client.Client, id, namespace string, out any) error {
	return explainOldNomad(ctx, c, c.Get(ctx, client.Path(hostEndpoint, id), out, client.Namespace(namespace)))
}

func readHost(ctx context.Context, c *client.Client, id string, known hostModel) (hostModel, error) {
	var volume api.HostVolume
	err := getHost(ctx, c, id, known.Namespace, &volume)
	live := hostFromAPI(volume)
	live.PolicyOverride = known.PolicyOverride
	return live, err
}

// write makes a volume, or updates the one whose ID it holds, and returns the ID.
func (k hostKind) write(ctx context.Context, c *client.Client, want hostModel, volume any, options ...client.Option) (string, error) {
	action := "register"
	if k.makesStorage {
		action = "create"
	}
	var reply struct {
		Volume   struct{ ID string }
		Warnings string
	}
	body := map[string]any{"Volume": volume, "PolicyOverride": isOn(want.PolicyOverride)}
	err := c.Put(ctx, client.Path(hostEndpoint, action), body, &reply, append(options, client.Namespace(want.Namespace))...)
	if reply.Warnings != "" {
		host.From(ctx).Warn(reply.Warnings)
	}
	return reply.Volume.ID, explainOldNomad(ctx, c, err)
}

func (k hostKind) update(ctx context.Context, c *client.Client, id string, prior, want hostModel) error {
	live, err := readHost(ctx, c, id, want)
	if err != nil {
		return err
	}
	different := codec.Differences(k.attributes, want, live)
	// Nomad refuses even an empty update of a volume in use, which would fail a rename.
	if len(different) == 0 && live.State != string(api.HostVolumeStateUnavailable) {
		return nil
	}
	if fixed := slices.DeleteFunc(different, func(name string) bool { return !k.attributes[name].ForceNew }); len(fixed) > 0 {
		return fmt.Errorf("the volume exists and differs in %s, which Nomad cannot change, and was left as it is. "+
			"Match it, or choose another name", strings.Join(fixed, ", "))
	}
	if err := k.checkSize(live.CapacityBytes, want); err != nil {
		return err
	}
	if err := awaitHostRelease(ctx, c, id, want.Namespace); err != nil {
		return err
	}
	var document json.RawMessage
	if err := getHost(ctx, c, id, want.Namespace, &document); err != nil {
		return err
	}
	merged, err := client.Merge(document, k.toAPI(prior), k.toAPI(want))
	if err == nil {
		_, err = k.write(ctx, c, want, merged)
	}
	return err
}

func (k hostKind) checkSize(present int64, want hostModel) error {
	if !k.makesStorage {
		return nil
	}
	return want.check(present)
}

// awaitHost waits until the node has reported the volume, from when jobs can be placed on it.
func awaitHost(ctx context.Context, c *client.Client, id string, want hostModel) error {
	return crud.Await(ctx, func() (string, error) {
		live, err := readHost(ctx, c, id, want)
		switch {
		case err != nil || live.State == string(api.HostVolumeStateReady):
			return "", err
		case live.State == string(api.HostVolumeStateUnavailable):
			return "", fmt.Errorf("the volume is unavailable on the node %s: see that node's log", live.NodeID)
		}
		return "the node " + live.NodeID + " to report the volume", nil
	})
}

func (k hostKind) plan(ctx context.Context, c *client.Client, d *schema.ResourceDiff) error {
	want, previewing := codec.Decode[hostModel](d), host.From(ctx).Previewing()
	if k.makesStorage && parseSize(want.Min) > 0 && parseSize(want.Max) == 0 && d.NewValueKnown("capacity_max") {
		return errors.New("a host volume with capacityMin needs capacityMax too")
	}
	if d.Id() == "" {
		if previewing {
			if _, err := c.Version(withoutRetries(ctx)); err == nil {
				return cmp.Or(requireHostVolumes(ctx, c), k.checkSize(0, want))
			}
		}
		return k.checkSize(0, want)
	}
	if causes := replacedBy(d, k.attributes); len(causes) > 0 {
		if codec.Prior[hostModel](d).PluginID != "" {
			warnOfDataLoss(ctx, causes, "")
		}
		return nil
	}
	if previewing {
		if err := k.checkSize(want.CapacityBytes, want); err != nil {
			return err
		}
		if u, _ := hostUsage(withoutRetries(ctx), c, d.Id(), want.Namespace); len(u.staying) > 0 {
			host.From(ctx).Warn("Nomad refuses to change a host volume in use, so this fails unless the job " +
				jobNames(u.staying) + " stops first")
		}
	}
	return planResize(d, k.attributes)
}
