package acl

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

// unnamed describes a kind of object of which Nomad makes another at every create, and of which
// equal ones may exist. Nothing in such an object tells whose write made it. So it is made under a
// random label, by which it is found when the reply is lost, and then given its real label.
type unnamed struct {
	endpoint, listEndpoint string
	// idField and labelField are JSON names. The label is free text that lists show.
	idField, labelField string
}

type jsonObject map[string]json.RawMessage

func (o jsonObject) text(field string) (text string) {
	_ = json.Unmarshal(o[field], &text)
	return text
}

// create makes exactly one object from what body returns for a label, and returns its ID.
func (u unnamed) create(ctx context.Context, c *client.Client, label string, body func(label string) any) (string, error) {
	mark := "being created " + rand.Text()
	var made jsonObject
	var replyLost bool
	err := c.Put(ctx, u.endpoint, body(mark), &made, client.Landed(func(ctx context.Context) (bool, error) {
		replyLost = true
		ids, err := u.labelled(ctx, c, mark)
		if err != nil || len(ids) == 0 {
			return false, err
		}
		return true, c.Get(ctx, client.Path(u.endpoint, ids[0]), &made)
	}))
	if err != nil {
		if replyLost || ctx.Err() != nil {
			err = fmt.Errorf("%w. If Nomad made it after all, its %s is %q: delete that one",
				err, strings.ToLower(u.labelField), mark)
		}
		return "", err
	}
	id := made.text(u.idField)
	if id == "" {
		return "", fmt.Errorf("the reply from %s holds no ID: check that the address is Nomad's", c.Address())
	}
	if made[u.labelField], err = json.Marshal(label); err == nil {
		err = c.Put(ctx, client.Path(u.endpoint, id), made, nil)
	}
	if err == nil {
		err = u.awaitRelabel(ctx, c, id, mark)
	}
	if err == nil && replyLost {
		err = u.sweep(ctx, c, mark, id)
	}
	return id, err
}

// awaitRelabel keeps a region that has replicated only the first write from putting the mark in state.
func (u unnamed) awaitRelabel(ctx context.Context, c *client.Client, id, mark string) error {
	return crud.Await(ctx, func() (string, error) {
		var live jsonObject
		err := c.Get(ctx, client.Path(u.endpoint, id), &live)
		if client.IsNotFound(err) || live.text(u.labelField) == mark {
			return "replication from the authoritative region", nil
		}
		return "", err
	})
}

func (u unnamed) labelled(ctx context.Context, c *client.Client, label string) ([]string, error) {
	all, err := client.List[jsonObject](ctx, c, u.listEndpoint)
	var ids []string
	for _, object := range all {
		if object.text(u.labelField) == label {
			ids = append(ids, object.text(u.idField))
		}
	}
	return ids, err
}

// sweep deletes what an attempt made only after it had been looked for.
func (u unnamed) sweep(ctx context.Context, c *client.Client, mark, keep string) error {
	ids, err := u.labelled(ctx, c, mark)
	for _, id := range ids {
		if err == nil && id != keep {
			err = c.Delete(ctx, client.Path(u.endpoint, id), nil)
		}
	}
	return err
}
