package job

import (
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
)

// summaryAttributes describe a stored job, for the resource and for getJob.
func summaryAttributes() attr.Schema {
	update := attr.Schema{
		"auto_revert":      attr.Bool("Whether a failed deployment reverts the job to its last stable version."),
		"canary":           attr.Int("How many canaries a deployment starts with."),
		"health_check":     attr.String("What decides an allocation's health: `checks`, `task_states` or `manual`."),
		"healthy_deadline": attr.String("How long an allocation has to become healthy."),
		"max_parallel":     attr.Int("How many allocations are updated at once."),
		"min_healthy_time": attr.String("How long an allocation must stay well to count as healthy."),
		"stagger":          attr.String("The pause between sets of updates of a system job."),
	}
	return attr.Results(attr.Schema{
		"name":               attr.String("The job's name."),
		"type":               attr.String("The job's type: `service`, `system`, `batch` or `sysbatch`."),
		"priority":           attr.Int("The job's priority for scheduling and preemption."),
		"datacenters":        attr.StringSet("The datacenters in which the job may run."),
		"all_at_once":        attr.Bool("Whether the scheduler places either all allocations or none."),
		"parent_id":          attr.String("The ID of the periodic or parameterized job that launched this one."),
		"version":            attr.Int("The job's version, which rises with each change."),
		"stable":             attr.Bool("Whether this version has been deployed with success."),
		"stop":               attr.Bool("Whether the job has been stopped."),
		"status":             attr.String("The job's status: `pending`, `running` or `dead`."),
		"status_description": attr.String("Nomad's remarks on `status`."),
		"submit_time":        attr.String("When this version was submitted, in nanoseconds since 1970."),
		"create_index":       attr.Int("The Raft index at which the job was created."),
		"update_strategy":    attr.Blocks("The job's own update settings.", update),
		"constraints": attr.Blocks("The job's own placement constraints.", attr.Schema{
			"ltarget": attr.String("The attribute that is tested."),
			"operand": attr.String("The comparison."),
			"rtarget": attr.String("The value that the attribute is compared with."),
		}),
		"periodic_config": attr.Blocks("The schedule of a periodic job.", attr.Schema{
			"enabled":          attr.Bool("Whether the schedule is on."),
			"prohibit_overlap": attr.Bool("Whether a launch is skipped while the previous one runs."),
			"spec":             attr.String("The cron expression, when the job gives it as `cron` and not as `crons`."),
			"spec_type":        attr.String("The kind of `spec`."),
			"timezone":         attr.String("The time zone of the schedule."),
		}),
		"task_groups": attr.Blocks("The job's groups.", attr.Schema{
			"name":            attr.String("The group's name."),
			"count":           attr.Int("How many allocations the group has."),
			"meta":            attr.StringMap("The group's metadata."),
			"update_strategy": attr.Blocks("The group's update settings, with those it inherits.", update),
			"volumes": attr.Blocks("The volumes that the group asks for, sorted by name.", attr.Schema{
				"name":      attr.String("The name by which tasks mount the volume."),
				"type":      attr.String("The volume's type: `host` or `csi`."),
				"source":    attr.String("The name or ID of the volume in Nomad."),
				"read_only": attr.Bool("Whether the group may only read the volume."),
			}),
			"task": attr.Blocks("The group's tasks.", attr.Schema{
				"name":   attr.String("The task's name."),
				"driver": attr.String("The driver that runs the task."),
				"meta":   attr.StringMap("The task's metadata."),
				"volume_mounts": attr.Blocks("The volumes that the task mounts.", attr.Schema{
					"volume":      attr.String("The group's name for the volume."),
					"destination": attr.String("Where the volume appears in the task."),
					"read_only":   attr.Bool("Whether the task may only read the volume."),
				}),
			}),
		}),
	})
}

type summary struct {
	Name              string           `tf:"name"`
	Type              string           `tf:"type"`
	Priority          int              `tf:"priority"`
	Datacenters       []string         `tf:"datacenters"`
	AllAtOnce         bool             `tf:"all_at_once"`
	ParentID          string           `tf:"parent_id"`
	Version           uint64           `tf:"version"`
	Stable            bool             `tf:"stable"`
	Stop              bool             `tf:"stop"`
	Status            string           `tf:"status"`
	StatusDescription string           `tf:"status_description"`
	SubmitTime        string           `tf:"submit_time"`
	CreateIndex       uint64           `tf:"create_index"`
	Update            []updateStrategy `tf:"update_strategy"`
	Constraints       []constraint     `tf:"constraints"`
	Periodic          []periodic       `tf:"periodic_config"`
	Groups            []group          `tf:"task_groups"`
}

