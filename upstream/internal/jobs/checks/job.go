package checks

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/drivers"
)

// group is a group with all that surrounds it.
type group struct {
	*api.TaskGroup
	wording
	job       *api.Job
	namespace string
	cluster   Cluster
}

// task is a task with all that surrounds it.
type task struct {
	*api.Task
	wording
	group group
	// table has no keys if the task's driver is not one that is checked.
	table     drivers.Driver
	templates []template
}

func groupsOf(request Request) []group {
	var groups []group
	for _, g := range present(request.Job.TaskGroups) {
		groups = append(groups, group{
			TaskGroup: g, wording: wording{request.MayShow}, job: request.Job, namespace: request.Namespace, cluster: request.Cluster,
		})
	}
	return groups
}

func (g group) name() string { return value(g.Name) }

func (g group) tasks() []task {
	var tasks []task
	for _, t := range append(present(g.Tasks), g.sidecars()...) {
		table, _ := drivers.Find(t.Driver)
		tasks = append(tasks, task{Task: t, wording: g.wording, group: g, table: table, templates: templatesOf(t, g.wording)})
	}
	return tasks
}

// sidecars returns the tasks of Connect whose config the job adds to, as far as the job tells of them.
func (g group) sidecars() []*api.Task {
	uses := func(driver string) bool {
		return slices.ContainsFunc(present(g.Tasks), func(t *api.Task) bool { return t.Driver == driver })
	}
	defaultDriver := "docker"
	if uses("podman") && !uses("docker") {
		defaultDriver = "podman"
	}
	var sidecars []*api.Task
	for _, service := range present(g.Services) {
		given := value(value(service.Connect).SidecarTask)
		if len(given.Config) == 0 {
			continue
		}
		sidecar := &api.Task{
			Name: cmp.Or(given.Name, "sidecar_task"), Kind: "connect", Driver: cmp.Or(given.Driver, defaultDriver), Config: maps.Clone(given.Config),
		}
		if sidecar.Config["image"] == nil && (sidecar.Driver == "docker" || sidecar.Driver == "podman") {
			sidecar.Config["image"] = "${meta.connect.sidecar_image}"
		}
		sidecars = append(sidecars, sidecar)
	}
	return sidecars
}

// services returns those of the group and of its tasks.
func (g group) services() []*api.Service {
	services := present(g.Services)
	for _, t := range present(g.Tasks) {
		services = append(services, present(t.Services)...)
	}
	return services
}

// usesConnect tells whether Nomad adds ports and variables to the group that the job does not name.
func (g group) usesConnect() bool {
	return slices.ContainsFunc(g.services(), func(s *api.Service) bool { return s.Connect != nil })
}

// present leaves out the nulls that a job in JSON can have in any list.
func present[T any](list []*T) []*T {
	return slices.DeleteFunc(slices.Clone(list), func(item *T) bool { return item == nil })
}

func value[T any](pointer *T) T {
	if pointer == nil {
		var zero T
		return zero
	}
	return *pointer
}
