package job

import "github.com/puluminomad/pulumi-nomad/upstream/internal/crud"

type listEntry struct {
	ID, Namespace, ParentID string
	Stop                    bool
}

func listImportable() crud.Lister {
	return crud.ListAt("/v1/jobs", func(job listEntry) crud.Listed {
		listed := crud.InNamespace(job.ID, job.Namespace)
		if job.ParentID != "" {
			listed.Unfit = "launched by a periodic or parameterized job"
		} else if job.Stop {
			listed.Unfit = "stopped"
		}
		return listed
	})
}
