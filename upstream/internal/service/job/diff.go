package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/handle"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/jobspec"
)

// versionOutputs change with a new version of a job, to values that only Nomad knows.
var versionOutputs = []string{
	"version", "modify_index", "submit_time", "stable", "status", "status_description", "task_groups", "constraints",
	"periodic_config", "update_strategy", "deployment_id", "deployment_status",
}

// differ plans one job. Diffs run one after another, so an unchanged job makes no request.
type differ struct {
	*schema.ResourceDiff
	client *client.Client
	inputs inputs
	prior  state
}

func customizeDiff(ctx context.Context, diff *schema.ResourceDiff, meta any) error {
	if err := checkOneSource(diff.GetRawConfig()); err != nil {
		return err
	}
	d := differ{diff, client.From(meta), loadInputs(diff), loadState(diff.Id(), diff)}
	if d.Id() != "" {
		keepSparing(d.prior.record.Left)
		if err := d.keepOutputs(); err != nil {
			return err
		}
	}
	if !d.known(sourceAttributes...) || !d.known("namespace", "region") {
		if host.From(ctx).Previewing() {
			host.From(ctx).Info("Nomad's plan is not known yet, as the job depends on values that the update will produce.")
		}
		return d.planBlind()
	}
	err := d.plan(client.WithRetryLimit(ctx, patience()))
	if !client.IsUnreachable(err) {
		return err
	}
	lastOutage.Store(time.Now().UnixNano())
	plannedBlind.Store(d.prior.job(d.client), true)
	if host.From(ctx).Previewing() {
		host.From(ctx).Warn("The job was not checked and Nomad's plan is not known: " + err.Error())
	}
	return d.planBlind()
}

var (
	// lastOutage is when a plan last found the cluster down, in nanoseconds since 1970.
	lastOutage atomic.Int64
	// plannedBlind holds the jobs whose diff could not ask Nomad. The engine has settled on an
	// update for them, and cannot turn that into a replacement any more.
	plannedBlind sync.Map
)

// patience keeps a preview from waiting, job after job, for a cluster that the update will start.
func patience() time.Duration {
	if time.Since(time.Unix(0, lastOutage.Load())) < time.Minute {
		return 0
	}
	return 3 * time.Second
}

func (d differ) known(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !d.GetRawConfig().GetAttr(name).IsWhollyKnown() })
}

