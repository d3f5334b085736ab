package await

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/nomadjob"
)

// Wait follows one version of a job.
type Wait struct {
	Job     nomadjob.Job
	Version *document.Stored
	Goal    Goal
	// Promote promotes canaries once they are healthy.
	Promote bool
	// FailFast gives up on the version once one of its allocations has failed for good.
	FailFast bool
	// ShowOutput shows what tasks have printed even if it may hold a secret that cannot be hidden.
	ShowOutput bool
}

// Outcome is the last that a wait saw, however it ended.
type Outcome struct {
	State  State
	Latest *document.Stored
	// Deployment is the version's own, if it has one.
	Deployment *api.Deployment
}

// Run reports progress until the version is ready. Its error tells the whole story, also when ctx
// ends first, but for what tasks and checks have printed: that is only shown.
func (w Wait) Run(ctx context.Context) (Outcome, error) {
	if IsTemplate(w.Version.Job) {
		return Outcome{State: Ready, Latest: w.Version}, nil
	}
	h, o := host.From(ctx), newObserver(w.Job, w.Version)
	printed := &output{job: w.Job, version: w.Version.Job, redactor: h.Redactor(), showAll: w.ShowOutput}
	inConsul := &consulReader{settings: w.Job.Client.Settings().Consul}
	v, err := w.follow(ctx, o, inConsul, &reporter{host: h, output: printed, link: w.link, told: map[string]bool{}})
	outcome := Outcome{State: v.State, Latest: o.latest, Deployment: o.Deployment}
	if v.State == Ready {
		return outcome, nil
	}
	headline := v.Reason
	if err != nil {
		headline = fmt.Sprintf("version %d is registered but not ready: %s", *w.Version.Version, err)
	}
	// After Ctrl-C nobody waits for logs.
	if !errors.Is(ctx.Err(), context.Canceled) && o.Allocations != nil {
		o.readChecks(ctx, inConsul, 0)
		v.Checks = Judge(o.Snapshot, w.Goal).Checks
		if account := printed.account(ctx, v.pending(h.Redactor())); account != "" {
			h.Explain(account)
		}
	}
	return outcome, errors.New(failure(headline, o.Snapshot, v, h.Redactor(), w.link))
}

// follow returns the last verdict, with an error unless that is Ready or Failed.
func (w Wait) follow(ctx context.Context, o *observer, inConsul *consulReader, reporter *reporter) (v Verdict, err error) {
	var checked time.Time
	var evaluatedAt int
	var patience patience
	for err == nil && v.State != Ready && v.State != Failed {
		if err = o.advance(ctx); err != nil {
			break
		}
		if time.Since(checked) >= checkPause {
			o.readChecks(ctx, inConsul, timeToListen)
			checked = time.Now()
		}
		switch v = Judge(o.Snapshot, w.Goal); {
		case v.State == Waiting && w.FailFast && o.failedForGood() != nil:
			v, err = w.failFast(ctx, o, o.failedForGood())
		case v.State == Promotable && w.Promote:
			v.State, err = Waiting, w.promote(ctx, o)
		case v.State == Waiting && v.Stalled != 0 && v.Stalled != evaluatedAt:
			// Each evaluation replaces max_parallel allocations more.
			evaluatedAt, err = v.Stalled, w.Job.Put(ctx, w.Job.Path("evaluate"), api.JobEvaluateRequest{JobID: w.Job.ID}, nil)
		case v.State != Ready && v.State != Failed && untimed(ctx):
			err = patience.check(o.Snapshot, time.Now())
		}
		reporter.report(ctx, o.Snapshot, v)
	}
	return v, err
}

// link returns an allocation's page in Nomad's UI, or "" when the address is a socket.
func (w Wait) link(a *api.AllocationListStub) string {
	address := w.Job.Client.Address()
	if !strings.HasPrefix(address, "http") {
		return ""
	}
	link := address + client.Path("/ui/allocations", a.ID)
	if region := regionOf(w.Job); region != "" {
		link += "?region=" + url.QueryEscape(region)
	}
	return link
}

func regionOf(job nomadjob.Job) string { return cmp.Or(job.Region, job.Client.Settings().Region) }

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
