package volume

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/ending"
)

// stopGrace is the time that a job has to begin stopping, in case the same update stops it.
const stopGrace = 15 * time.Second

// usage says who uses a volume.
type usage struct {
	// staying names the jobs with allocations that were not told to stop, and stopping the others.
	staying, stopping []string
	// ending has the allocations of those that are stopping.
	ending []*api.AllocationListStub
	// claimed is true until Nomad has unmounted and detached the volume, which follows their end.
	claimed bool
}

func usageOf(allocations []*api.AllocationListStub, claims int) usage {
	u := usage{claimed: claims > 0}
	for _, allocation := range allocations {
		switch {
		case allocation == nil || crud.HasEnded(allocation.ClientStatus):
		case allocation.DesiredStatus == api.AllocDesiredStatusRun:
			u.staying = append(u.staying, allocation.JobID)
		default:
			u.stopping = append(u.stopping, allocation.JobID)
			u.ending = append(u.ending, allocation)
		}
	}
	return u
}

func (u usage) err() error {
	if len(u.staying) == 0 {
		return nil
	}
	return fmt.Errorf("the volume is in use by the job %s: stop it first, or make it depend on the volume "+
		"so that both go in order", jobNames(u.staying))
}

func jobNames(jobs []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(jobs))), ", ")
}

// awaitRelease waits until nothing uses a volume. It gives up early on a job that is not stopping.
func awaitRelease(ctx context.Context, look func() (usage, error)) error {
	start := time.Now()
	var last usage
	err := crud.Await(ctx, func() (string, error) {
		u, err := look()
		if err != nil {
			return "", err
		}
		last = u
		switch jobs := slices.Concat(u.staying, u.stopping); {
		case len(u.staying) > 0 && time.Since(start) > stopGrace:
			return "", u.err()
		case len(jobs) > 0:
			return "the job " + jobNames(jobs) + " to release the volume", nil
		case u.claimed:
			return "Nomad to detach the volume", nil
		}
		return "", nil
	})
	return ending.Explain(err, last.ending)
}
