package job

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/nomadjob"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/jobspec"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/source"
	"github.com/puluminomad/pulumi-nomad/upstream/spec"
)

// Reproduce describes a live job for a program that already has a resource for it: as a spec, or with asFile as a
// job file that needs no variables. Either falls back to the API's JSON. What the reader must know is a warning.
func Reproduce(ctx context.Context, c *client.Client, importID string, asFile bool) (Declaration, error) {
	id, namespace, err := crud.SplitID(importID)
	if err != nil {
		return Declaration{}, fmt.Errorf("%w: write it as %s", err, crud.NamespacedForm)
	}
	job := nomadjob.Job{Client: c, ID: id, Namespace: namespace}
	live, err := job.Fetch(ctx)
	if err != nil {
		return Declaration{}, err
	}
	if *live.Stop {
		host.From(ctx).Warn("the job is stopped, and a program that has it starts it again")
		live.Stop = new(false)
		live.Document.Set("Stop", false)
	}
	submission, err := job.Submission(ctx, live)
	if err != nil && !client.IsNotFound(err) {
		return Declaration{}, err
	}
	if source.Text(submission) != submission.Source {
		host.From(ctx).Warn("the stack has kept this job's source from Nomad, so the output may hold secrets in the clear")
	}
	if asFile {
		if found, err := byStandaloneSource(ctx, job, live, submission); found != nil || err != nil {
			return value(found), err
		}
	}
	found, err := bySpec(ctx, job, live)
	if found != nil && c.Settings().Region != "" {
		// The program's provider may have another region.
		found.Spec["region"] = *live.Region
	}
	if found != nil && asFile {
		found, err = asHCL(ctx, job, live, *found)
	}
	if found == nil && err == nil {
		found, err = byJSON(ctx, job, live)
	}
	return value(found), err
}

// byStandaloneSource returns nil unless the stored source gives the live job, counts included.
func byStandaloneSource(ctx context.Context, job nomadjob.Job, live *document.Stored, submission api.JobSubmission) (*Declaration, error) {
	in := inputs{Namespace: job.Namespace}
	w, err := trySource(ctx, in, submission, job.Client, live)
	var variables []string
	if w != nil && w.HCL2 != nil {
		variables = slices.Sorted(maps.Keys(w.HCL2.Vars))
		text, _ := jobspec.WithVarsAsDefaults(jobspec.Source{Text: w.Jobspec, Vars: w.HCL2.Vars})
		w, err = trySource(ctx, in, jobspec.HCLSubmission(text), job.Client, live)
	}
	switch {
	case stops(ctx, err):
		return nil, err
	// An update would take new random values.
	case w == nil || w.source.Volatile():
		return nil, nil
	}
	if len(variables) > 0 {
		host.From(ctx).Warn("the job was run with values for " + strings.Join(variables, ", ") +
			", which are now the defaults; a value in the program's hcl2 input would override them")
	}
	if value(w.typed.Namespace) == "" && job.Namespace != api.DefaultNamespace {
		host.From(ctx).Warn(fmt.Sprintf("the file names no namespace, so the resource needs the input namespace: %q", job.Namespace))
	}
	return &Declaration{Jobspec: w.Jobspec, JSON: w.JSON}, nil
}

// asHCL turns a spec into a job file. It returns nil if that does not give the live job.
func asHCL(ctx context.Context, job nomadjob.Job, live *document.Stored, typed Declaration) (*Declaration, error) {
	asJSON, err := json.Marshal(typed.Spec)
	if err != nil {
		return nil, err
	}
	prepared, err := spec.Prepare(jobspec.PoolOf(job.Client), string(asJSON), func(...string) bool { return false })
	if err != nil {
		return nil, err
	}
	file := prepared.Submission()
	file.Source = string(hclwrite.Format([]byte(file.Source)))
	w, err := trySource(ctx, inputs{}, file, job.Client, live)
	if stops(ctx, err) {
		return nil, err
	}
	if w == nil {
		host.From(ctx).Warn("written as JSON, because no HCL was shown to give the job")
		return nil, nil
	}
	return &Declaration{Jobspec: w.Jobspec, PreserveCounts: typed.PreserveCounts}, nil
}
