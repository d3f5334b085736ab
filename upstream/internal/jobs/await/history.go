package await

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/nomadjob"
)

// Succeeded tells whether a version of a batch job has run to its end with success.
func Succeeded(ctx context.Context, job nomadjob.Job, version *document.Stored) (bool, error) {
	if *version.Status != "dead" {
		return false, nil
	}
	o := newObserver(job, version)
	err := o.readAllocations(ctx, false)
	return err == nil && Judge(o.Snapshot, Goal{}).State == Ready, err
}

// Canaries is what has become of the canaries of a version.
type Canaries struct {
	// Waiting ones are not promoted yet, and Rejected ones were failed by an operator before that.
	Waiting, Rejected bool
}

// FindCanaries looks at the deployment of the version with a JobModifyIndex.
func FindCanaries(ctx context.Context, job nomadjob.Job, index uint64) (Canaries, error) {
	var deployments []*api.Deployment
	err := job.Get(ctx, job.Path("deployments"), &deployments)
	// Nomad lists the newest first.
	i := slices.IndexFunc(deployments, func(d *api.Deployment) bool { return d.JobSpecModifyIndex == index })
	if i < 0 {
		return Canaries{}, err
	}
	d := deployments[i]
	for _, group := range d.TaskGroups {
		if hasCanaries(group) {
			return Canaries{Waiting: deploying(d), Rejected: strings.HasPrefix(d.StatusDescription, "Deployment marked as failed")}, nil
		}
	}
	return Canaries{}, nil
}
