package job

import (
	"context"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/explain"
	"github.com/puluminomad/pulumi-nomad/upstream/verbatim"
)

// planAttributes are the outputs that only a preview has.
func planAttributes() attr.Schema {
	return attr.Schema{
		"planned_job": attr.String("In a preview that creates or updates the resource, the parsed job after defaults, as the "+
			"JSON of Nomad's API, for a policy pack to judge. It is unknown while the job cannot be parsed yet, and secret "+
			"when the job's source has a secret. It is unset otherwise, and never stored.", attr.Computed),
		"planned_groups": attr.Blocks("In a preview that registers the job, what becomes of each group's allocations. "+
			"It is empty otherwise, and never stored.", attr.Results(attr.Schema{
			"group":              attr.String("The group's name."),
			"placed":             attr.Int("How many allocations are new."),
			"in_place":           attr.Int("How many are updated without a restart."),
			"destructive":        attr.Int("How many are stopped and replaced."),
			"stopped":            attr.Int("How many are stopped for good."),
			"canaries":           attr.Int("How many run as canaries first."),
			"unplaceable":        attr.Int("How many find no node."),
			"unplaceable_reason": attr.String("Why they find none."),
		}), attr.Computed),
	}
}

// plannedJob is the value of planned_job. It needs no plan of Nomad's, so a policy sees the job even where there is none.
func (s *situation) plannedJob(ctx context.Context) string {
	job := document.Declared(document.WithDefaults(s.decision.Job))
	job.Set("Namespace", s.target.Namespace)
	job.Set("Region", s.region(ctx))
	return verbatim.Escape(explain.JSON(job))
}

// region is where the job goes, also where nothing names it. It is empty if the cluster does not tell.
func (s *situation) region(ctx context.Context) string {
	if s.live.Job != nil {
		return value(s.live.Job.Region)
	}
	return s.target.RegionName(ctx)
}
