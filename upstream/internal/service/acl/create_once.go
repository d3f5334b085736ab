package acl

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
)

const (
	relabelTimeout = 10 * time.Second
	relabelPause   = 200 * time.Millisecond
)

// unnamed describes a kind of object of which Nomad makes another at every create, and of which
// equal ones may exist. Nothing in such an object tells whose write made it. So it is made under a
// random label, by which it is found when the reply is lost, and then given its real label.
type unnamed struct {
	kind, endpoint, listEndpoint string
	// idField and labelField are JSON names. The label is free text that lists show.
	idField, labelField string
	// grantsTheSame tells whether a listed object with the new one's label is worth a warning.
	grantsTheSame func(ctx context.Context, listed jsonObject) bool
}

type jsonObject map[string]json.RawMessage

func (o jsonObject) text(field string) (text string) {
	_ = json.Unmarshal(o[field], &text)
	return text
}

// create makes exactly one object from what body returns for a label, and returns its ID.
func (u unnamed) create(ctx context.Context, c *client.Client, label string, body func(label string) any) (string, error) {
	if err := u.clearLeftovers(ctx, c, label); err != nil {
		return "", err
	}
	mark := markPrefix + rand.Text() + markSuffix(ctx)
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
			err = fmt.Errorf("%w. If Nomad made it after all, its %s is %q, and the next update of this resource deletes it",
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
	if err == nil && replyLost {
		err = u.sweep(ctx, c, mark, id)
	}
	return id, err
}

// read waits a moment for the real label, as a region may have replicated only the first write.
func (u unnamed) read(ctx context.Context, c *client.Client, id string, out any) error {
	for giveUp := time.Now().Add(relabelTimeout); ; {
		var live jsonObject
		if err := c.Get(ctx, client.Path(u.endpoint, id), &live); err != nil {
			return err
		}
		if !isMark(live.text(u.labelField)) || time.Now().After(giveUp) || client.Sleep(ctx, relabelPause) != nil {
			text, _ := json.Marshal(live) // It was JSON before.
			return json.Unmarshal(text, out)
		}
	}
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
