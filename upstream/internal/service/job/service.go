// Package job is the Job resource, and the functions that read jobs.
//
// Diff, preview, create and update take the same first steps: inputs (inputs.go), the job that they
// ask for (want.go), the live job, and a decision (situation.go, package plan). Then diff.go plans the
// outputs, preview.go prints, and apply.go registers, waits and stores the state (state.go).
package job

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

// Service returns the job resource and data sources.
func Service() crud.Service {
	return crud.Service{
		Resources: map[string]crud.Definition{"nomad_job": resource()},
		DataSources: map[string]*schema.Resource{
			"nomad_job": lookup(), "nomad_jobs": list(), "nomad_job_parser": parser(),
		},
	}
}
