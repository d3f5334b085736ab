package job

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/plan"
	"github.com/puluminomad/pulumi-nomad/upstream/verbatim"
)

// patience keeps a preview from waiting for a cluster that the update will start.
const patience = 3 * time.Second

// versionOutputs change with a new version of a job, to values that only Nomad knows.
var versionOutputs = []string{
	"version", "modify_index", "submit_time", "stable", "status", "status_description", "task_groups", "constraints",
	"periodic_config", "update_strategy", "deployment_id", "deployment_status", "outage",
}

// definitionOutputs change only if the job's definition does, to values that a parsed job tells.
var definitionOutputs = []string{"name", "priority", "datacenters", "all_at_once"}

// differ turns a decision into the planned outputs of one job.
type differ struct {
	*schema.ResourceDiff
	jobs   *jobs
	inputs inputs
	// stored is empty for a new resource.
	stored state
}

func (j *jobs) diff(ctx context.Context, diff *schema.ResourceDiff, meta any) error {
	d, h := differ{diff, j, effectiveInputs(diff, client.From(meta)), loadState(crud.ID(diff), diff)}, host.From(ctx)
	if err := cmp.Or(d.inputs.check(d.GetRawConfig()), d.keepOutputs()); err != nil {
		return err
	}
	if !d.known(sourceAttributes...) || !d.known("namespace", "region") {
		if h.Previewing() {
			h.Info("Nomad's plan is not known yet, as the job depends on values that the update will produce.")
			warnOfOpenGate(ctx, d.inputs)
		}
		return d.expectAnything(ctx)
	}
	err := d.plan(client.WithRetryLimit(ctx, patience), client.From(meta))
	if !client.IsUnreachable(err) || h.Previewing() && len(d.inputs.FailPreviewOn) > 0 {
		return err
	}
	if h.Previewing() {
		h.Warn("The job was not checked and Nomad's plan is not known: " + err.Error())
	}
	// Whether the ID changes is not known, and a job that is left running is not lost.
	d.leaveRunningIfAsked()
	return d.expectAnything(ctx)
}

func (d differ) known(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !d.GetRawConfig().GetAttr(name).IsWhollyKnown() })
}

