// Package dispatch is the JobDispatch resource.
package dispatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/codec"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/await"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/nomadjob"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/ownership"
)

// The values of a dispatch's status.
const (
	runDispatched = "dispatched"
	runAwaited    = "awaited"
	runScheduled  = "scheduled"
	runStarted    = "started"
	runComplete   = "complete"
	runFailed     = "failed"
)

// patience keeps a preview and a delete from waiting for a cluster that they can do without.
const patience = 3 * time.Second

func dispatchResults() attr.Schema {
	return attr.Schema{
		"dispatched_job_id": attr.String("The ID of the job that Nomad launched.", attr.Computed),
		"status": attr.String("The last that an update saw of the run: `dispatched`, `started`, `complete` or `failed`. "+
			"It is `scheduled` where the dispatch has only made a periodic job, and `awaited` where a wait that the "+
			"provider's `detach` asked for has not seen it end.", attr.Computed),
	}
}

type dispatch struct {
	JobID     string            `tf:"job_id"`
	Namespace string            `tf:"namespace"`
	Region    string            `tf:"region"`
	Meta      map[string]string `tf:"meta"`
	Payload   string            `tf:"payload"`
	Triggers  map[string]string `tf:"triggers"`
	IDPrefix  string            `tf:"id_prefix_template"`
	Detach    bool              `tf:"detach"`
	WaitFor   string            `tf:"wait_for"`

	ShowTaskOutput bool `tf:"show_task_output"`
	// waitsByDefault says that the program leaves detach unset, and the provider's setting is false.
	waitsByDefault bool

	Child  string `tf:"dispatched_job_id"`
	Status string `tf:"status"`
}

// Service returns the dispatch resource.
func Service() crud.Service {
	return crud.Service{Resources: map[string]crud.Definition{"nomad_job_dispatch": {
		Resource: resource(),
		Traits:   host.Traits{Names: crud.NamedBy("jobId"), Sources: []string{"idPrefixTemplate"}, Derived: []string{"dispatchedJobId"}},
	}}}
}

func resource() *schema.Resource {
	launcher := new(launcher)
	return &schema.Resource{
		Description: "One run of a parameterized or periodic job. It runs once, and once more for each change of what " +
			"it is given. It records an event, so deleting it stops nothing and Nomad collecting the run is no change.",
		Schema: attr.Join(dispatchResults(), attr.Schema{
			"job_id":    attr.String("The ID of the parameterized or periodic job.", attr.Required, attr.Replaces),
			"namespace": attr.String("The job's namespace. Defaults to `default`.", attr.Default(api.DefaultNamespace), attr.Replaces),
			"region":    attr.String("The job's region. Defaults to the provider's.", attr.Replaces),
			"meta":      attr.StringMap("Values for the meta keys that a parameterized job takes.", attr.Replaces),
			"payload":   attr.String("The payload for a parameterized job, of at most 16 KiB.", attr.Replaces),
			"triggers":  attr.StringMap("Any values. When they change, the job runs again.", attr.Replaces),
			"id_prefix_template": attr.String("Text for the ID of a dispatched job, which becomes " +
				"`<job>/dispatch-<text>-<time>-<random>`. A change applies to the next run, and starts none."),
			"detach": attr.Bool("Whether to return as soon as the run is launched. When false, the update waits for it, "+
				"and fails if it does. Defaults to the provider's setting at the time of the launch, or else true.", attr.Default(true)),
			"show_task_output": attr.Bool("Whether a wait shows what a task has printed even if that may hold a secret that " +
				"cannot be hidden, as from Vault. The provider's `hideTaskOutput` wins."),
			"wait_for": attr.String("What a wait ends at: the run's successful `completion` (the default), or its `start`.",
				attr.OneOf(await.Completion, await.Start)),
		}),
		Timeouts:      &schema.ResourceTimeout{Create: new(await.DefaultTimeout), Update: new(await.DefaultTimeout)},
		CustomizeDiff: launcher.plan,
		CreateContext: launcher.run,
		UpdateContext: launcher.run,
		ReadContext:   schema.NoopContext,
		DeleteContext: remove,
	}
}

// load returns the resource as the program and the provider's settings have it.
func load(d codec.Source, meta any) dispatch {
	r := codec.Decode[dispatch](d)
	r.waitsByDefault = d.GetRawConfig().GetAttr("detach").IsNull() && client.From(meta).Settings().JobDefaults.Wait
	return r
}

// detached reports whether nobody waits for the run. The provider's setting leaves alone the runs that were
// launched without it, which Nomad may have collected long ago.
func (r dispatch) detached() bool {
	if r.waitsByDefault {
		return r.Status == runDispatched
	}
	return r.Detach
}

// reached reports whether the run is as far as the update has to see it.
func (r dispatch) reached() bool {
	return r.Child != "" && (r.detached() || r.Status == runComplete || r.Status == runScheduled || r.Status == runStarted && r.WaitFor == await.Start)
}

func (r dispatch) parent(meta any) nomadjob.Job {
	return nomadjob.Job{Client: client.From(meta), ID: r.JobID, Namespace: r.Namespace, Region: r.Region}
}

