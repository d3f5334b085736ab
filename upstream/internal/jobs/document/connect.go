package document

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"
)

// fillConnect changes a group's own blocks as a server does for its Connect services. The tasks and ports
// that a server adds are left to Comparison.Extras.
func fillConnect(job *api.Job, group *api.TaskGroup) {
	if len(group.Networks) == 0 {
		return
	}
	for _, service := range group.Services {
		connect := service.Connect
		switch {
		case connect == nil:
			continue
		case connect.Native:
			fillNativeTask(group, service)
		default:
			// The name becomes part of that of a task, so it cannot wait for a node.
			service.Name = interpolate(service.Name, groupVariables(job, group))
		}
		if connect.Gateway != nil {
			fillGateway(service)
		}
		if connect.SidecarTask != nil && !connect.Native {
			fillSidecarTask(connect.SidecarTask)
		}
	}
}

// fillNativeTask ties a native service to its task, which need not be named if the group has only one.
func fillNativeTask(group *api.TaskGroup, service *api.Service) {
	if service.TaskName == "" && len(group.Tasks) == 1 {
		service.TaskName = group.Tasks[0].Name
	}
	for i := range service.Checks {
		service.Checks[i].TaskName = cmp.Or(service.Checks[i].TaskName, service.TaskName)
	}
	if i := slices.IndexFunc(group.Tasks, func(task *api.Task) bool { return task.Name == service.TaskName }); i >= 0 {
		group.Tasks[i].Kind = "connect-native:" + service.Name
	}
}

func fillGateway(service *api.Service) {
	gateway := service.Connect.Gateway
	if gateway.Terminating != nil {
		service.PortLabel = cmp.Or(service.PortLabel, "connect-terminating-"+service.Name)
	}
	if gateway.Proxy == nil {
		gateway.Proxy = &api.ConsulGatewayProxy{}
		gateway.Proxy.Canonicalize()
	}
	// A server keeps only the key.
	for _, address := range gateway.Proxy.EnvoyGatewayBindAddresses {
		address.Name = ""
	}
}

// fillSidecarTask covers the parts that a sidecar_task block shares with the task that a server makes of
// it, and that so get a task's defaults. The default identity goes last; see withSidecarIdentities.
func fillSidecarTask(sidecar *api.SidecarTask) {
	sidecar.LogConfig.Enabled = nil //nolint:staticcheck // Job files still have it, and servers ignore it.
	fillNetworks(sidecar.Resources.Networks)
	if slices.Contains(sidecar.Identities, nil) {
		// The block is as a server stored it.
		return
	}
	declared := len(sidecar.Identities)
	task := &api.Task{Identities: sidecar.Identities}
	fillIdentities(task)
	capitalizeSignals(task)
	sidecar.Identities = task.Identities
	if len(task.Identities) < declared {
		sidecar.Identities = append(sidecar.Identities, task.Identity)
	}
}

// withSidecarIdentities gives each sidecar_task block its default identity back. A server moves that to
// the sidecar's task, and leaves a null at the end of the block's list.
func withSidecarIdentities(job Object) {
	for _, group := range job.Children("TaskGroups") {
		for _, service := range group.Children("Services") {
			identities, _ := service.Child("Connect").Child("SidecarTask").Get("Identities").([]any)
			if len(identities) == 0 || identities[len(identities)-1] != nil {
				continue
			}
			for _, task := range group.Children("Tasks") {
				if strings.HasSuffix(task.Text("Kind"), ":"+service.Text("Name")) {
					identities[len(identities)-1] = clone(task.Get("Identity"))
				}
			}
		}
	}
}

// groupVariables are the runtime variables that a server knows before it has placed a group.
func groupVariables(job *api.Job, group *api.TaskGroup) map[string]string {
	variables := map[string]string{
		"NOMAD_JOB_ID": *job.ID, "NOMAD_JOB_NAME": *job.Name, "NOMAD_GROUP_NAME": *group.Name, "NOMAD_ALLOC_INDEX": "0",
	}
	for _, meta := range []map[string]string{job.Meta, group.Meta} {
		for _, key := range slices.Sorted(maps.Keys(meta)) {
			variables["NOMAD_META_"+key] = meta[key]
			variables["NOMAD_META_"+strings.ToUpper(key)] = meta[key]
		}
	}
	return variables
}

// withRegionInNames interpolates the one variable that a parsed job does not know, in the names that fillConnect has.
func withRegionInNames(job Object, region string) {
	for _, group := range job.Children("TaskGroups") {
		for _, service := range group.Children("Services") {
			if connect := service.Child("Connect"); connect != nil && connect.Get("Native") != true {
				service.Set("Name", interpolate(service.Text("Name"), map[string]string{"NOMAD_REGION": region}))
			}
		}
	}
}

var runtimeVariable = regexp.MustCompile(`\$\{[\w.-]+\}`)

func interpolate(text string, variables map[string]string) string {
	return runtimeVariable.ReplaceAllStringFunc(text, func(reference string) string {
		return cmp.Or(variables[strings.Trim(reference, "${}")], reference)
	})
}

// sidecarPorts returns the labels that a group's sidecars name as their ports. A server adds those that the network lacks.
func sidecarPorts(group Object) (labels []string) {
	for _, service := range group.Children("Services") {
		if label := service.Child("Connect").Child("SidecarService").Text("Port"); label != "" {
			labels = append(labels, label)
		}
	}
	return labels
}
