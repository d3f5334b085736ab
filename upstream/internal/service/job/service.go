// Package job runs Nomad jobs: the Job and JobDispatch resources, and the functions that read jobs.
//
// A Job goes from its inputs to a desired job (desired.go), which is compared with the live one to
// choose a step (decide.go). A preview prints that step (preview.go) and an update takes it
// (apply.go), so the two agree. What a later run must know is kept in one output (record.go).
package job

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

// Service returns the job resources and data sources.
func Service() crud.Service {
	return crud.Service{
		Resources: map[string]*schema.Resource{"nomad_job": resource(), "nomad_job_dispatch": dispatchResource()},
		DataSources: map[string]*schema.Resource{
			"nomad_job": lookup(), "nomad_jobs": list(), "nomad_job_parser": parser(),
		},
	}
}
