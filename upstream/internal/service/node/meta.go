package node

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/codec"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/ownership"
)

const metaEndpoint = "/v1/client/metadata"

// metaModel is some of a node's metadata. Several resources can share a node, and so an ID: each
// holds its own keys, and removes a key only when no other holds it.
type metaModel struct {
	selector
	Meta map[string]string `tf:"meta"`
}

func metaResource() crud.Definition {
	return crud.Resource[metaModel]{
		Traits: host.Traits{HoldsParts: true, Names: crud.NamedBy("nodeId", "nodeName")},

		Kind: "node metadata",
		Description: "Dynamic metadata of a node, which jobs can name in constraints as `${meta.<key>}`. " +
			"It manages the keys that it declares and no others, so several can share a node.",
		Schema: attr.Join(selectorAttributes(), attr.Schema{
			"meta": attr.StringMap("The keys and values. A key is made of identifiers and dots, such as `rack.row`.", attr.Required),
		}),
		Timeout:    joinTimeout,
		ImportForm: "<node>/<key>,<key>, or a bare <node> for all its dynamic keys, where <node> is an ID or a name",
		Import:     importMeta,
		Read:       readMeta,
		Create:     createMeta,
		Update: func(ctx context.Context, c *client.Client, id string, prior, want metaModel) error {
			return writeMeta(ctx, c, id, prior.Meta, want.Meta)
		},
		Ready:  awaitMeta,
		Delete: deleteMeta,
		Plan:   planMeta,
	}.Build()
}

func planMeta(ctx context.Context, _ *client.Client, d *schema.ResourceDiff) error {
	if err := checkSelector(d); err != nil {
		return err
	}
	config := d.GetRawConfig()
	if config.IsNull() || config.GetAttr("meta").IsNull() || !config.GetAttr("meta").IsKnown() {
		return nil
	}
	keys := slices.Sorted(maps.Keys(config.GetAttr("meta").AsValueMap()))
	if len(keys) == 0 {
		return errors.New("meta needs at least one key")
	}
	for _, key := range keys {
		if slices.ContainsFunc(strings.Split(key, "."), func(part string) bool { return !hclsyntax.ValidIdentifier(part) }) {
			return fmt.Errorf("the key %q of meta is not valid: join names such as rack or disk-type with dots", key)
		}
	}
	if prior := codec.Prior[metaModel](d); d.Id() == "" || prior.selector != codec.Decode[metaModel](d).selector {
		return nil
	}
	hold(ctx, d.Id(), keys)
	return nil
}

func keyOf(nodeID, key string) host.Object { return host.Object{ID: nodeID + "/" + key} }

func heldKey(c *client.Client, nodeID, key string) ownership.Object {
	return ownership.Object{Object: keyOf(nodeID, key), Client: c, Kind: "metadata key", Path: client.Path("/v1/node", nodeID)}
}

// dynamicValue is nil for a value that only repeats the agent's configuration, which is nobody's.
func dynamicValue(live api.NodeMetaResponse, key string) *string {
	if static, isStatic := live.Static[key]; isStatic && live.Dynamic[key] != nil && *live.Dynamic[key] == static {
		return nil
	}
	return live.Dynamic[key]
}

func hold(ctx context.Context, nodeID string, keys []string) {
	var parts []host.Object
	for _, key := range keys {
		parts = append(parts, keyOf(nodeID, key))
	}
	host.From(ctx).HoldsPart(parts...)
}

// getMeta asks the node itself, as the servers learn of a change some seconds later.
func getMeta(ctx context.Context, c *client.Client, id string) (meta api.NodeMetaResponse, err error) {
	err = c.Get(ctx, metaEndpoint, &meta, client.Param("node_id", id))
	return meta, err
}

func isOffline(err error) bool { return client.Says(err, "No path to node") }

func importMeta(ctx context.Context, c *client.Client, importID string, known *metaModel) (string, error) {
	name, list, hasKeys := strings.Cut(importID, "/")
	id, err := findByIDOrName(ctx, c, name)
	if err != nil {
		return "", err
	}
	live, err := getMeta(ctx, c, id)
	if err != nil {
		return "", err
	}
	known.Meta = map[string]string{}
	keys := strings.Split(list, ",")
	for key, value := range live.Dynamic {
		if value != nil && (!hasKeys || slices.Contains(keys, key)) {
			known.Meta[key] = *value
		}
	}
	for _, key := range keys {
		if _, found := known.Meta[key]; hasKeys && !found {
			return "", fmt.Errorf("the node has no dynamic key %q", key)
		}
	}
	return id, nil
}

func readMeta(ctx context.Context, c *client.Client, id string, known metaModel) (metaModel, error) {
	node, err := get(ctx, c, id)
	if err != nil {
		return known, err
	}
	all := node.Meta
	if node.Status == api.NodeStatusReady {
		live, err := getMeta(ctx, c, id)
		if err == nil {
			all = live.Meta
		} else if !isOffline(err) {
			return known, err
		}
	}
	maps.DeleteFunc(all, func(key, _ string) bool { _, declared := known.Meta[key]; return !declared })
	if len(all) == 0 {
		return known, fmt.Errorf("the node's metadata was %w", client.ErrNotFound)
	}
	return metaModel{selector{node.ID, node.Name}, all}, nil
}

