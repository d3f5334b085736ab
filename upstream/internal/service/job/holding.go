package job

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"strconv"
	"time"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/nomadjob"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/ownership"
)

// clockSkew is how far a server's clock may lag. With more, a create only adopts its own job.
const clockSkew = time.Second

func heldObject(job nomadjob.Job) ownership.Object {
	return ownership.Object{Object: host.Object{ID: job.ID, Namespace: job.Namespace, Region: job.Region}, Client: job.Client, Kind: kind, Path: job.Path()}
}

// overwritesStranger tells whether an update has found another job than the one that its resource holds.
func (s *situation) overwritesStranger() bool {
	return s.live.Job != nil && s.wanted.Lineage.Lost(*s.live.Job.CreateIndex) && !s.live.Own
}

// writeAndHold carries out the decision, and makes the resource a holder of the job.
func (s *situation) writeAndHold(ctx context.Context) (uint64, error) {
	h, live := host.From(ctx), s.live.Job
	if s.decision.Taken && !s.unanswered.IsZero() {
		// The job is not the one that was sent, so a later command must not take it for its own.
		h.Note(host.Refused)
	}
	index, err := s.write(ctx)
	if err != nil {
		return 0, err
	}
	switch {
	case live != nil && s.decision.Fixed == "":
		if err = s.join(ctx, live); err == nil {
			h.Holds(*live.CreateIndex)
		}
	case s.inheritsRun():
		// Nomad has collected the job, and no later one has this index.
		h.Holds(s.earlierRun.Index)
	case s.decision.Registers() && s.typed.Multiregion != nil:
		// Each region has indexes of its own, so the job's output has to tell.
		h.Holds(0)
	case s.decision.Registers():
		h.Holds(index)
	}
	return index, err
}

func (s *situation) join(ctx context.Context, live *document.Stored) error {
	ctx, cancel := crud.Aftermath(ctx)
	defer cancel()
	object, how := heldObject(s.target), s.decision.Holding
	switch {
	case s.overwritesStranger():
		return object.JoinStranger(ctx, *live.Stop)
	case s.live.Own && *live.Version > 0:
		// The register that got no answer was over a stopped job.
		object.Announce(ctx, how)
		return object.Join(ctx, ownership.Restart)
	case s.prior != nil && !s.prior.Unconfirmed && s.prior.Index != *live.JobModifyIndex:
		// Only the index shows that another stack has restarted the job as it was.
		return object.Rejoin(ctx)
	}
	if err := object.Join(ctx, how); err != nil || how == ownership.Make || s.decision.Registers() {
		return err
	}
	// A delete that has seen no record may have stopped the job meanwhile. A register is read back anyway.
	now, err := s.target.Find(ctx)
	if err == nil && (now == nil || *now.JobModifyIndex != *live.JobModifyIndex) {
		return nomadjob.ErrConflict
	}
	return err
}

// register notes that the resource is making its job, for a later look or run to know it by.
func (s *situation) register(ctx context.Context, request nomadjob.Request, seen *document.Stored) (uint64, error) {
	if seen != nil && s.decision.Holding != ownership.Restart {
		return s.target.Register(ctx, request, seen)
	}
	h, began := host.From(ctx), time.Now()
	h.Note(host.Making)
	index, err := s.target.Register(ctx, request, seen)
	if errors.Is(err, nomadjob.ErrMaybeRegistered) {
		s.unanswered = cmp.Or(s.unanswered, began)
	} else if err != nil && s.unanswered.IsZero() {
		h.Note(host.Refused)
	}
	return index, err
}

// findOwn tells whether the live job is from a register of this resource whose answer never came.
func (s *situation) findOwn() bool {
	since := cmp.Or(s.wanted.Lineage.CutOff, s.unanswered)
	submitted := time.Unix(0, value(s.live.Job.SubmitTime))
	return !since.IsZero() && s.target.Client.Now().Sub(submitted) <= time.Since(since)+clockSkew
}

var jobLabel = regexp.MustCompile(`(?m)^\W*job\s+("(?:\\.|[^"\\])*"|[\w-]+)`)

// names is host.Traits.Names. It goes by a job file's label, as only the cluster can parse the file.
func names(text func(string) string) []string {
	var file struct {
		ID  string
		Job struct{ ID string }
	}
	_ = json.Unmarshal([]byte(text("jobspec")), &file) // Most files are not JSON.
	found := []string{text("spec.id"), file.ID, file.Job.ID}
	for _, match := range jobLabel.FindAllStringSubmatch(text("jobspec"), -1) {
		label, err := strconv.Unquote(match[1])
		if err != nil {
			label = match[1]
		}
		found = append(found, label)
	}
	return found
}