// plan keeps a run that was not seen to succeed pending, which a refresh would otherwise end.
func (l *launcher) plan(ctx context.Context, d *schema.ResourceDiff, meta any) error {
	switch r := load(d, meta); {
	case d.Id() == "":
		return l.preview(client.WithRetryLimit(ctx, patience), d, r, r.parent(meta))
	case r.Child == "", onceFor(ctx, r.parent(meta), r, d.Id()).renameIsOpen(client.WithRetryLimit(ctx, patience), r):
		return errors.Join(d.SetNewComputed("status"), d.SetNewComputed("dispatched_job_id"))
	case r.reached():
		return nil
	}
	return d.SetNewComputed("status")
}

// preview says whether a new resource runs the job.
func (l *launcher) preview(ctx context.Context, d *schema.ResourceDiff, r dispatch, parent nomadjob.Job) error {
	const unknown = "The job runs, unless this resource has run it under another name or in an update that was cut off. That is not known yet, as "
	h := host.From(ctx)
	if !h.Previewing() {
		return nil
	}
	for _, name := range []string{"job_id", "namespace", "region", "meta", "payload", "triggers"} {
		if !d.GetRawConfig().GetAttr(name).IsWhollyKnown() {
			h.Info(unknown + "it depends on values that the update will produce.")
			return nil
		}
	}
	earlier, err := onceFor(ctx, parent, r, "").earlierRun(ctx, r, &l.taken)
	if client.IsUnreachable(err) {
		h.Info(unknown + "Nomad does not answer.")
		return nil
	}
	if earlier == nil && err == nil {
		h.Info(fmt.Sprintf("Job %q runs.", r.JobID))
	}
	return err
}

// run is both create and update: an update takes up what a create left unfinished.
func (l *launcher) run(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	r, prior := load(d, meta), codec.Prior[dispatch](d)
	r.Child, r.Status = prior.Child, prior.Status
	o := onceFor(ctx, r.parent(meta), r, d.Id())
	var err error
	if d.Id() == "" {
		err = o.takeOver(ctx, &r, &l.taken)
	} else if err = o.reviewRename(ctx, &r); err != nil {
		d.Partial(true)
		return crud.Failure("run", "job", r.JobID, err)
	}
	if err == nil && r.Child == "" {
		err = l.launch(ctx, &r, o)
	}
	if err == nil && !r.reached() {
		err = r.wait(ctx, o.parent.Sibling(r.Child))
	}
	d.SetId(cmp.Or(d.Id(), o.id.String()))
	o.settle(ctx, r)
	return crud.Failure("run", "job", r.JobID, cmp.Or(err, codec.Encode(d, dispatchResults(), r)))
}

func remove(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	r := codec.Decode[dispatch](d)
	// The note is the resource's object: a new name that was not created needs it.
	note := ownership.Object{Object: host.Object{ID: r.JobID}, Client: client.From(meta), Kind: "note of the run of"}
	return crud.Failure("forget the run of", "job", r.JobID, note.Release(ctx, host.From(ctx).Lineage, 0, func(ownership.Seen) error {
		return onceFor(ctx, r.parent(meta), r, d.Id()).forget(ctx)
	}))
}

const neverRepeated = "A run is never repeated unasked: change triggers to run the job again"

func (r *dispatch) wait(ctx context.Context, child nomadjob.Job) error {
	version, err := child.Fetch(ctx)
	if client.IsNotFound(err) {
		return fmt.Errorf("%q was not seen to succeed, and Nomad no longer has it. %s", child.ID, neverRepeated)
	}
	if err != nil {
		return err
	}
	if version.IsPeriodic() {
		r.Status = runScheduled
		host.From(ctx).Warn(fmt.Sprintf("Nothing has run: job %q is periodic too, so the dispatch has made the job %q, which runs on "+
			"that schedule. To run it now, add a JobDispatch whose jobId is this one's dispatchedJobId.", r.JobID, child.ID))
		return nil
	}
	goal := await.Goal{StopAtStart: r.WaitFor == await.Start}
	r.teachRedactor(ctx, version)
	outcome, err := await.Wait{Job: child, Version: version, Goal: goal, ShowOutput: r.ShowTaskOutput}.Run(ctx)
	switch {
	case outcome.State == await.Failed:
		r.Status = runFailed
		return fmt.Errorf("%s: %w\n  %s", child.ID, err, neverRepeated)
	case err != nil:
		return fmt.Errorf("%s: %w", child.ID, err)
	case goal.StopAtStart:
		r.Status = runStarted
	default:
		r.Status = runComplete
	}
	return nil
}

// teachRedactor also suspects what the job keeps in env and templates: whether its source was a secret
// is known only to the resource that registered it.
func (r dispatch) teachRedactor(ctx context.Context, job *document.Stored) {
	redactor := host.From(ctx).Redactor()
	redactor.AddSuspects(r.Payload)
	redactor.AddSuspects(slices.Collect(maps.Values(r.Meta))...)
	for _, group := range job.TaskGroups {
		for _, task := range group.Tasks {
			redactor.AddSuspects(slices.Collect(maps.Values(task.Env))...)
			for _, template := range task.Templates {
				if template.EmbeddedTmpl != nil {
					redactor.AddSuspects(*template.EmbeddedTmpl)
				}
			}
		}
	}
}
