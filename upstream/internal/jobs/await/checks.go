package await

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/redact"
)

const (
	// checkPause is the time that a task gets to start listening, and that between two looks at its checks.
	checkPause     = 2 * time.Second
	maxCheckOutput = 300
	maxChecks      = 3
)

// Check is a health check that keeps an allocation from being healthy, or that may.
type Check struct {
	Allocation    *api.AllocationListStub
	Service, Name string
	InConsul      bool
	// Result is nil when Nomad has not shown it, as it never does for a check in Consul.
	Result *api.AllocCheckStatus
}

// declaredChecks returns the checks of a group that count towards its health.
func declaredChecks(group *api.TaskGroup) (checks []Check) {
	if group.Update != nil && group.Update.HealthCheck != nil && *group.Update.HealthCheck != "checks" {
		return nil
	}
	services := slices.Clone(group.Services)
	for _, task := range group.Tasks {
		services = append(services, task.Services...)
	}
	for _, service := range services {
		for _, check := range service.Checks {
			if cmp.Or(check.OnUpdate, service.OnUpdate) != api.OnUpdateIgnore {
				checks = append(checks, Check{Service: service.Name, Name: check.Name, InConsul: service.Provider != "nomad"})
			}
		}
	}
	return checks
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

// checksAgainst returns the checks that an allocation's results show to fail. Without any, it returns
// those that Nomad does not show, once nothing else explains why the allocation is not healthy.
func (s Snapshot) checksAgainst(a *api.AllocationListStub, group *api.TaskGroup, results api.AllocCheckStatuses) (checks []Check) {
	for _, id := range slices.Sorted(maps.Keys(results)) {
		if result := results[id]; result.Status == "failure" && result.Mode != "readiness" {
			checks = append(checks, Check{Allocation: a, Service: result.Service, Name: result.Check, Result: &result})
		}
	}
	if len(checks) > 0 || !isUnhealthy(a) && !s.hasRun(a, group, minHealthyTime(group)+checkPause) {
		return checks
	}
	for _, check := range declaredChecks(group) {
		if check.Allocation = a; check.InConsul || results == nil {
			checks = append(checks, check)
		}
	}
	return checks
}

// readChecks looks at one allocation of each group that has checks. What it has seen of a group
// stays while there is none to look at, since a revert stops the allocations and their checks.
func (o *observer) readChecks(ctx context.Context, runningFor time.Duration) {
	// Nomad gives no health to the allocations of a job that it does not deploy.
	if o.Deployment == nil && !o.AfterFailure {
		return
	}
	for _, group := range o.Job.TaskGroups {
		declared, a := declaredChecks(group), o.suspect(group, runningFor)
		if len(declared) == 0 || a == nil {
			continue
		}
		var results api.AllocCheckStatuses
		if slices.ContainsFunc(declared, func(c Check) bool { return !c.InConsul }) {
			// The node may be out of reach, and then the checks are only named.
			getOptional(ctx, o.job, client.Path("/v1/client/allocation", a.ID, "checks"), &results)
		}
		if len(results) > 0 || len(o.Checks[*group.Name]) == 0 || o.Checks[*group.Name][0].Result == nil {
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
	service := redactor.Quote(c.Service)
	name := fmt.Sprintf("group %q service %q check %q", c.Allocation.TaskGroup, service, redactor.Quote(c.Name))
	switch {
	case c.InConsul:
		return fmt.Sprintf("%s may be failing: see the service in Consul's UI, or Consul's /v1/health/checks/%s", name, service)
	case c.Result == nil:
		return fmt.Sprintf("%s may be failing: see `nomad alloc checks -namespace %s %s`", name, c.Allocation.Namespace, short(c.Allocation.ID))
	case c.Result.StatusCode != 0:
		return name + " is failing with HTTP status " + strconv.Itoa(c.Result.StatusCode)
	}
	return name + " is failing"
}

// oneLine is for text whose secrets are hidden already, as a cut one would not be recognised.
func oneLine(text string) string {
	if text = strings.Join(strings.Fields(text), " "); len(text) > maxCheckOutput {
		return strings.ToValidUTF8(text[:maxCheckOutput], "") + "…"
	}
	return text
}
