package job

import (
	"bytes"
	"context"
	"encoding/json"
	"strconv"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/codec"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/handle"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/jobspec"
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
	s.observe(live)
	want, err := recoverSource(ctx, s.job(c), s.inputs, live)
	if err != nil {
		return err
	}
	s.inputs, s.record = want.inputs, want.record()
	// The region is where the provider found the job, whether or not the program goes on to name it.
	s.record.RegionNamed, s.record.Run = false, live.Meta[runKey]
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
func recoverSource(ctx context.Context, job handle.Job, in inputs, live *handle.Stored) (*desired, error) {
	submission, err := storedSource(ctx, job, live)
	if err != nil && !client.IsNotFound(err) {
		return nil, err
	}
	if submission.Source != "" {
		want, err := trySource(ctx, in, submission, job.Client, live)
		if want != nil || client.IsUnreachable(err) {
			return want, err
		}
		reason := "does not produce the job as it is now"
		if client.IsForbidden(err) {
			reason = "cannot be checked without submit-job or plan-job"
		}
		host.From(ctx).Warn("The job is imported as JSON, because the source that Nomad stored " + reason + ".")
	}
	declared := document.Declared(live.Document)
	declared.Remove("Stop")
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(map[string]any{"Job": declared}); err != nil {
		return nil, err
	}
	in.Jobspec, in.JSON, in.HCL2 = text.String(), true, nil
	return render(ctx, job.Client, in)
}

// trySource returns nil unless the submission produces live.
func trySource(ctx context.Context, in inputs, submission api.JobSubmission, c *client.Client, live *handle.Stored) (*desired, error) {
	source, err := jobspec.FromSubmission(submission)
	if err != nil {
		return nil, err
	}
	if in.Jobspec, in.JSON = source.Text, source.JSON; len(source.Vars) > 0 {
		in.HCL2 = &hcl2{Vars: source.Vars}
	}
	want, err := render(ctx, c, in)
	if err != nil || want.job.ID != *live.ID {
		return nil, err
	}
	if different, err := newStep(want, live).differences(ctx); err != nil || len(different) > 0 {
		return nil, err
	}
	return want, nil
}

func storedSource(ctx context.Context, job handle.Job, version *handle.Stored) (submission api.JobSubmission, err error) {
	err = job.Get(ctx, job.Path("submission"), &submission, client.Param("version", strconv.FormatUint(*version.Version, 10)))
	return submission, err
}
