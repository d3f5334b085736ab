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
	"github.com/puluminomad/pulumi-nomad/upstream/internal/holders"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/nomadjob"
)

// clockSkew is how far a server's clock may lag. With more, a create only adopts its own job.
const clockSkew = time.Second

func heldObject(job nomadjob.Job) holders.Object {
	return holders.Object{Object: host.Object{ID: job.ID, Namespace: job.Namespace, Region: job.Region}, Kind: kind, Path: job.Path()}
}

func (s *situation) adoption() holders.Adoption {
	return holders.Adoption{Object: heldObject(s.target), TakesOver: s.decision.TakesOver, Expected: s.wanted.Replaces}
}

// register notes that a new resource is making its job, for a later look or run to know it by.
func (s *situation) register(ctx context.Context, request nomadjob.Request, seen *document.Stored) (uint64, error) {
	if s.stored != nil || s.decision.Adopts {
		return s.target.Register(ctx, request, seen)
	}
	h, began := host.From(ctx), time.Now()
	h.NoteMaking()
	index, err := s.target.Register(ctx, request, seen)
	if errors.Is(err, nomadjob.ErrMaybeRegistered) {
		s.unanswered = cmp.Or(s.unanswered, began)
	} else if err != nil && s.unanswered.IsZero() {
		h.DropNote()
	}
	return index, err
}

// findOwn tells whether the live job is from a register of this resource whose answer never came.
func (s *situation) findOwn(ctx context.Context) bool {
	since, cutOff := host.From(ctx).CutOff()
	if !cutOff {
		since = s.unanswered
	}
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
