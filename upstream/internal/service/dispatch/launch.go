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
	// forcing lets one forced launch happen at a time, so that each can tell which new job is its own.
	forcing sync.Mutex
}

// launch starts one run and returns its job's ID.
//
// A ticket is what recognises a launch whose reply was lost. It is the resource's ID, so that a
// later update can ask too. launch makes one if there is none, and takes it back if Nomad refused.
func (l *launcher) launch(ctx context.Context, r dispatch, parent nomadjob.Job, ticket *string) (string, error) {
	job, err := parent.Fetch(ctx)
	if err != nil {
		return "", err
	}
	fresh := *ticket == ""
	var child string
	switch {
	case job.IsParameterized():
		child, err = r.dispatch(ctx, parent, ticket)
	case !job.IsPeriodic():
		err = errors.New("it is neither parameterized nor periodic; to run an ordinary job again, change its own triggers")
	case len(r.Meta) > 0 || r.Payload != "":
		err = errors.New("it is periodic, and takes no meta or payload; remove them, or make the job parameterized")
	default:
		child, err = l.force(ctx, parent, ticket)
	}
	if fresh && err != nil && ctx.Err() == nil && !client.IsUnreachable(err) {
		*ticket = ""
	}
	return child, err
}

func (r dispatch) dispatch(ctx context.Context, parent nomadjob.Job, ticket *string) (string, error) {
	if *ticket == "" {
		*ticket = rand.Text()
	}
	request := api.JobDispatchRequest{JobID: parent.ID, Meta: r.Meta, Payload: []byte(r.Payload)}
	var reply api.JobDispatchResponse
	err := parent.Put(ctx, parent.Path("dispatch"), request, &reply, client.Param("idempotency_token", *ticket))
	return reply.DispatchedJobID, err
}

// force launches a periodic job. Nomad takes no idempotency token for that, so the ticket holds the
// index of the job's latest run, and any later run is taken for this one.
func (l *launcher) force(ctx context.Context, parent nomadjob.Job, ticket *string) (string, error) {
	l.forcing.Lock()
	defer l.forcing.Unlock()
	latest, err := latestRun(ctx, parent)
	if err != nil {
		return "", err
	}
	if *ticket == "" {
		*ticket = fmt.Sprintf("%d-%s", latest.CreateIndex, rand.Text())
	}
	index, _, _ := strings.Cut(*ticket, "-")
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
