package await

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/consul"
)

const (
	// These keep a Consul that is down from slowing the wait.
	consulTimeout = 2 * time.Second
	consulRest    = 10 * time.Second
)

// consulResults is what Consul has shown of an allocation's checks, or else a remark that says why not.
type consulResults struct {
	checks []consul.Check
	remark string
}

type consulReader struct {
	settings consul.Settings
	// failure stands for Consul's answer until retryAt.
	failure consulResults
	retryAt time.Time
}

func (r *consulReader) read(ctx context.Context, a *api.AllocationListStub, group *api.TaskGroup) consulResults {
	if r.settings.Address == "" {
		return consulResults{remark: "to have it read here, set consul.address or CONSUL_HTTP_ADDR"}
	}
	if time.Now().Before(r.retryAt) {
		return r.failure
	}
	query := consul.Query{AllocationID: a.ID}
	if group.Consul != nil {
		query.Namespace = group.Consul.Namespace
	}
	for _, check := range declaredChecks(group) {
		if check.InConsul {
			query.Services = append(query.Services, check.Service)
		}
	}
	// A sidecar's checks count too, and belong to a service of its own.
	for _, service := range servicesOf(group) {
		if service.Connect != nil && service.Connect.SidecarService != nil {
			query.Services = append(query.Services, service.Name+"-sidecar-proxy")
		}
	}
	ctx, cancel := briefly(ctx, consulTimeout)
	defer cancel()
	checks, err := r.settings.Checks(ctx, query)
	if err != nil {
		r.failure = consulResults{remark: "Consul was asked, but " + err.Error()}
		r.retryAt = time.Now().Add(consulRest)
		return r.failure
	}
	if len(checks) == 0 {
		return consulResults{remark: "Consul shows no check of this allocation; the token needs service:read and node:read"}
	}
	return consulResults{checks: checks}
}

// httpStatus matches how Consul begins the output of an HTTP check that got an answer.
var httpStatus = regexp.MustCompile(`^HTTP \w+ \S+: (\d{3})\b`)

// failing returns the checks that keep an allocation from being healthy.
func (r consulResults) failing(a *api.AllocationListStub, group *api.TaskGroup) (failing []Check) {
	declared := declaredChecks(group)
	var firstRun time.Duration
	for _, check := range declared {
		firstRun = max(firstRun, check.grace)
	}
	for _, result := range r.checks {
		if result.Status == consul.Passing || !countsAgainst(result, group, declared) {
			continue
		}
		check := Check{
			Allocation: a, Service: result.ServiceName, Name: result.Name, InConsul: true, grace: checkPause,
			Scripted: !slices.Contains([]string{"http", "tcp", "grpc"}, result.Type), Result: &api.AllocCheckStatus{Output: result.Output},
		}
		if match := httpStatus.FindStringSubmatch(result.Output); match != nil && !check.Scripted {
			check.Result.StatusCode, _ = strconv.Atoi(match[1])
		}
		if result.Output == "" {
			check.Remark, check.grace = "it has not run yet, or only the Consul agent of its node has its output", firstRun
		}
		failing = append(failing, check)
	}
	return failing
}

// countsAgainst applies on_update to a check that does not pass. One that the job does not seem to have counts.
func countsAgainst(result consul.Check, group *api.TaskGroup, counted []Check) bool {
	// The node fills in the variables of a service's name.
	isOf := func(service string) bool { return service == result.ServiceName || strings.Contains(service, "${") }
	if i := slices.IndexFunc(counted, func(c Check) bool { return c.Name == result.Name && isOf(c.Service) }); i >= 0 {
		return result.Status != "warning" || !counted[i].ignoresWarning
	}
	return !slices.ContainsFunc(servicesOf(group), func(service *api.Service) bool {
		return isOf(service.Name) && slices.ContainsFunc(service.Checks, func(c api.ServiceCheck) bool { return c.Name == result.Name })
	})
}
