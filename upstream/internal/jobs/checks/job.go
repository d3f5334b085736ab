package checks

import (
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
	for _, t := range present(g.Tasks) {
		table, _ := drivers.Find(t.Driver)
		tasks = append(tasks, task{Task: t, wording: g.wording, group: g, table: table, templates: templatesOf(t, g.wording)})
	}
	return tasks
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
