package acl

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/journal"
)

// markPrefix starts the label of an object whose create has not finished.
const markPrefix = "being created "

func isMark(label string) bool { return strings.HasPrefix(label, markPrefix) }

// markSuffix ends a mark with the resource that makes it. It is empty where that is not known.
func markSuffix(ctx context.Context) string {
	if l := host.From(ctx).Lineage; l.Known() {
		return " by " + journal.Key(l.Self)
	}
	return ""
}

// clearLeftovers deals with what a create that was cut off may have left. An object that still has this
// resource's mark is deleted, as nobody has learned of it. Any other may be in use, and is only named.
func (u unnamed) clearLeftovers(ctx context.Context, c *client.Client, label string) error {
	// One list serves the whole update, and so has nothing that the update makes.
	listed, err := c.Memory().EarlierACLObjects.At(u.listEndpoint).Get(func() ([]map[string]json.RawMessage, error) {
		return client.List[map[string]json.RawMessage](ctx, c, u.listEndpoint)
	})
	if err != nil {
		return err
	}
	h, own := host.From(ctx), markSuffix(ctx)
	var unfinished, alike []string
	for _, fields := range listed {
		object := jsonObject(fields)
		switch id, has := object.text(u.idField), object.text(u.labelField); {
		case id == h.Lineage.Prior.ID:
		case isMark(has) && own != "" && strings.HasSuffix(has, own):
			if err := u.revoke(ctx, c, id); err != nil {
				return err
			}
		case isMark(has):
			unfinished = append(unfinished, id)
		case has == label && u.grantsTheSame(ctx, object):
			alike = append(alike, id)
		}
	}
	if unfinished != nil {
		h.Warn(fmt.Sprintf("Another resource has not finished making the %s %s. If its %s still starts with %q once no update "+
			"is running, delete it.", u.kind, strings.Join(unfinished, ", "), strings.ToLower(u.labelField), markPrefix))
	}
	if alike != nil {
		h.Warn(fmt.Sprintf("Nomad has an equal %s already: %s. If an update that was cut off has left it, and no stack holds it, delete it.",
			u.kind, strings.Join(alike, ", ")))
	}
	return nil
}

func (u unnamed) revoke(ctx context.Context, c *client.Client, id string) error {
	path := client.Path(u.endpoint, id)
	// Nomad refuses to delete what is gone, as after a lost reply.
	if err := c.Delete(ctx, path, nil); err != nil && !client.IsNotFound(c.Get(ctx, path, nil)) {
		return fmt.Errorf("an update that was cut off has left the %s %s, which cannot be deleted: %w", u.kind, id, err)
	}
	host.From(ctx).Warn(fmt.Sprintf("An update that was cut off had left the %s %s, which is now deleted.", u.kind, id))
	return nil
}
