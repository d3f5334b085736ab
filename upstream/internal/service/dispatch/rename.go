package dispatch

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/journal"
)

// A new resource with the inputs of one that the program has not declared may be its new name. It takes
// that run over, and the journal keeps the rename open: the old resource's delete confirms it, and if
// the program turns out to have both, the new one runs after all.

const (
	// renamedPrefix starts runID.own where the journal, and not the state, has the last word on the run.
	renamedPrefix = "r"
	// runDue is the status in the journal of a resource whose rename has been disproved.
	runDue = "due"
)

// afterDelete returns the entries once a resource is deleted. That confirms a rename of it, unless the
// program has declared it too, and so only replaces it. The error is for a resource that took its own run over.
func afterDelete(entries []journal.Entry, deleted runID, declared bool) (_ []journal.Entry, mistake error) {
	own := entryOf(entries, deleted)
	for i, e := range entries {
		switch {
		case !deleted.names(e.Renames):
		case declared:
			entries[i].Renames, entries[i].Job, entries[i].Status = "", "", runDue
			mistake = fmt.Errorf("%q was taken for a new name of this resource, and has run nothing yet; run the update again", e.By.Name)
		case own.Status == runDue:
			entries[i].Renames, entries[i].Job, entries[i].Status = "", "", runDue
		default:
			entries[i].Renames = own.Renames
		}
	}
	return slices.DeleteFunc(entries, func(e journal.Entry) bool { return deleted.names(e.ID) }), mistake
}

// entryOf returns a resource's entry, or a zero one.
func entryOf(entries []journal.Entry, id runID) journal.Entry {
	if i := slices.IndexFunc(entries, func(e journal.Entry) bool { return id.names(e.ID) }); i >= 0 {
		return entries[i]
	}
	return journal.Entry{}
}

// formerNames returns the entries whose resources must all be gone for the run of e to be free: its own,
// and that of each open rename behind it.
func formerNames(entries []journal.Entry, e journal.Entry) []journal.Entry {
	var chain []journal.Entry
	for ; e.ID != "" && !slices.Contains(chain, e); e = entryOf(entries, parseID(e.Renames)) {
		chain = append(chain, e)
	}
	return chain
}

// assumeFree tells whether the program has, so far, no resource that the run of e belongs to.
func assumeFree(ctx context.Context, entries []journal.Entry, e journal.Entry) bool {
	return !slices.ContainsFunc(formerNames(entries, e), func(former journal.Entry) bool {
		return former.Status == runDue || !host.From(ctx).AssumeGone(ctx, former.By, former.ID)
	})
}

// renameEntries returns the page of a resource that has taken a run over, and nothing for any other.
func (o *once) renameEntries(ctx context.Context) ([]journal.Entry, error) {
	if !strings.HasPrefix(o.id.own, renamedPrefix) {
		return nil, nil
	}
	entries, _, err := o.page().Read(ctx)
	if journal.Unreadable(err) {
		return nil, nil
	}
	return entries, err
}

// renameIsOpen tells whether the resource may still have to run, or has a run that its state lacks.
func (o *once) renameIsOpen(ctx context.Context, r dispatch) bool {
	entries, err := o.renameEntries(ctx)
	own := entryOf(entries, o.id)
	return err != nil || own.ID != "" && (own.Renames != "" || own.Job != r.Child)
}

// reviewRename gives r the run that the journal has for it, which is none if the rename is disproved.
func (o *once) reviewRename(ctx context.Context, r *dispatch) error {
	entries, err := o.renameEntries(ctx)
	own := entryOf(entries, o.id)
	if err != nil || own.ID == "" {
		if strings.HasPrefix(o.id.own, renamedPrefix) {
			// The ticket in the ID is the old resource's, and would only find that one's run.
			o.id.ticket = ""
		}
		return err
	}
	o.id.ticket, o.renames, r.Child, r.Status = parseID(own.ID).ticket, "", own.Job, own.Status
	if old := entryOf(entries, parseID(own.Renames)); own.Renames != "" && old.ID != "" {
		if assumeFree(ctx, entries, old) {
			o.renames = own.Renames
			host.From(ctx).Warn(takeoverNotice(old, r.JobID, false, true))
			return nil
		}
		r.Status = runDue
	}
	if r.Status == runDue {
		o.id.ticket, r.Child, r.Status = "", "", ""
	}
	return ctx.Err()
}
