package server

import (
	"context"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/puluminomad/pulumi-nomad/provider/server/run"
)

const (
	// privateKey is the one output that holds what a later run must know of a resource.
	privateKey = "__private"
	// stateFormat rises when an older plugin would misread a private value. A new key needs no new format.
	stateFormat = 2

	// Format 1 had these outputs instead, and kept a resource's notes in the output that Traits.Notes names.
	instanceKey = "__instance"
	settledKey  = "__settled"
)

// private is stored as a query string, then "#" and the notes. The engine writes every state at every
// step, and takes longer for many values than for one.
type private struct {
	// format is that of the state as it was stored. Before format 2 it is 1, also for pulumi-nomad.
	format int
	run.Held
	// revision is set while the resource is up to date with its stored inputs; see host.Planner.
	revision *string
	// notes are the resource's own; see host.Traits.
	notes string
}

func (p private) String() string {
	values := url.Values{"v": {strconv.Itoa(stateFormat)}, "k": p.Fingerprint}
	if p.Mark != "" {
		values.Set("m", p.Mark)
	}
	if p.Address != "" {
		values.Set("a", p.Address)
	}
	if p.CreateIndex != 0 {
		values.Set("c", strconv.FormatUint(p.CreateIndex, 10))
	}
	if p.revision != nil {
		values.Set("u", *p.revision)
	}
	return strings.TrimSuffix(values.Encode()+"#"+p.notes, "#")
}

func readPrivate(state resource.PropertyMap, notesOutput string) (*private, error) {
	if !state.HasValue(privateKey) {
		return readFormat1(state, notesOutput), nil
	}
	query, notes, _ := strings.Cut(textOf(state, privateKey), "#")
	values, _ := url.ParseQuery(query)
	p := &private{Held: run.Held{Mark: values.Get("m"), Fingerprint: values["k"], Address: values.Get("a")}, notes: notes}
	p.CreateIndex, _ = strconv.ParseUint(values.Get("c"), 10, 64)
	if p.CreateIndex == 0 {
		p.CreateIndex = createIndexOutput(state, p.Mark)
	}
	if p.format, _ = strconv.Atoi(values.Get("v")); p.format > stateFormat {
		return nil, fmt.Errorf("the resource was stored in format %d by a newer plugin, and this one reads up to format %d; "+
			"upgrade the provider", p.format, stateFormat)
	}
	if values.Has("u") {
		p.revision = new(values.Get("u"))
	}
	return p, nil
}

func readFormat1(state resource.PropertyMap, notesOutput string) *private {
	p := &private{format: 1, notes: textOf(state, notesOutput)}
	if instance := strings.Fields(textOf(state, instanceKey)); len(instance) > 0 {
		p.Mark, p.Fingerprint = instance[0], instance[1:]
	}
	p.CreateIndex = createIndexOutput(state, p.Mark)
	if state.HasValue(settledKey) {
		p.revision = new(textOf(state, settledKey))
	}
	return p
}

// createIndexOutput is what a job has stored in all releases. A resource with no mark is from pulumi-nomad,
// where it stood for whichever job had the name, and so it does here until it is refreshed or updated.
func createIndexOutput(state resource.PropertyMap, mark string) uint64 {
	if mark == "" {
		return 0
	}
	index, _ := state["createIndex"].V.(float64)
	return uint64(index)
}

// servePrivate takes the private value out of the state, which the bridge would not know, and puts it back.
func servePrivate(ctx context.Context, c call, next handler) (r result, err error) {
	if c.private, err = readPrivate(c.state, c.Notes); err != nil {
		return r, err
	}
	notesKey := resource.PropertyKey(c.Notes)
	shown, before := c.state[notesKey], c.private.notes
	if c.state = without(c.state, privateKey, instanceKey, settledKey); before != "" {
		c.state[notesKey] = secretIf(shown.IsSecret(), resource.NewProperty(before))
	}
	r, err = next(ctx, c)
	if len(r.state) == 0 || c.method != create && c.method != read && c.method != update {
		return r, err
	}
	secret := r.state[notesKey].IsSecret()
	if c.private.notes = textOf(r.state, c.Notes); c.private.notes != "" {
		// Programs may use the output, so it changes only with an update.
		if shown.IsNull() || c.method != read && c.private.notes != before {
			shown = resource.NewProperty(run.Digest(c.private.notes))
		}
		r.state = with(r.state, c.Notes, secretIf(secret, shown))
	}
	if !c.preview {
		r.state = with(r.state, privateKey, secretIf(secret, resource.NewProperty(c.private.String())))
	}
	return r, err
}
