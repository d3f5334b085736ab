// Package journal keeps in Nomad's variables what a create must know and has no state for: what an
// update that was killed had begun, and what a resource has run under an earlier name.
package journal

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/reserved"
)

// Entry is what one resource has noted. Whoever may read the variable sees it, so nothing in it derives
// from a secret.
type Entry struct {
	By host.Identity
	// ID is the resource's, and Replaces that of the one that it replaces.
	ID       string `json:",omitempty"`
	Replaces string `json:",omitempty"`
	// Renames is the ID of the resource whose run this one has taken over, until that one's delete confirms it.
	Renames string `json:",omitempty"`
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
type Page struct{ reserved.Variable[[]Entry] }

// Key returns the key of the page about a subject.
func Key(subject ...any) string { return document.Digest(subject) }

// PageAt returns the page with a key.
func PageAt(c *client.Client, namespace, region, key string) Page {
	return Page{reserved.Variable[[]Entry]{Client: c, Namespace: namespace, Region: region, Path: reserved.Prefix + "journal/" + key, Item: "entries"}}
}

// Edit is that of the variable, which goes with the last entry.
func (p Page) Edit(ctx context.Context, change func([]Entry) []Entry) error {
	return p.Variable.Edit(ctx, func(entries []Entry) []Entry { return append([]Entry(nil), change(entries)...) })
}

// Refused tells whether Nomad will not keep the journal, as opposed to not answering.
func Refused(err error) bool {
	_, answered := errors.AsType[*client.Error](err)
	return answered && !client.IsUnreachable(err)
}

// Unreadable is Refused for a read. After a server's own error, the page may well have entries.
func Unreadable(err error) bool {
	failure, answered := errors.AsType[*client.Error](err)
	return answered && Refused(err) && failure.Status < http.StatusInternalServerError
}

// Warn says what is lost by the error of a call on the page, and how to mend that.
func (p Page) Warn(ctx context.Context, loss string, err error) {
	why := err.Error()
	if client.IsForbidden(err) {
		why = "the token's policy needs `" + reserved.Rule(p.Namespace) + "`"
	}
	host.From(ctx).Warn(fmt.Sprintf("%s, as Nomad keeps no note of it: %s", loss, why))
}
