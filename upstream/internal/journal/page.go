// Package journal keeps in Nomad's variables what a create must know and has no state for: what an
// update that was killed had begun, and what a resource has run under an earlier name.
package journal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
)

const (
	prefix = "pulumi-nomad/"
	// item is the variable's one key.
	item = "entries"
	// conflictPause is the longest pause before a write that lost a race is tried again.
	conflictPause = 100 * time.Millisecond
)

// Entry is what one resource has noted. Whoever may read the variable sees it, so nothing in it derives
// from a secret.
type Entry struct {
	By host.Identity
	// ID is the resource's, and Replaces that of the one that it replaces.
	ID       string `json:",omitempty"`
	Replaces string `json:",omitempty"`
	// Unstored says that the create has not returned, so no state has the resource.
	Unstored bool `json:",omitempty"`

	// Inputs and Triggers are digests of what the resource was given.
	Inputs, Triggers string `json:",omitempty"`
	// Job, Region and Index say what it has made, and Status how far that got.
	Job    string `json:",omitempty"`
	Region string `json:",omitempty"`
	Index  uint64 `json:",omitempty"`
	Status string `json:",omitempty"`
}

// Page is one variable. It exists only while it has entries.
type Page struct {
	Client            *client.Client
	Namespace, Region string
	Key               string
}

// Key returns the key of the page about a subject.
func Key(subject ...any) string { return document.Digest(subject) }

// Path returns the variable's path.
func (p Page) Path() string { return prefix + "journal/" + p.Key }

func (p Page) url() string { return "/v1/var/" + p.Path() }

func (p Page) scope(more ...client.Option) []client.Option {
	return append(more, client.Namespace(p.Namespace), client.Region(p.Region))
}

// Read returns the page's entries.
func (p Page) Read(ctx context.Context) ([]Entry, error) {
	entries, _, err := p.read(ctx)
	return entries, err
}

func (p Page) read(ctx context.Context) (entries []Entry, index uint64, err error) {
	var stored api.Variable
	if err := p.Client.Get(ctx, p.url(), &stored, p.scope()...); client.IsNotFound(err) {
		return nil, 0, nil
	} else if err != nil {
		return nil, 0, err
	}
	if json.Unmarshal([]byte(stored.Items[item]), &entries) != nil {
		return nil, 0, fmt.Errorf("the variable %q holds something that this provider did not write; purge it", stored.Path)
	}
	return entries, stored.ModifyIndex, nil
}

// Edit stores what change makes of the entries. It calls change again if somebody else was faster, or
// if a reply was lost, so change may meet its own result.
func (p Page) Edit(ctx context.Context, change func([]Entry) []Entry) error {
	for {
		before, index, err := p.read(ctx)
		if err != nil {
			return err
		}
		after := change(slices.Clone(before))
		if slices.Equal(before, after) {
			return nil
		}
		if err = p.write(ctx, after, client.Param("cas", strconv.FormatUint(index, 10))); !client.HasStatus(err, http.StatusConflict) {
			return err
		}
		if err := client.Sleep(ctx, rand.N(conflictPause)); err != nil {
			return err
		}
	}
}

func (p Page) write(ctx context.Context, entries []Entry, options ...client.Option) error {
	if len(entries) == 0 {
		return p.Client.Delete(ctx, p.url(), nil, p.scope(options...)...)
	}
	text, _ := json.Marshal(entries) // It holds plain values.
	return p.Client.Put(ctx, p.url(), api.Variable{Items: api.VariableItems{item: string(text)}}, nil, p.scope(options...)...)
}

// Refused tells whether Nomad will not keep the journal, as opposed to not answering.
func Refused(err error) bool {
	_, answered := errors.AsType[*client.Error](err)
	return answered && !client.IsUnreachable(err)
}

// Warn says what is lost by the error of a call on the page, and how to mend that.
func (p Page) Warn(ctx context.Context, loss string, err error) {
	why := err.Error()
	if client.IsForbidden(err) {
		why = fmt.Sprintf("the token's policy needs `namespace %q { variables { path %q { capabilities = "+
			`["read", "write", "destroy"] } } }`+"`", p.Namespace, prefix+"*")
	}
	host.From(ctx).Warn(fmt.Sprintf("%s, as Nomad keeps no note of it: %s", loss, why))
}
