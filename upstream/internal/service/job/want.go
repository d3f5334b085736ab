package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/await"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/nomadjob"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/plan"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/source"
)

// want is the job that the program asks for.
type want struct {
	inputs
	source source.Source
	source.Parsed
	// typed is the parsed job for reading, and target is where it goes.
	typed  *api.Job
	target nomadjob.Job
	// regionNamed says that an input or the job itself chose the region.
	regionNamed bool
}

// render parses the program's job and works out where it goes. prior is nil for a new resource.
func render(ctx context.Context, c *client.Client, in inputs, prior *state) (*want, error) {
	w := &want{inputs: in}
	var err error
	if w.source, err = in.source(ctx, c); err != nil {
		return nil, err
	}
	if w.Parsed, err = source.Parse(ctx, c, w.source, in.Namespace+" "+in.Region); err != nil {
		return nil, err
	}
	if w.typed, err = w.Job.Typed(); err != nil {
		return nil, err
	}
	if h := host.From(ctx); h.Secret() {
		w.source.Teach(h.Redactor(), w.Job)
	}
	if err := w.locate(ctx, c, prior); err != nil {
		return nil, err
	}
	for _, job := range []document.Object{w.Job, w.Repeatable} {
		job.Set("Namespace", w.target.Namespace)
		job.Remove("Region")
	}
	return w, nil
}

func (w *want) locate(ctx context.Context, c *client.Client, prior *state) error {
	id := value(w.typed.ID)
	if id == "" {
		return errors.New(`the job has no ID; in JSON, give it an "ID" field`)
	}
	namespace, err := agree("namespace", w.Namespace, value(w.typed.Namespace))
	if err = cmp.Or(nomadjob.CheckID(id), err); err != nil {
		return err
	}
	w.target = nomadjob.Job{Client: c, ID: id, Namespace: cmp.Or(namespace, api.DefaultNamespace)}
	sameName := prior != nil && prior.id == id && prior.Namespace == w.target.Namespace

	// As to Nomad, "global" in a job means no region at all where the agent is in another.
	inJob := value(w.typed.Region)
	if inJob == api.GlobalRegion && (!sameName || prior.Region != inJob) {
		if reached, err := nomadjob.ReachesGlobal(ctx, c); err != nil {
			return err
		} else if !reached {
			inJob = ""
		}
	}
	if w.target.Region, err = agree("region", w.Region, inJob); err != nil {
		return err
	}
	if w.regionNamed = w.target.Region != ""; w.regionNamed || !sameName {
		return nil
	}
	// A job that never named a region stays where it is.
	stays := !prior.record.RegionNamed
	if !stays {
		stays, err = nomadjob.IsDefaultRegion(ctx, c, prior.Region)
	}
	if stays {
		w.target.Region = prior.Region
	}
	return err
}

func agree(name, input, inJob string) (string, error) {
	if input != "" && inJob != "" && input != inJob {
		return "", fmt.Errorf("the %s input is %q, but the job says %q; remove one of them", name, input, inJob)
	}
	return cmp.Or(input, inJob), nil
}

func (w *want) jobType() string { return cmp.Or(value(w.typed.Type), api.JobTypeService) }

// request returns the body with which job is planned or registered.
func (w *want) request(job document.Object) nomadjob.Request {
	return nomadjob.Request{
		Job: job, PolicyOverride: w.PolicyOverride, EvalPriority: w.EvalPriority, ConsulToken: w.ConsulToken, VaultToken: w.VaultToken,
		PreserveCounts: w.typed.Multiregion != nil && (w.PreserveCounts || len(document.Autoscaled(w.Job)) > 0),
	}
}

func (w *want) submission() api.JobSubmission {
	if w.StoreSource != nil && !*w.StoreSource {
		return source.Placeholder(w.Job)
	}
	return w.source.Submission(w.Job)
}

// record returns what is to be remembered of the job.
func (w *want) record() plan.Record {
	return plan.Record{
		Source: document.Digest(w.Job), Files: w.source.FilesDigest(), Autoscaled: document.Autoscaled(w.Job),
		Template: await.IsTemplate(w.typed), Multiregion: w.typed.Multiregion != nil,
		NamespaceGiven: w.Namespace != "", RegionGiven: w.Region != "", RegionNamed: w.regionNamed,
	}
}
