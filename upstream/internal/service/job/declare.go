package job

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/await"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/nomadjob"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/plan"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/source"
	"github.com/puluminomad/pulumi-nomad/upstream/spec"
)

// Declaration is what a program says to have a live job as it is: a Spec, or else a Jobspec with its options.
type Declaration struct {
	Spec           map[string]any
	Jobspec        string
	JSON           bool
	Vars           map[string]string
	PreserveCounts bool
	Traits
	// Live is the job as Nomad has it.
	Live *api.Job
}

// Traits are the facts about a job that tie it to other objects.
type Traits struct {
	NodePool string
	Volumes  []api.VolumeRequest
	// VariablePaths are those that the job's tasks may read without a policy.
	VariablePaths []string
	// Plugins are the IDs of the CSI plugins that it runs.
	Plugins []string
	// RunsToCompletion is for a batch job that is no template.
	RunsToCompletion bool
}

// Declare describes a job by its stored source if it can and typed is false, and otherwise by a spec. Each
// form is put to the decision that an update takes, so the program's first update registers nothing.
func Declare(ctx context.Context, c *client.Client, importID string, typed bool) (d Declaration, err error) {
	id, namespace, err := crud.SplitID(importID)
	if err != nil {
		return d, err
	}
	job := nomadjob.Job{Client: c, ID: id, Namespace: namespace}
	live, err := job.Fetch(ctx)
	if err != nil {
		return d, err
	}
	forms := []func(context.Context, nomadjob.Job, *document.Stored) (*Declaration, error){bySource, bySpec, byJSON}
	if typed {
		forms = forms[1:]
	}
	for _, form := range forms {
		if found, err := form(ctx, job, live); err != nil {
			return d, err
		} else if found != nil {
			d = *found
			break
		}
	}
	d.Traits, d.Live = traitsOf(live.Job), live.Job
	return d, nil
}

// stops tells an error that ends the search from one that only rules out a form.
func stops(ctx context.Context, err error) bool {
	return err != nil && (client.IsUnreachable(err) || ctx.Err() != nil)
}

func scaledGroups(job document.Object) []document.Object {
	return slices.DeleteFunc(job.Children("TaskGroups"), func(group document.Object) bool { return group.Child("Scaling") == nil })
}

func bySource(ctx context.Context, job nomadjob.Job, live *document.Stored) (*Declaration, error) {
	submission, err := job.Submission(ctx, live)
	if err != nil && !client.IsNotFound(err) {
		return nil, err
	}
	if source.Text(submission) == "" {
		host.From(ctx).Warn("typed, because Nomad has no source")
		return nil, nil
	}
	in, scaled := inputs{Namespace: job.Namespace}, len(scaledGroups(live.Document))
	w, err := trySource(ctx, in, submission, job.Client, live)
	if w == nil && err == nil && scaled > 0 {
		in.PreserveCounts = true
		// An import does not return this source, so the update would not know its random values for the live ones.
		if w, err = trySource(ctx, in, submission, job.Client, live); w != nil && w.source.Volatile() {
			w = nil
		}
	}
	switch {
	case stops(ctx, err):
		return nil, err
	case w == nil:
		host.From(ctx).Warn("typed, because its source reads files or no longer gives the job")
		return nil, nil
	}
	return &Declaration{
		Jobspec: w.Jobspec, JSON: w.JSON, Vars: value(w.HCL2).Vars,
		PreserveCounts: in.PreserveCounts || scaled > len(document.Autoscaled(w.Job)),
	}, nil
}

func bySpec(ctx context.Context, job nomadjob.Job, live *document.Stored) (*Declaration, error) {
	for _, stored := range []document.Object{document.WithoutImplied(live.Document), live.Document} {
		lean := document.Lean(declared(stored))
		d := &Declaration{PreserveCounts: floatCounts(lean)}
		var err error
		if d.Spec, err = spec.FromJob(lean); err != nil {
			return nil, err
		}
		text, err := json.Marshal(d.Spec)
		if err != nil {
			return nil, err
		}
		s, err := new(jobs).newSituation(ctx, job.Client, inputs{Spec: string(text), PreserveCounts: d.PreserveCounts}, nil, true)
		if err == nil {
			err = s.decide(ctx, live)
		}
		switch {
		case stops(ctx, err):
			return nil, err
		case err == nil && len(s.decision.Changes) == 0 && !s.decision.Unsure:
			return d, nil
		}
	}
	host.From(ctx).Warn("written as JSON, because no spec was shown to give the job")
	return nil, nil
}

func byJSON(_ context.Context, _ nomadjob.Job, live *document.Stored) (*Declaration, error) {
	job := declared(live.Document)
	preserveCounts := floatCounts(job)
	text, err := asJobspec(job)
	return &Declaration{Jobspec: text, JSON: true, PreserveCounts: preserveCounts}, err
}

// declared leaves out the region too, which is the provider's.
func declared(stored document.Object) document.Object {
	job := document.Declared(stored)
	job.Remove("Stop", "Region")
	delete(job.Child("Meta"), plan.RunKey)
	return job
}

// floatCounts leaves the counts of groups with a scaling policy to Nomad. If that is all groups, it asks for
// preserveCounts, so that a rebuild starts from today's counts. Otherwise it removes just those counts.
func floatCounts(job document.Object) (preserveCounts bool) {
	scaled := scaledGroups(job)
	if len(scaled) == len(job.Children("TaskGroups")) {
		return len(scaled) > len(document.Autoscaled(job))
	}
	for _, group := range scaled {
		group.Remove("Count")
	}
	return false
}

func traitsOf(job *api.Job) Traits {
	path := "nomad/jobs/" + *job.ID
	t := Traits{
		NodePool: value(job.NodePool), VariablePaths: []string{"nomad/jobs", path},
		RunsToCompletion: await.IsBatch(*job.Type) && !await.IsTemplate(job),
	}
	for _, group := range job.TaskGroups {
		t.VariablePaths = append(t.VariablePaths, path+"/"+*group.Name)
		for _, name := range slices.Sorted(maps.Keys(group.Volumes)) {
			t.Volumes = append(t.Volumes, claims(*group.Volumes[name], value(group.Count))...)
		}
		for _, task := range group.Tasks {
			t.VariablePaths = append(t.VariablePaths, path+"/"+*group.Name+"/"+task.Name)
			if task.CSIPluginConfig != nil {
				t.Plugins = append(t.Plugins, task.CSIPluginConfig.ID)
			}
		}
	}
	return t
}

// claims spells out a request that gives each allocation a volume of its own.
func claims(request api.VolumeRequest, count int) []api.VolumeRequest {
	if !request.PerAlloc {
		return []api.VolumeRequest{request}
	}
	each := slices.Repeat([]api.VolumeRequest{request}, count)
	for i := range each {
		each[i].Source = fmt.Sprintf("%s[%d]", request.Source, i)
	}
	return each
}
