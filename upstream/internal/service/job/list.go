package job

import (
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/await"
)

type listEntry struct {
	ID, Namespace, ParentID string
	Type, Status            string
	Stop                    bool
	CreateIndex             uint64
	SubmitTime              int64
}

func listImportable() crud.Lister {
	return crud.ListAt("/v1/jobs", func(job listEntry) crud.Listed {
		listed := crud.InNamespace(job.ID, job.Namespace)
		listed.CreateIndex, listed.SubmitTime = job.CreateIndex, job.SubmitTime
		// A periodic or parameterized job counts as running until it is stopped.
		listed.Finished = await.IsBatch(job.Type) && job.Status == "dead"
		if job.ParentID != "" {
			listed.Unfit = "launched by a periodic or parameterized job"
		} else if job.Stop {
			listed.Unfit = "stopped"
		}
		return listed
	})
}
