package document

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/nomad/api"
)

const defaultKillTimeout = 5 * time.Second

// WithDefaults returns a parsed job with the defaults that every Nomad server gives it. Fields that this
// build does not know stay as they are. A job that Nomad would refuse may come back unchanged.
func WithDefaults(job Object) (filled Object) {
	// Canonicalize does not expect a null in a list, which hand-written JSON can have.
	defer func() {
		if recover() != nil {
			filled = job.Clone()
		}
	}()
	typed, err := job.Typed()
	if err != nil {
		return job.Clone()
	}
	typed.Canonicalize()
	fillLikeTheServer(typed)
	raw, _ := json.Marshal(typed) // It was decoded from JSON.
	filled, _ = Decode(raw)
	keepUnknownFields(map[string]any(filled), map[string]any(job.Clone()))
	return filled
}

func keepUnknownFields(filled, job any) {
	fields, _ := filled.(map[string]any)
	given, _ := job.(map[string]any)
	for key, value := range given {
		if own, known := fields[key]; known {
			keepUnknownFields(own, value)
		} else if fields != nil {
			fields[key] = value
		}
	}
	items, _ := filled.([]any)
	givenItems, _ := job.([]any)
	for i := range min(len(items), len(givenItems)) {
		keepUnknownFields(items[i], givenItems[i])
	}
}

// fillLikeTheServer adds what servers do beyond nomad/api's Canonicalize.
func fillLikeTheServer(job *api.Job) {
	if len(job.Datacenters) == 0 {
		job.Datacenters = []string{"*"}
	}
	job.NodePool = new(cmp.Or(*job.NodePool, api.NodePoolDefault))
	job.Priority = new(cmp.Or(*job.Priority, api.JobDefaultPriority))
	if job.ParameterizedJob != nil {
		job.ParameterizedJob.Payload = cmp.Or(job.ParameterizedJob.Payload, "optional")
	}
	// The groups have inherited these.
	update := job.Update
	if job.Update, job.Reschedule, job.Migrate = nil, nil, nil; update != nil && *update.MaxParallel > 0 {
		job.Update = &api.UpdateStrategy{Stagger: update.Stagger, MaxParallel: update.MaxParallel}
	}
	for _, group := range job.TaskGroups {
		if group.Scaling != nil {
			group.Scaling.Namespace = ""
		}
		fillNetworks(group.Networks)
		fillServices(group.Services, *job.Name, *group.Name, "")
		fillConnect(job, group)
		for _, task := range group.Tasks {
			fillNetworks(task.Resources.Networks)
			fillServices(task.Services, *job.Name, *group.Name, task.Name)
			fillIdentities(task)
			capitalizeSignals(task)
			for _, policy := range task.ScalingPolicies {
				policy.Enabled = cmp.Or(policy.Enabled, new(true))
			}
			task.KillTimeout = new(cmp.Or(*task.KillTimeout, defaultKillTimeout))
			task.LogConfig.Enabled = nil //nolint:staticcheck // Job files still have it, and servers ignore it.
		}
	}
}

func fillNetworks(networks []*api.NetworkResource) {
	for _, network := range networks {
		for _, ports := range [][]api.Port{network.ReservedPorts, network.DynamicPorts} {
			for i := range ports {
				ports[i].HostNetwork = cmp.Or(ports[i].HostNetwork, "default")
			}
		}
	}
}

var nameVariable = regexp.MustCompile(`\$\{(JOB|TASKGROUP|TASK|BASE)\}`)

func fillServices(services []*api.Service, job, group, task string) {
	names := map[string]string{"${JOB}": job, "${TASKGROUP}": group, "${TASK}": cmp.Or(task, "group")}
	names["${BASE}"] = job + "-" + group + "-" + names["${TASK}"]
	for _, service := range services {
		service.Name = nameVariable.ReplaceAllStringFunc(service.Name, func(variable string) string { return names[variable] })
		// The checks have inherited CheckRestart.
		service.TaskName, service.CheckRestart = cmp.Or(service.TaskName, task), nil
		for i := range service.Checks {
			check := &service.Checks[i]
			check.Name = cmp.Or(check.Name, fmt.Sprintf("service: %q check", service.Name))
			// Only the check of a group's service can name a task of its own.
			if task != "" || check.TaskName == "" {
				check.TaskName = service.TaskName
			}
		}
		// A server names the identity of a service in Consul, whatever the job says.
		if service.Identity != nil && service.Provider == api.ServiceProviderConsul {
			service.Identity.Name, service.Identity.ServiceName = "", ""
		}
	}
}

func fillIdentities(task *api.Task) {
	isDefault := func(identity *api.WorkloadIdentity) bool { return identity.Name == "" || identity.Name == "default" }
	if i := slices.IndexFunc(task.Identities, isDefault); i >= 0 {
		task.Identity = task.Identities[i]
		task.Identities = slices.Delete(task.Identities, i, i+1)
	}
	task.Identity = cmp.Or(task.Identity, &api.WorkloadIdentity{})
	task.Identity.Name, task.Identity.Audience = cmp.Or(task.Identity.Name, "default"), []string{"nomadproject.io"}
}

// capitalizeSignals covers the signals that nomad/api leaves as they were written.
func capitalizeSignals(task *api.Task) {
	if vault := task.Vault; vault != nil {
		vault.ChangeSignal = new(strings.ToUpper(*vault.ChangeSignal))
	}
	for _, identity := range append(slices.Clip(task.Identities), task.Identity) {
		identity.ChangeSignal = strings.ToUpper(identity.ChangeSignal)
	}
}

// inRegion turns a multiregion job into what one of its regions stores.
func inRegion(job Object, region string) {
	own := job.Child("Multiregion").Named("Regions")[region]
	if datacenters, _ := own.Get("Datacenters").([]any); len(datacenters) > 0 {
		job.Set("Datacenters", datacenters)
	}
	if pool := own.Text("NodePool"); pool != "" {
		job.Set("NodePool", pool)
	}
	for key, value := range own.Child("Meta") {
		job.Ensure("Meta")[key] = value
	}
	for _, group := range job.Children("TaskGroups") {
		if count, _ := group.Number("Count"); count == 0 && own != nil {
			group.Set("Count", own.Get("Count"))
		}
	}
}
