package await

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/explain"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/nomadjob"
	"github.com/puluminomad/pulumi-nomad/upstream/redact"
)

const (
	tailBytes   = 2000
	tailTimeout = 5 * time.Second
)

// DefaultTimeout is how long a resource waits unless customTimeouts says otherwise. It is pulumi-nomad's.
const DefaultTimeout = 5 * time.Minute

// Wait follows one version of a job.
type Wait struct {
	Job     nomadjob.Job
	Version *document.Stored
	Goal    Goal
	// Promote promotes canaries once they are healthy.
	Promote bool
}

// Outcome is the last that a wait saw, however it ended.
type Outcome struct {
	State  State
	Latest *document.Stored
	// Deployment is the version's own, if it has one.
	Deployment *api.Deployment
}

// Run reports progress until the version is ready. Its error tells the whole story, also when ctx
// ends first.
func (w Wait) Run(ctx context.Context) (Outcome, error) {
	if IsTemplate(w.Version.Job) {
		return Outcome{State: Ready, Latest: w.Version}, nil
	}
	o := newObserver(w.Job, w.Version)
	reporter := reporter{host: host.From(ctx), redactor: host.From(ctx).Redactor(), told: map[string]bool{}}
	var v Verdict
	var err error
	for err == nil && v.State != Ready && v.State != Failed {
		if err = o.advance(ctx); err != nil {
			break
		}
		if v = Judge(o.Snapshot, w.Goal); v.State == Promotable && w.Promote {
			v.State, err = Waiting, w.promote(ctx, o)
		}
		reporter.report(o.Snapshot, v)
	}
	outcome := Outcome{State: v.State, Latest: o.latest, Deployment: o.Deployment}
	if v.State == Ready {
		return outcome, nil
	}
	headline := v.Reason
	if err != nil {
		headline = fmt.Sprintf("version %d is registered but not ready: %s", *w.Version.Version, err)
	}
	// After Ctrl-C nobody waits for logs, but a timeout is where they matter most.
	stderr := func(Crash) string { return "" }
	if !errors.Is(ctx.Err(), context.Canceled) {
		stderr = func(crash Crash) string { return w.stderr(ctx, crash) }
	}
	return outcome, errors.New(failure(headline, o.Snapshot, v, host.From(ctx).Redactor(), stderr))
}

func (w Wait) promote(ctx context.Context, o *observer) error {
	id := o.Deployment.ID
	err := w.Job.Put(ctx, client.Path("/v1/deployment/promote", id), api.DeploymentPromoteRequest{DeploymentID: id, All: true}, nil)
	if err == nil {
		return nil
	}
	// Somebody may have been faster, or a canary may just have failed. The next look tells.
	if o.readDeployment(ctx, false) == nil && Judge(o.Snapshot, w.Goal).State != Promotable {
		return nil
	}
	return fmt.Errorf("cannot promote the canaries: %w", err)
}

// stderr does without the log when it cannot be read, as when the token lacks read-logs.
func (w Wait) stderr(ctx context.Context, crash Crash) string {
	ctx, cancel := context.WithTimeout(client.WithRetryLimit(context.WithoutCancel(ctx), 0), tailTimeout)
	defer cancel()
	var tail []byte
	_ = w.Job.Get(ctx, client.Path("/v1/client/fs/logs", crash.Allocation.ID), &tail,
		client.Param("task", crash.Task), client.Param("type", "stderr"), client.Param("plain", "true"),
		client.Param("origin", "end"), client.Param("offset", strconv.Itoa(tailBytes)))
	if cut := slices.Index(tail, '\n'); len(tail) >= tailBytes && cut < len(tail)-1 {
		tail = tail[cut+1:]
	}
	return string(tail)
}

// reporter shows each change of progress, and each problem once.
type reporter struct {
	host     host.Reporter
	redactor *redact.Redactor
	line     string
	told     map[string]bool
}

func (r *reporter) report(s Snapshot, v Verdict) {
	if !s.scheduled() && v.State == Waiting {
		r.show(cmp.Or(r.line, "waiting for the scheduler"))
		return
	}
	r.show(status(s, v, r.redactor))
	if v.State == Failed {
		return
	}
	for _, p := range v.problems(r.redactor) {
		if !r.told[p.about] {
			r.told[p.about] = true
			r.host.Warn(p.text)
		}
	}
}

func (r *reporter) show(line string) {
	if line != r.line {
		r.line = line
		r.host.Status(line)
	}
}

// Prospect is what it takes to bring a version that was not ready to its goal.
type Prospect int

// The prospects of a version.
const (
	// Underway needs only more waiting.
	Underway Prospect = iota
	// Idle needs the scheduler to look at it again.
	Idle
	// Stuck needs a new version, since Nomad does not retry one that has failed.
	Stuck
)

// Assess looks at a version once.
func Assess(ctx context.Context, job nomadjob.Job, version *document.Stored, goal Goal) (Prospect, error) {
	o := newObserver(job, version)
	if err := o.readAll(ctx); err != nil {
		return 0, err
	}
	// A batch job that still restarts its tasks must not be started a second time.
	switch v := Judge(o.Snapshot, goal); {
	case v.State == Failed, len(v.Crashes) > 0 && !IsBatch(*version.Type):
		return Stuck, nil
	case v.State == Waiting && !deploying(o.Deployment):
		return Idle, nil
	}
	return Underway, nil
}

// Stopped waits until the allocations of a stopped job have ended. Nomad calls the job dead while
// they still run.
func Stopped(ctx context.Context, job nomadjob.Job, stopEvaluation string) error {
	o := &observer{job: job, indexes: map[string]uint64{}}
	reporter := reporter{host: host.From(ctx)}
	// An evaluation from before the stop can still place allocations.
	for index, pending := uint64(0), stopEvaluation != ""; pending; {
		var evaluation api.Evaluation
		var err error
		index, err = job.Client.Watch(ctx, client.Path("/v1/evaluation", stopEvaluation), index, &evaluation, job.Scope()...)
		if err != nil && !client.IsNotFound(err) {
			return fmt.Errorf("the job is stopped, but the scheduler has not acted on that yet: %w", err)
		}
		pending = evaluation.Status == api.EvalStatusPending
	}
	for {
		if err := o.readAllocations(ctx, true); err != nil {
			return fmt.Errorf("the job is stopped, but its allocations have not ended: %w", err)
		}
		running := len(slices.DeleteFunc(o.Allocations, Ended))
		if running == 0 {
			return nil
		}
		reporter.show(fmt.Sprintf("waiting for %s of %s to stop", explain.Count(running, "allocation"), job.ID))
	}
}
