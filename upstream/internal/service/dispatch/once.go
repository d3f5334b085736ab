package dispatch

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/nomadjob"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/journal"
)

// runID is the resource's ID. Older plugins stored only the ticket.
type runID struct {
	// ticket recognises a launch whose reply was lost; see launcher.launch.
	ticket string
	// page is the key of the journal's page that has the run.
	page string
	// own is random, as a resource that takes a run over takes its ticket.
	own string
}

func parseID(id string) runID {
	parts := append(strings.Split(id, "."), "", "")
	return runID{parts[0], parts[1], parts[2]}
}

// names tells whether an ID is of the same resource, whose ticket can have changed.
func (id runID) names(other string) bool { return other != "" && parseID(other).own == id.own }

func (id runID) String() string {
	if id.ticket == "" || id.page == "" {
		return id.ticket
	}
	return id.ticket + "." + id.page + "." + id.own
}

// once keeps a run from being repeated by a create that has no state to tell it of that run: after a
// killed update, and after a rename. The journal has a page for each stack and set of inputs.
type once struct {
	parent  nomadjob.Job
	lineage host.Lineage
	// id has no page where no journal is kept.
	id runID
	// renames is journal.Entry.Renames.
	renames string
}

// onceFor takes the ID of the resource, which is empty for a new one.
func onceFor(ctx context.Context, parent nomadjob.Job, r dispatch, id string) *once {
	h := host.From(ctx)
	o := &once{parent: parent, lineage: h.Lineage, id: parseID(id)}
	if id == "" && h.Lineage.Known() {
		o.id = runID{page: journal.Key(h.Lineage.Self.Stack, r.JobID, r.publicInputs(h)), own: rand.Text()[:8]}
	}
	return o
}

// publicInputs leaves out the secret values, since a digest would let somebody test guesses at them.
func (r dispatch) publicInputs(secrets host.Secrets) map[string]*string {
	inputs := map[string]*string{"payload": nil}
	if !secrets.Secret("payload") {
		inputs["payload"] = &r.Payload
	}
	for name, values := range map[string]map[string]string{"meta": r.Meta, "triggers": r.Triggers} {
		for key, value := range values {
			if !secrets.Secret(name, key) {
				inputs[name+"."+key] = &value
			}
		}
	}
	return inputs
}

func (o *once) page() journal.Page {
	return journal.PageAt(o.parent.Client, o.parent.Namespace, o.parent.Region, o.id.page)
}

// doWithout goes on with no journal if err is Nomad's refusal to keep one.
func (o *once) doWithout(ctx context.Context, err error) error {
	if !journal.Refused(err) {
		return err
	}
	o.page().Warn(ctx, "A killed update or a rename would repeat this run", err)
	o.id.page = ""
	return nil
}

// earlierRun returns the run that a new resource stands for already, if any, and tells the user. taken
// holds the IDs of the entries that other new resources of this command have chosen.
func (o *once) earlierRun(ctx context.Context, r dispatch, taken *sync.Map) (*journal.Entry, error) {
	if o.id.page == "" {
		return nil, nil
	}
	entries, _, err := o.page().Read(ctx)
	if journal.Unreadable(err) {
		return nil, o.doWithout(ctx, err)
	} else if err != nil {
		return nil, fmt.Errorf("it is not known whether it has run already: %w", err)
	}
	h := host.From(ctx)
	candidates := journal.EarlierNames(entries, o.lineage.Self, o.lineage.Prior.ID)
	own, wasCutOff := journal.CutOff(entries, o.lineage.Self, o.lineage.Prior.ID)
	if wasCutOff {
		candidates = []journal.Entry{own}
	}
	for _, e := range candidates {
		same, certain, err := o.sameSecrets(ctx, r, e)
		if err != nil {
			return nil, err
		}
		if !same {
			continue
		}
		if _, chosen := taken.LoadOrStore(e.ID, true); wasCutOff || !chosen && assumeFree(ctx, entries, e) {
			h.Warn(takeoverNotice(e, r.JobID, wasCutOff, certain))
			return &e, nil
		}
	}
	return nil, nil
}

// takeOver gives a new resource its earlier run, if it has one.
func (o *once) takeOver(ctx context.Context, r *dispatch, taken *sync.Map) error {
	earlier, err := o.earlierRun(ctx, *r, taken)
	if earlier == nil {
		return err
	}
	o.id.ticket, r.Child, r.Status = parseID(earlier.ID).ticket, earlier.Job, earlier.Status
	// No delete will come for a resource that no state has.
	formerly := earlier.ID
	o.renames = earlier.Renames
	if !earlier.Unstored {
		o.renames, formerly = earlier.ID, ""
	}
	if o.renames != "" {
		o.id.own = renamedPrefix + o.id.own
	}
	if err = o.note(ctx, *r, formerly); o.renames != "" && (err != nil || o.id.page == "") {
		// Only the journal could disprove the rename, so nothing of it is stored.
		o.id.ticket, r.Child, r.Status = "", "", ""
		return cmp.Or(err, errors.New("it may be the new name of another resource, which cannot be noted; "+
			"run the update again, or give it an alias or triggers of its own"))
	}
	if err != nil || !earlier.Unstored {
		return err
	}
	return o.reviewRename(ctx, r)
}