type updateStrategy struct {
	AutoRevert      bool   `tf:"auto_revert"`
	Canary          int    `tf:"canary"`
	HealthCheck     string `tf:"health_check"`
	HealthyDeadline string `tf:"healthy_deadline"`
	MaxParallel     int    `tf:"max_parallel"`
	MinHealthyTime  string `tf:"min_healthy_time"`
	Stagger         string `tf:"stagger"`
}

type constraint struct {
	LTarget string `tf:"ltarget"`
	Operand string `tf:"operand"`
	RTarget string `tf:"rtarget"`
}

type periodic struct {
	Enabled         bool   `tf:"enabled"`
	ProhibitOverlap bool   `tf:"prohibit_overlap"`
	Spec            string `tf:"spec"`
	SpecType        string `tf:"spec_type"`
	TimeZone        string `tf:"timezone"`
}

type group struct {
	Name    string            `tf:"name"`
	Count   int               `tf:"count"`
	Meta    map[string]string `tf:"meta"`
	Update  []updateStrategy  `tf:"update_strategy"`
	Volumes []volume          `tf:"volumes"`
	Tasks   []task            `tf:"task"`
}

type volume struct {
	Name     string `tf:"name"`
	Type     string `tf:"type"`
	Source   string `tf:"source"`
	ReadOnly bool   `tf:"read_only"`
}

type task struct {
	Name   string            `tf:"name"`
	Driver string            `tf:"driver"`
	Meta   map[string]string `tf:"meta"`
	Mounts []mount           `tf:"volume_mounts"`
}

type mount struct {
	Volume      string `tf:"volume"`
	Destination string `tf:"destination"`
	ReadOnly    bool   `tf:"read_only"`
}

func value[T any](pointer *T) (v T) {
	if pointer != nil {
		v = *pointer
	}
	return v
}

func summarize(job *api.Job) summary {
	s := summary{
		Name: value(job.Name), Type: value(job.Type), Priority: value(job.Priority), Datacenters: job.Datacenters,
		AllAtOnce: value(job.AllAtOnce), ParentID: value(job.ParentID), Version: value(job.Version),
		Stable: value(job.Stable), Stop: value(job.Stop), Status: value(job.Status),
		StatusDescription: value(job.StatusDescription), SubmitTime: strconv.FormatInt(value(job.SubmitTime), 10),
		CreateIndex: value(job.CreateIndex), Update: summarizeUpdate(job.Update),
	}
	for _, c := range job.Constraints {
		s.Constraints = append(s.Constraints, constraint{c.LTarget, c.Operand, c.RTarget})
	}
	if p := job.Periodic; p != nil {
		s.Periodic = []periodic{{value(p.Enabled), value(p.ProhibitOverlap), value(p.Spec), value(p.SpecType), value(p.TimeZone)}}
	}
	for _, g := range job.TaskGroups {
		s.Groups = append(s.Groups, summarizeGroup(g))
	}
	return s
}

func summarizeUpdate(u *api.UpdateStrategy) []updateStrategy {
	if u == nil {
		return nil
	}
	return []updateStrategy{{
		AutoRevert: value(u.AutoRevert), Canary: value(u.Canary), HealthCheck: value(u.HealthCheck),
		HealthyDeadline: value(u.HealthyDeadline).String(), MaxParallel: value(u.MaxParallel),
		MinHealthyTime: value(u.MinHealthyTime).String(), Stagger: value(u.Stagger).String(),
	}}
}

func summarizeGroup(g *api.TaskGroup) group {
	s := group{Name: value(g.Name), Count: value(g.Count), Meta: g.Meta, Update: summarizeUpdate(g.Update)}
	for _, name := range slices.Sorted(maps.Keys(g.Volumes)) {
		v := g.Volumes[name]
		s.Volumes = append(s.Volumes, volume{name, v.Type, v.Source, v.ReadOnly})
	}
	for _, t := range g.Tasks {
		summary := task{Name: t.Name, Driver: t.Driver, Meta: t.Meta}
		for _, m := range t.VolumeMounts {
			summary.Mounts = append(summary.Mounts, mount{value(m.Volume), value(m.Destination), value(m.ReadOnly)})
		}
		s.Tasks = append(s.Tasks, summary)
	}
	return s
}
