package job

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/codec"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/await"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/explain"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/nomadjob"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/jobspec"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/plan"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/source"
)

func importJob(ctx context.Context, c *client.Client, d *schema.ResourceData, importID string) error {
	id, namespace, err := crud.SplitID(importID)
	if err != nil {
		return crud.ExplainImport(err, crud.NamespacedForm)
	}
	s := loadState(id, d)
	if s.Namespace == "" || id != importID {
		s.Namespace = namespace
	}
	live, err := s.job(c).Fetch(ctx)
	if err != nil {
		return crud.ExplainImport(err, crud.NamespacedForm)
	}
	if err := heldObject(s.job(c)).Import(ctx, *live.CreateIndex); err != nil {
		return err
	}
	s.observe(live)
	w, err := recoverSource(ctx, s.job(c), s.inputs, live)
	if err != nil {
		return err
	}
	s.inputs, s.record = w.inputs, w.record()
	// The region is where the provider found the job, whether or not the program goes on to name it.
	s.record.RegionNamed, s.record.Run = false, live.Meta[plan.RunKey]
	s.record.Imported, s.record.Unproven = true, await.IsBatch(s.Type)
	s.accept(live)
	if err := s.save(ctx, d); err != nil {
		return err
	}
	all, recovered := inputAttributes(), attr.Schema{"jobspec": nil}
	if s.JSON {
		recovered["json"] = nil
	} else if s.HCL2 != nil {
		recovered["hcl2"] = nil
	}
	for name := range recovered {
		recovered[name] = all[name]
	}
	return codec.Encode(d, recovered, s.inputs)
}

// recoverSource finds inputs that describe live: its stored source if that still does, or else the
// job itself as JSON. Nomad keeps a source when a job changes without one, so it can be stale.
func recoverSource(ctx context.Context, job nomadjob.Job, in inputs, live *document.Stored) (*want, error) {
	submission, err := job.Submission(ctx, live)
	if err != nil && !client.IsNotFound(err) {
		return nil, err
	}
	if source.Text(submission) != "" {
		w, err := trySource(ctx, in, submission, job.Client, live)
		if w != nil || client.IsUnreachable(err) {
			return w, err
		}
		host.From(ctx).Warn("The job is imported as JSON, because the source that Nomad stored does not produce the job as it is now.")
	}
	declared := document.Declared(live.Document)
	declared.Remove("Stop")
	text, err := asJobspec(declared)
	if err != nil {
		return nil, err
	}
	in.Jobspec, in.JSON, in.HCL2 = text, true, nil
	return render(ctx, job.Client, in, nil)
}

func asJobspec(job document.Object) (string, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(map[string]any{"Job": job})
	return text.String(), err
}

// trySource returns nil unless the submission produces live.
func trySource(ctx context.Context, in inputs, submission api.JobSubmission, c *client.Client, live *document.Stored) (*want, error) {
	file, err := jobspec.FromSubmission(jobspec.PoolOf(c), submission)
	if err != nil {
		return nil, err
	}
	if in.Jobspec, in.JSON = file.Text, file.JSON; len(file.Vars) > 0 {
		in.HCL2 = &hcl2{Vars: file.Vars}
	}
	s, err := new(jobs).newSituation(ctx, c, in, nil, true)
	if err != nil || s.target.ID != *live.ID {
		return nil, err
	}
	if err := s.decide(ctx, live); err != nil {
		return nil, err
	}
	// Stopping a job does not make its source stale.
	if slices.ContainsFunc(s.decision.Changes, func(change document.Change) bool { return explain.Field(change) != "Stop" }) {
		return nil, nil
	}
	return s.want, nil
}