// keepOutputs stops the SDK from planning a value for each output that an older state lacks.
func (d differ) keepOutputs() error {
	for name, attribute := range storedAttributes() {
		if d.Id() != "" && !attribute.Optional {
			if err := d.Clear(name); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d differ) plan(ctx context.Context, c *client.Client) error {
	if d.Id() == "" {
		s, err := d.jobs.newSituation(ctx, c, d.inputs, nil, true)
		if err == nil {
			err = d.expectVersion(s.want)
		}
		if err != nil || !host.From(ctx).Previewing() {
			return err
		}
		if err := s.look(ctx); err != nil {
			return err
		}
		return d.preview(ctx, s)
	}
	edited := len(d.GetChangedKeysPrefix("")) > 0
	if needed, err := d.mayNeedWork(ctx, c); err != nil || !needed && !edited {
		return err
	}
	s, err := d.jobs.newSituation(ctx, c, d.inputs, &d.stored, edited)
	if err != nil {
		return err
	}
	s.wanted.TriggersUnknown = !d.known("triggers")
	if err := d.jobs.lookForDiff(ctx, s); err != nil {
		return err
	}
	if s.wanted.Address == s.prior.Address {
		host.From(ctx).KeepsIdentity()
	}
	switch s.decision.Action {
	case plan.Nothing:
		return nil
	case plan.Refuse:
		// A refresh diffs too, and must not fail. The update that this plans is what gets refused.
		if h := host.From(ctx); !h.Previewing() && !h.Updating() {
			return d.expectAnything(ctx)
		}
		return s.refusal()
	case plan.Replace:
		return d.replace(ctx, s)
	}
	if err := d.expect(s); err != nil || !host.From(ctx).Previewing() {
		return err
	}
	return d.preview(ctx, s)
}

// mayNeedWork tells whether a job with unchanged inputs may still need work. Diffs run one after another,
// so any other makes no request.
func (d differ) mayNeedWork(ctx context.Context, c *client.Client) (bool, error) {
	was := d.stored.record
	if d.stored.Drift != "" || d.inputs.RerunIfDead && d.stored.isDead() ||
		was.NamespaceGiven && d.inputs.Namespace == "" || was.RegionGiven && d.inputs.Region == "" {
		return true, nil
	}
	if !d.inputs.readsFiles() {
		return false, nil
	}
	prepared, err := d.inputs.source(ctx, c)
	return err == nil && prepared.FilesDigest() != was.Files, err
}

func (d differ) replace(ctx context.Context, s *situation) error {
	if s.decision.Fixed != "" {
		// The old job goes first, so the new one had better be valid.
		if err := s.askForPlan(ctx); err != nil && whyNoPlan(err) == "" {
			return err
		}
		d.jobs.deletedFirst.Store(nameOf(s.target), false)
		d.jobs.expectSuccessor(ctx, s)
	} else if s.target.ID != d.stored.id && s.target.Namespace == d.stored.Namespace {
		d.leaveRunningIfAsked()
	}
	// An update gets here if Nomad did not answer the diff. It then fails, and says so.
	if err := d.expectVersion(s.want); err != nil || host.From(ctx).Updating() {
		return err
	}
	// An input that changed takes the blame, or else an output, since a file can change a job's ID too.
	for _, name := range []string{"namespace", "region", "jobspec", "spec"} {
		if d.HasChange(name) {
			return d.ForceNew(name)
		}
	}
	return d.ForceNew("modify_index")
}

func (d differ) leaveRunningIfAsked() {
	if d.Id() != "" && !d.inputs.DeregisterOnIDChange {
		d.jobs.leftRunning.Store(d.stored.incarnation(), true)
	}
}

func (d differ) expect(s *situation) error {
	switch {
	case s.decision.Registers() && s.live.Job == nil:
		return errors.Join(d.expectVersion(s.want), d.unknown("create_index"))
	case s.decision.Action == plan.GiveUp:
		// Nomad may revert the job to any earlier form.
		return errors.Join(d.expectUpdate(), d.unknown(versionOutputs...), d.unknown(definitionOutputs...))
	case s.decision.Registers(), s.live.Job != nil && *s.live.Job.JobModifyIndex != d.stored.record.Index:
		return d.expectVersion(s.want)
	case !s.Detach && (d.stored.Detach || !d.stored.Stable):
		return errors.Join(d.expectUpdate(), d.unknown("stable", "status", "outage", "deployment_id", "deployment_status"))
	}
	return d.expectUpdate()
}

// expectVersion plans the outputs of a new version. Those that name the job stay known, so that
// resources which use them show no false change.
func (d differ) expectVersion(w *want) error {
	job, datacenters := w.typed, []string{"*"}
	if len(job.Datacenters) > 0 {
		datacenters = job.Datacenters
	}
	known := map[string]any{
		"name": verbatim.Escape(cmp.Or(value(job.Name), w.target.ID)), "namespace": w.target.Namespace, "type": w.jobType(),
		"datacenters": datacenters, "all_at_once": value(job.AllAtOnce), "stop": value(job.Stop),
	}
	failures := []error{d.expectUpdate(), d.unknown(versionOutputs...)}
	if w.target.Region != "" {
		known["region"] = w.target.Region
	} else {
		failures = append(failures, d.unknown("region"))
	}
	// A server may have a default priority of its own.
	if priority := value(job.Priority); priority != 0 {
		known["priority"] = priority
	} else if d.stored.Priority != api.JobDefaultPriority {
		failures = append(failures, d.unknown("priority"))
	}
	for name, v := range known {
		failures = append(failures, d.SetNew(name, v))
	}
	return errors.Join(failures...)
}

// expectUpdate plans the outputs that any update changes.
func (d differ) expectUpdate() error {
	names := []string{"applied"}
	if d.stored.Drift != "" {
		names = append(names, "drift")
	}
	if d.inputs.ReadAllocationIDs || d.stored.ReadAllocationIDs {
		names = append(names, "allocation_ids")
	}
	return d.unknown(names...)
}

// expectAnything plans a job that cannot be parsed yet. The engine diffs it again before it updates it.
func (d differ) expectAnything(ctx context.Context) error {
	if d.Id() == "" {
		return nil
	}
	names := slices.Concat(versionOutputs, definitionOutputs, []string{"type", "stop"})
	if host.From(ctx).Previewing() {
		// A policy must not take this job for one that is unchanged.
		names = append(names, "planned_job")
	}
	failures := []error{d.expectUpdate(), d.unknown(names...)}
	for name, given := range map[string]string{"namespace": d.inputs.Namespace, "region": d.inputs.Region} {
		if given != "" && d.known(name) && d.HasChange(name) {
			failures = append(failures, d.ForceNew(name))
		} else if given == "" && !d.known(sourceAttributes...) {
			failures = append(failures, d.unknown(name))
		}
	}
	return errors.Join(failures...)
}

func (d differ) unknown(names ...string) error {
	for _, name := range names {
		if err := d.SetNewComputed(name); err != nil {
			return err
		}
	}
	return nil
}