// sameSecrets compares the secret values, which the page's key leaves out, with the run itself while Nomad
// has it. A run does not keep its triggers, so secret ones stay uncertain.
func (o *once) sameSecrets(ctx context.Context, r dispatch, e journal.Entry) (same, certain bool, err error) {
	h := host.From(ctx)
	hasSecrets := h.Secret("meta") || h.Secret("payload") || h.Secret("triggers")
	if !hasSecrets || e.Job == "" {
		return true, !hasSecrets, nil
	}
	run, err := o.parent.Sibling(e.Job).Find(ctx)
	if run == nil {
		return true, false, err
	}
	same = run.Document.Text("Payload") == base64.StdEncoding.EncodeToString([]byte(r.Payload))
	for key, value := range r.Meta {
		same = same && run.Meta[key] == value
	}
	return same, !h.Secret("triggers"), nil
}

func takeoverNotice(e journal.Entry, jobID string, wasCutOff, certain bool) string {
	if wasCutOff && e.Job == "" {
		return fmt.Sprintf("This resource takes up the dispatch that it began in an update that was cut off. "+
			"Job %q runs now only if Nomad has no run from that.", jobID)
	}
	run := "the run"
	if e.Job != "" {
		run = fmt.Sprintf("the run %q", e.Job)
	}
	notice := fmt.Sprintf("Job %q does not run again: this resource takes over %s of %q, which had the same inputs, as its new name. "+
		"Should the program still have that one, a later update runs the job.", jobID, run, e.By.Name)
	if wasCutOff {
		notice = fmt.Sprintf("Job %q does not run again: this resource takes up %s that it began in an update that was cut off.", jobID, run)
	}
	if !certain {
		notice += " Whether its secret inputs are the same is not known."
	}
	return notice + " For another run, change triggers."
}

// note records a run that no state has yet, in the place of the entry with the ID formerly.
func (o *once) note(ctx context.Context, r dispatch, formerly string) error {
	if o.id.page == "" {
		return nil
	}
	entry := o.entry(r)
	entry.Unstored = true
	return o.doWithout(ctx, o.page().Edit(ctx, func(entries []journal.Entry) []journal.Entry {
		return append(slices.DeleteFunc(entries, func(e journal.Entry) bool { return o.id.names(e.ID) || e.ID == formerly }), entry)
	}))
}

func (o *once) entry(r dispatch) journal.Entry {
	return journal.Entry{By: o.lineage.Self, ID: o.id.String(), Replaces: o.lineage.Prior.ID, Renames: o.renames, Job: r.Child, Status: r.Status}
}

// settle records that the engine is about to store the run, so that a create of the same resource is a
// replacement from now on. Of a launch that Nomad refused, it leaves nothing.
func (o *once) settle(ctx context.Context, r dispatch) {
	if o.id.page == "" || !host.From(ctx).Awaited() {
		return
	}
	ctx, cancel := crud.Aftermath(ctx)
	defer cancel()
	entry := o.entry(r)
	err := o.page().Edit(ctx, func(entries []journal.Entry) []journal.Entry {
		if entry.ID == "" {
			return slices.DeleteFunc(entries, func(e journal.Entry) bool { return o.id.names(e.ID) })
		}
		return append(slices.DeleteFunc(entries, func(e journal.Entry) bool { return o.id.names(e.ID) || e.By.SameResource(entry.By) }), entry)
	})
	if err != nil && entry.ID != "" {
		o.page().Warn(ctx, "The next replacement of this resource may take this run for its own", err)
	}
}

// forget removes the run of a resource that is deleted. That works without Nomad, as it stops nothing.
func (o *once) forget(ctx context.Context) (mistake error) {
	if o.id.page == "" {
		return nil
	}
	h := host.From(ctx)
	err := o.page().Edit(client.WithRetryLimit(ctx, patience), func(entries []journal.Entry) (rest []journal.Entry) {
		rest, mistake = afterDelete(entries, o.id, h.Declares(o.lineage.Self))
		return rest
	})
	if err != nil {
		h.Warn(fmt.Sprintf("The note of this run stays in Nomad, in the variable %q: %s", o.page().Path, err))
	}
	return mistake
}