// keepOutputs stops the SDK from planning a value for each output that an older state lacks.
func (d differ) keepOutputs() error {
	for name, attribute := range storedAttributes {
		if !attribute.Optional {
			if err := d.Clear(name); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d differ) plan(ctx context.Context) error {
	due, doubt, err := d.due(ctx)
	if err != nil || !due && !doubt {
		return err
	}
	want, err := render(ctx, d.client, d.inputs)
	if err != nil {
		return err
	}
	if d.Id() == "" {
		return errors.Join(d.expect(want), previewCreate(ctx, want))
	}
	same, err := want.follow(ctx, d.prior)
	if err != nil {
		return err
	}
	if !same {
		if want.job.ID != d.prior.id && want.job.Namespace == d.prior.Namespace && !d.inputs.DeregisterOnIDChange {
			spare(d.prior, want.job)
		}
		return d.replace(want)
	}
	host.From(ctx).KeepsIdentity()
	live, err := want.job.Find(ctx)
	if err != nil {
		return err
	}
	return d.planUpdate(ctx, want, live, due)
}

// due reports whether the job needs an update, and if not, whether only Nomad can tell for sure.
func (d differ) due(ctx context.Context) (due, doubt bool, err error) {
	was := d.prior.record
	if d.Id() == "" || len(d.GetChangedKeysPrefix("")) > 0 || d.prior.Drift != "" || d.inputs.RerunIfDead && d.prior.isDead() {
		return true, false, nil
	}
	if source := d.inputs.source(ctx); source.AllowFS {
		prepared, err := jobspec.Prepare(source)
		if err != nil {
			return false, false, err
		}
		if prepared.FilesDigest() != was.Files {
			// pulumi-nomad kept no note of the files.
			return was.Source != "", true, nil
		}
	}
	return false, was.NamespaceGiven && d.inputs.Namespace == "" || was.RegionGiven && d.inputs.Region == "", nil
}

func (d differ) planUpdate(ctx context.Context, want *desired, live *handle.Stored, due bool) error {
	if fixed := want.cannotBecome(live); fixed != "" {
		if !d.prior.DeregisterOnDestroy {
			return fmt.Errorf("Nomad cannot change %s in job %q, so the job must be stopped first, "+ //nolint:staticcheck // A name.
				"which deregisterOnDestroy forbids; turn that on in an update of its own, or give the job another ID", fixed, d.Id())
		}
		// The old job goes first, so the new one had better be valid.
		s := newStep(want, live)
		if _, err := s.plan(ctx, s.body()); err != nil && !awaitsOthers(err) && !client.IsForbidden(err) {
			return err
		}
		return d.replace(want)
	}
	s, err := decideUpdate(ctx, want, d.prior, live)
	if err != nil {
		return err
	}
	if !due {
		if !s.register || live == nil || d.prior.record.Source != "" {
			return nil
		}
		if different, err := s.differences(ctx); err != nil || len(different) == 0 {
			return err
		}
	}
	if live != nil && !d.known("triggers") {
		s.runAgain("its triggers may change")
	}
	if err := d.expectStep(s); err != nil {
		return err
	}
	return previewUpdate(ctx, s, d.HasChanges(sourceAttributes...))
}

// replace blames an input that changed, or else an output, since a file can change a job's ID too.
func (d differ) replace(want *desired) error {
	if err := d.expect(want); err != nil {
		return err
	}
	if _, settled := plannedBlind.Load(d.prior.job(d.client)); settled {
		return nil
	}
	for _, name := range []string{"namespace", "region", "jobspec", "spec"} {
		if d.HasChange(name) {
			return d.ForceNew(name)
		}
	}
	return d.ForceNew("modify_index")
}

func (d differ) expectStep(s step) error {
	switch {
	case s.register && s.live == nil:
		return errors.Join(d.expect(s.desired), d.unknown("create_index"))
	case s.register:
		return d.expect(s.desired)
	case !s.Detach && (d.prior.Detach || !d.prior.Stable):
		return errors.Join(d.expectUpdate(), d.unknown("stable", "status", "deployment_id", "deployment_status"))
	}
	return d.expectUpdate()
}

// expect plans the outputs of a new version. Those that name the job stay known, so that resources
// which use them show no false change.
func (d differ) expect(want *desired) error {
	job := want.typed
	datacenters := job.Datacenters
	if len(datacenters) == 0 {
		datacenters = []string{"*"}
	}
	known := map[string]any{
		"name": cmp.Or(value(job.Name), want.job.ID), "namespace": want.job.Namespace, "type": want.jobType(),
		"datacenters": datacenters, "all_at_once": value(job.AllAtOnce), "stop": value(job.Stop),
	}
	failures := []error{d.expectUpdate(), d.unknown(versionOutputs...)}
	if known["region"] = want.job.Region; want.job.Region == "" {
		delete(known, "region")
		failures = append(failures, d.unknown("region"))
	}
	// A server may have a default priority of its own.
	if priority := value(job.Priority); priority != 0 {
		known["priority"] = priority
	} else if d.prior.Priority != api.JobDefaultPriority {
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
	if d.prior.Drift != "" {
		names = append(names, "drift")
	}
	if d.inputs.ReadAllocationIDs || d.prior.ReadAllocationIDs {
		names = append(names, "allocation_ids")
	}
	return d.unknown(names...)
}

// planBlind plans a job that cannot be parsed yet. The engine diffs it again before it updates it.
func (d differ) planBlind() error {
	if d.Id() == "" {
		return nil
	}
	names := slices.Concat(versionOutputs, []string{"name", "type", "priority", "datacenters", "all_at_once", "stop"})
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
