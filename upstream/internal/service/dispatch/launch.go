package dispatch

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/nomadjob"
)

// launcher launches the runs of one provider.
type launcher struct {
	// forcing holds a mutex for each periodic job. Its forced launches take turns, so that each can tell
	// which new job is its own.
	forcing sync.Map
	// taken is for once.earlierRun.
	taken sync.Map
}

// launch starts one run, and gives r its job's ID.
//
// A ticket is what recognises a launch whose reply was lost. It is random, and is in the resource's ID
// and in the journal, so that a later update can ask too. launch makes one if there is none, and takes
// it back if Nomad refused.
func (l *launcher) launch(ctx context.Context, r *dispatch, o *once) error {
	job, err := o.parent.Fetch(ctx)
	if err != nil {
		return err
	}
	fresh := o.id.ticket == ""
	switch {
	case job.IsParameterized():
		r.Child, err = r.dispatch(ctx, o)
	case !job.IsPeriodic():
		err = errors.New("it is neither parameterized nor periodic; to run an ordinary job again, change its own triggers")
	case len(r.Meta) > 0 || r.Payload != "" || r.IDPrefix != "":
		err = errors.New("it is periodic, and takes no meta, payload or idPrefixTemplate; remove them, or make the job parameterized")
	default:
		r.Child, err = l.force(ctx, *r, o)
	}
	if err != nil {
		if fresh && ctx.Err() == nil && !client.IsUnreachable(err) {
			o.id.ticket = ""
		}
		return err
	}
	r.Status = runDispatched
	if r.waitsByDefault {
		r.Status = runAwaited
	}
	if r.reached() {
		return nil
	}
	// Once Nomad has collected the run, its ticket would launch another.
	return o.note(ctx, *r, "")
}

// issue gives the run a ticket unless it has one.
func (o *once) issue(ctx context.Context, r dispatch, ticket string) error {
	if o.id.ticket != "" {
		return nil
	}
	o.id.ticket = ticket
	return o.note(ctx, r, "")
}

func (r dispatch) dispatch(ctx context.Context, o *once) (string, error) {
	parent := o.parent
	if r.IDPrefix != "" {
		// An older Nomad would drop the field without a word.
		if err := parent.Client.Require(ctx, "1.4.2", "idPrefixTemplate"); err != nil {
			return "", err
		}
	}
	if err := o.issue(ctx, r, rand.Text()); err != nil {
		return "", err
	}
	request := api.JobDispatchRequest{JobID: parent.ID, Meta: r.Meta, Payload: []byte(r.Payload), IdPrefixTemplate: r.IDPrefix}
	var reply api.JobDispatchResponse
	err := parent.Put(ctx, parent.Path("dispatch"), request, &reply, client.Param("idempotency_token", o.id.ticket))
	return reply.DispatchedJobID, err
}

// force launches a periodic job. Nomad takes no idempotency token for that, so the ticket holds the
// index of the job's latest run, and any later run is taken for this one.
func (l *launcher) force(ctx context.Context, r dispatch, o *once) (string, error) {
	parent := o.parent
	turn, _ := l.forcing.LoadOrStore([2]string{parent.Namespace, parent.ID}, new(sync.Mutex))
	turn.(*sync.Mutex).Lock()
	defer turn.(*sync.Mutex).Unlock()
	latest, err := latestRun(ctx, parent)
	if err != nil {
		return "", err
	}
	if err := o.issue(ctx, r, fmt.Sprintf("%d-%s", latest.CreateIndex, rand.Text())); err != nil {
		return "", err
	}
	index, _, _ := strings.Cut(o.id.ticket, "-")
	before, _ := strconv.ParseUint(index, 10, 64)
	if latest.CreateIndex > before {
		return latest.ID, nil
	}
	// A run is named after its second, and a second launch in that second would be the same job.
	if err := client.Sleep(ctx, min(time.Second, time.Until(time.Unix(1, latest.SubmitTime)))); err != nil {
		return "", err
	}
	landed := func(ctx context.Context) (bool, error) {
		latest, err = latestRun(ctx, parent)
		return latest.CreateIndex > before, err
	}
	if err := parent.Put(ctx, parent.Path("periodic", "force"), nil, nil, client.Landed(landed)); err != nil {
		return "", err
	}
	if found, err := landed(ctx); !found {
		return "", cmp.Or(err, errors.New("the launch was accepted, but made no new job; run the update again"))
	}
	return latest.ID, nil
}

func latestRun(ctx context.Context, parent nomadjob.Job) (latest api.JobListStub, err error) {
	runs, err := parent.Descendants(ctx)
	for _, run := range runs {
		if run.CreateIndex > latest.CreateIndex {
			latest = *run
		}
	}
	return latest, err
}
