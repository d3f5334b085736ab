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
	// Unknown says that the version has no deployment, as after Nomad has collected it.
	Unknown bool
	// Deployment is theirs, unless the version has none or they were promoted.
	Deployment *api.Deployment
}

// FindCanaries looks at the deployment of the version with a JobModifyIndex, or at that of an ID,
// which is all that an older state has.
func FindCanaries(ctx context.Context, job nomadjob.Job, index uint64, id string) (Canaries, error) {
	var deployments []*api.Deployment
	err := job.Get(ctx, job.Path("deployments"), &deployments)
	// Nomad lists the newest first.
	i := slices.IndexFunc(deployments, func(d *api.Deployment) bool { return d.JobSpecModifyIndex == index || d.ID == id })
	if i < 0 {
		return Canaries{Unknown: true}, err
	}
	d := deployments[i]
	for _, group := range d.TaskGroups {
		if hasCanaries(group) {
			return Canaries{Waiting: deploying(d), Rejected: failedByOperator(d, group), Deployment: d}, nil
		}
	}
	return Canaries{}, nil
}

// failedByOperator recognises `nomad deployment fail`, and an allocation that was marked unhealthy
// through the API. Nomad itself fails a deployment that has a progress deadline only at that deadline.
func failedByOperator(d *api.Deployment, group *api.DeploymentState) bool {
	return strings.HasPrefix(d.StatusDescription, "Deployment marked as failed") ||
		strings.HasPrefix(d.StatusDescription, "Failed due to unhealthy allocations") && group.ProgressDeadline != 0
}

// PromotesItself tells whether a job, as it was parsed, has Nomad promote its canaries.
func PromotesItself(job *api.Job) bool {
	return anyUpdate(job, func(u *api.UpdateStrategy) bool { return u.AutoPromote != nil && *u.AutoPromote })
}

// UsesCanaries tells whether a job, as it was parsed, asks for canaries.
func UsesCanaries(job *api.Job) bool { return anyUpdate(job, asksForCanaries) }

func asksForCanaries(u *api.UpdateStrategy) bool { return u != nil && u.Canary != nil && *u.Canary > 0 }

func anyUpdate(job *api.Job, holds func(*api.UpdateStrategy) bool) bool {
	return job.Update != nil && holds(job.Update) ||
		slices.ContainsFunc(job.TaskGroups, func(group *api.TaskGroup) bool { return group.Update != nil && holds(group.Update) })
}