func createMeta(ctx context.Context, c *client.Client, want metaModel) (string, error) {
	id, err := want.awaitJoin(ctx, c)
	if err != nil {
		return "", err
	}
	if _, err := awaitReady(ctx, c, id); err != nil {
		return "", err
	}
	return crud.Created(id, writeMeta(ctx, c, id, nil, want.Meta))
}

// writeMeta sets the keys of after, and gives up those that only before has.
func writeMeta(ctx context.Context, c *client.Client, id string, before, after map[string]string) error {
	// Without turns, a key that moves between resources could be removed just after it was set.
	turn := c.Memory().NodeMetaWrites.At(id)
	turn.Lock()
	defer turn.Unlock()
	keys := slices.Sorted(maps.Keys(after))
	live, err := getMeta(ctx, c, id)
	if err != nil {
		return err
	}
	verdicts := map[string]ownership.Verdict{}
	if before == nil {
		if verdicts, err = onCreate(ctx, c, id, live, after); err != nil {
			return err
		}
	}
	hold(ctx, id, keys)
	changes, err := release(ctx, c, id, live, before, after)
	for key, value := range after {
		changes[key] = &value
	}
	if err != nil || len(changes) == 0 {
		return err
	}
	err = c.Post(ctx, metaEndpoint, api.NodeMetaApplyRequest{NodeID: id, Meta: changes}, nil)
	for i := 0; i < len(keys) && err == nil; i++ {
		err = heldKey(c, id, keys[i]).Join(ctx, verdicts[keys[i]])
	}
	return err
}

// onCreate returns the verdicts on those keys of a new resource that the node has already.
func onCreate(ctx context.Context, c *client.Client, id string, live api.NodeMetaResponse, meta map[string]string) (map[string]ownership.Verdict, error) {
	verdicts := map[string]ownership.Verdict{}
	var different []string
	for _, key := range slices.Sorted(maps.Keys(meta)) {
		if value := dynamicValue(live, key); value != nil {
			verdicts[key] = ownership.OnCreate(host.From(ctx).Lineage, ownership.Existing{
				Object: host.Object{ID: id}, Origin: ownership.Stranger, Differs: *value != meta[key], Surrendered: c.Settings().AdoptExisting,
			})
		}
		if verdicts[key] == ownership.Refuse {
			different = append(different, "the value of "+key)
		}
	}
	if different != nil {
		return nil, crud.AlreadyExists("metadata key", different)
	}
	return verdicts, nil
}

// release lets go of the keys that only before has, and returns the changes that remove them.
func release(ctx context.Context, c *client.Client, id string, live api.NodeMetaResponse, before, after map[string]string) (map[string]*string, error) {
	h, changes := host.From(ctx), map[string]*string{}
	var dropped []ownership.Object
	for key := range before {
		if _, kept := after[key]; !kept {
			dropped = append(dropped, heldKey(c, id, key))
		}
	}
	ownership.SkipUnrecorded(ctx, dropped)
	for _, object := range dropped {
		key, l := strings.TrimPrefix(object.ID, id+"/"), h.Lineage
		l.Successors = h.OtherHolders(object.Object)
		err := object.Release(ctx, l, 0, func(ownership.Seen) error {
			// A key has no create index, so its value is all that tells it from somebody else's.
			if value := dynamicValue(live, key); value != nil && *value != before[key] {
				h.Info(fmt.Sprintf("%s stays in Nomad: somebody else has given it another value", object))
			} else if static, isStatic := live.Static[key]; isStatic {
				// Removing the key would hide the value from the agent's configuration too.
				changes[key] = &static
			} else {
				changes[key] = nil
			}
			return nil
		})
		if err != nil {
			return changes, err
		}
	}
	return changes, nil
}

// awaitMeta waits until the servers know the values, so that a dependent job can be placed by them.
func awaitMeta(ctx context.Context, c *client.Client, id string, want metaModel) error {
	return crud.Await(ctx, func() (string, error) {
		node, err := get(ctx, c, id)
		if err != nil || holdsAll(node.Meta, want.Meta) {
			return "", err
		}
		live, err := getMeta(ctx, c, id)
		if err == nil && !holdsAll(live.Meta, want.Meta) {
			err = errors.New("something else has just changed one of the keys: declare each key in one resource only")
		}
		return fmt.Sprintf("the node %q to report its metadata", node.Name), err
	})
}

func holdsAll(all, some map[string]string) bool {
	for key, value := range some {
		if live, found := all[key]; !found || live != value {
			return false
		}
	}
	return true
}

func deleteMeta(ctx context.Context, c *client.Client, id string, known metaModel) error {
	return crud.Await(ctx, func() (string, error) {
		node, err := get(ctx, c, id)
		if err != nil {
			return "", err
		}
		if node.Status == api.NodeStatusDown {
			host.From(ctx).Warn(fmt.Sprintf("the node %q is down, so it still has the metadata if it comes back", node.Name))
			return "", nil
		}
		if err = writeMeta(ctx, c, id, known.Meta, nil); isOffline(err) {
			return fmt.Sprintf("the node %q to answer or to be marked down", node.Name), nil
		}
		return "", err
	})
}
