package await

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/redact"
)

const (
	// timeToListen is what a task gets before its checks are looked at.
	timeToListen = 2 * time.Second
	// checkPause is the least time between two looks at the checks, and a failure must be seen at two.
	checkPause = time.Second
)

// Check is a health check that keeps an allocation from being healthy, or that may.
type Check struct {
	Allocation    *api.AllocationListStub
	Service, Name string
	InConsul      bool
	// Scripted says that a script's output is the check's, and not an agent's account of a request.
	Scripted bool
	// Result is nil when neither Nomad nor Consul has shown it.
	Result *api.AllocCheckStatus
	// Remark says why Consul has not shown the result, or no output with it.
	Remark string

	// grace is how long the check may be seen like this in a good rollout.
	grace          time.Duration
	ignoresWarning bool
}

// declaredChecks returns the checks of a group that count towards its health.
func declaredChecks(group *api.TaskGroup) (checks []Check) {
	if group.Update != nil && group.Update.HealthCheck != nil && *group.Update.HealthCheck != "checks" {
		return nil
	}
	for _, service := range servicesOf(group) {
		for _, check := range service.Checks {
			if onUpdate := cmp.Or(check.OnUpdate, service.OnUpdate); onUpdate != api.OnUpdateIgnore {
				checks = append(checks, Check{
					Service: service.Name, Name: check.Name, InConsul: service.Provider != "nomad",
					// Until its first run, a check looks like a failing one.
					grace: check.Interval + check.Timeout, ignoresWarning: onUpdate == api.OnUpdateIgnoreWarn,
				})
			}
		}
	}
	return checks
}

func servicesOf(group *api.TaskGroup) []*api.Service {
	services := slices.Clone(group.Services)
	for _, task := range group.Tasks {
		services = append(services, task.Services...)
	}
	return services
}

// suspect returns the allocation whose checks are worth a look: one that is not healthy though its
// tasks have run for a while. One that Nomad has given up on comes first.
func (s Snapshot) suspect(group *api.TaskGroup, runningFor time.Duration) (found *api.AllocationListStub) {
	for _, a := range s.Allocations {
		if a.TaskGroup != *group.Name || a.JobVersion != *s.Job.Version || isHealthy(a) || !s.hasRun(a, group, runningFor) {
			continue
		}
		if isUnhealthy(a) {
			return a
		}
		found = cmp.Or(found, a)
	}
	return found
}

// checkResults is what Nomad and Consul have shown of an allocation's checks.
type checkResults struct {
	// nomad is nil when the node has not answered.
	nomad  api.AllocCheckStatuses
	consul consulResults
}

// checksAgainst returns the checks that an allocation's results show to fail. Without any, it returns
// those that nobody has shown, once nothing else explains why the allocation is not healthy.
func (s Snapshot) checksAgainst(a *api.AllocationListStub, group *api.TaskGroup, results checkResults) (checks []Check) {
	for _, id := range slices.Sorted(maps.Keys(results.nomad)) {
		if result := results.nomad[id]; result.Status == "failure" && result.Mode != "readiness" {
			checks = append(checks, Check{Allocation: a, Service: result.Service, Name: result.Check, Result: &result, grace: checkPause})
		}
	}
	checks = append(checks, results.consul.failing(a, group)...)
	if len(checks) > 0 || !isUnhealthy(a) && !s.hasRun(a, group, minHealthyTime(group)+timeToListen) {
		return checks
	}
	for _, check := range declaredChecks(group) {
		check.Allocation = a
		if check.InConsul && len(results.consul.checks) == 0 {
			check.Remark = results.consul.remark
			checks = append(checks, check)
		} else if !check.InConsul && results.nomad == nil {
			checks = append(checks, check)
		}
	}
	return checks
}

// readChecks looks at one allocation of each group that has checks. What it has seen of a group
// stays while there is none to look at, since a revert stops the allocations and their checks.
func (o *observer) readChecks(ctx context.Context, inConsul *consulReader, runningFor time.Duration) {
	// Nomad gives no health to the allocations of a job that it does not deploy.
	if o.Deployment == nil && !o.AfterFailure {
		return
	}
	for _, group := range o.Job.TaskGroups {
		declared, a := declaredChecks(group), o.suspect(group, runningFor)
		if len(declared) == 0 || a == nil {
			continue
		}
		var results checkResults
		if slices.ContainsFunc(declared, func(c Check) bool { return !c.InConsul }) {
			// The node may be out of reach, and then the checks are only named.
			_ = getOptional(ctx, o.job, client.Path("/v1/client/allocation", a.ID, "checks"), &results.nomad)
		}
		if slices.ContainsFunc(declared, func(c Check) bool { return c.InConsul }) {
			results.consul = inConsul.read(ctx, a, group)
		}
		seen := o.Checks[*group.Name]
		if len(results.nomad)+len(results.consul.checks) > 0 || len(seen) == 0 || seen[0].Result == nil {
			o.Checks[*group.Name] = o.checksAgainst(a, group, results)
		}
	}
}

// openChecks returns the checks last seen against a group, unless their allocation is healthy by now.
func (s Snapshot) openChecks(group string) []Check {
	return slices.DeleteFunc(slices.Clone(s.Checks[group]), func(c Check) bool {
		return slices.ContainsFunc(s.Allocations, func(a *api.AllocationListStub) bool { return a.ID == c.Allocation.ID && isHealthy(a) })
	})
}

// summary holds nothing that the check has printed.
func (c Check) summary(redactor *redact.Redactor) string {
	text := fmt.Sprintf("group %q service %q check %q", c.Allocation.TaskGroup, redactor.Quote(c.Service), redactor.Quote(c.Name))
	switch {
	case c.Result == nil:
		text += " may be failing: see " + c.whereToLook(redactor)
	case c.Result.StatusCode != 0:
		text += " is failing with HTTP status " + strconv.Itoa(c.Result.StatusCode)
	case c.InConsul && c.Result.Output == "":
		text += " has not passed"
	default:
		text += " is failing"
	}
	if c.Remark != "" {
		text += " (" + c.Remark + ")"
	}
	return text
}

func (c Check) whereToLook(redactor *redact.Redactor) string {
	if c.InConsul {
		return "the service in Consul's UI, or Consul's /v1/health/checks/" + redactor.Quote(c.Service)
	}
	return fmt.Sprintf("`nomad alloc checks -namespace %s %s`", c.Allocation.Namespace, short(c.Allocation.ID))
}
