package volume

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

// reportDelay covers the time that a node takes to tell the servers of a new or deleted volume.
const reportDelay = 20 * time.Second

// inTurn lets the creates of one name take turns, and notes which volumes they took. A program may
// declare several volumes of a name, and leave the nodes to Nomad.
func inTurn(ctx context.Context, c *client.Client, name string, run func(*client.Namesakes) (string, error)) (string, error) {
	group, _ := c.Memory().HostVolumeCreates.At(name).Get(func() (*client.Namesakes, error) {
		return &client.Namesakes{Turn: make(chan struct{}, 1)}, nil
	})
	select {
	case group.Turn <- struct{}{}:
		defer func() { <-group.Turn }()
	case <-ctx.Done():
		return "", client.Sleep(ctx, time.Hour)
	}
	id, err := run(group)
	group.Taken = append(group.Taken, id)
	return id, err
}

// matching returns the IDs of the volumes that have want's name, in a place that want allows.
func matching(ctx context.Context, c *client.Client, want hostModel) ([]string, error) {
	all, err := listHost(ctx, c, want.Namespace, want.NodeID)
	var ids []string
	for _, volume := range all {
		if volume.Name == want.Name && (want.NodePool == "" || want.NodePool == volume.NodePool) {
			ids = append(ids, volume.ID)
		}
	}
	return ids, err
}

// existingHost finds the volume that a renamed or replaced resource had, so that its data lives on.
func existingHost(ctx context.Context, c *client.Client, want hostModel) (string, error) {
	return inTurn(ctx, c, want.Name, func(group *client.Namesakes) (string, error) {
		ids, err := matching(ctx, c, want)
		if err != nil || len(ids) == 0 {
			return "", err
		}
		if want.NodeID != "" {
			return ids[0], nil
		}
		if held := host.From(ctx).Lineage.Prior; slices.Contains(ids, held.ID) {
			return held.ID, nil
		}
		return onlyFree(ctx, ids, group.Taken, want.Namespace)
	})
}

// onlyFree returns the one volume that no other resource has, or "" for none.
func onlyFree(ctx context.Context, ids, taken []string, namespace string) (string, error) {
	var free string
	for _, id := range ids {
		switch {
		case host.From(ctx).OtherHolders(host.Object{ID: id, Namespace: namespace}) != nil || slices.Contains(taken, id):
		case free != "":
			return "", fmt.Errorf("several nodes have a volume of that name, such as %s and %s, and this resource "+
				"may stand for any of them: set nodeId to say which node is meant", free, id)
		default:
			free = id
		}
	}
	return free, nil
}

var nameTaken = regexp.MustCompile(`[1-9]\d* nodes had existing volume|volume name already exists on this node`)

func (k hostKind) create(ctx context.Context, c *client.Client, want hostModel) (string, error) {
	return inTurn(ctx, c, want.Name, func(*client.Namesakes) (id string, err error) {
		start := time.Now()
		err = crud.Await(ctx, func() (string, error) {
			id, err = k.createOnce(ctx, c, want)
			switch {
			case err == nil || !nameTaken.MatchString(err.Error()):
				return "", err
			case want.NodeID == "" && time.Since(start) < reportDelay:
				return "a node that has no volume of that name", nil
			}
			return "", fmt.Errorf("%w; a node has one volume of a name, over all namespaces", err)
		})
		return id, err
	})
}

// createOnce looks for the new volume when the reply is lost, as Nomad chooses its ID, and a second
// try would make another on the next node.
func (k hostKind) createOnce(ctx context.Context, c *client.Client, want hostModel) (string, error) {
	before, err := matching(ctx, c, want)
	if err != nil {
		return "", err
	}
	var found string
	var inDoubt bool
	landed := func(ctx context.Context) (bool, error) {
		inDoubt = true
		after, err := matching(ctx, c, want)
		if i := slices.IndexFunc(after, func(id string) bool { return !slices.Contains(before, id) }); i >= 0 {
			found = after[i]
		}
		return found != "", err
	}
	id, err := k.write(ctx, c, want, k.toAPI(want), client.Landed(landed))
	if err != nil && (inDoubt || ctx.Err() != nil) {
		ctx, cancel := crud.Aftermath(withoutRetries(ctx))
		defer cancel()
		_, _ = landed(ctx)
	}
	if found != "" {
		return found, nil
	}
	return id, err
}
