package await

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/redact"
)

// Hold is where a task, or a whole allocation, sits while it is not ready and has not failed.
type Hold struct {
	Allocation *api.AllocationListStub
	// Task is nil when no task of the allocation has begun.
	Task *api.Task
	// What continues a sentence about the task. Its secrets are not hidden yet.
	What    string
	Concern Concern
	// Running says that the task has started, and so has a log.
	Running bool
}

// Concern is how likely a hold is to be a fault.
type Concern int

// The concerns, from least to most.
const (
	// Normal is a task that runs. It is told only when the wait ends.
	Normal Concern = iota
	// Unexplained is a step that usually takes a moment, and of which Nomad says no more.
	Unexplained
	// Slow is a step that may well end by itself, such as a download.
	Slow
	// Blocked is a task of which Nomad says that it lacks something.
	Blocked
)

// holds returns the hold of most concern for each task of a group, and for its allocations as a whole.
func (s Snapshot) holds(group *api.TaskGroup) []Hold {
	worst := map[string]Hold{}
	for _, a := range s.Allocations {
		if a.TaskGroup != *group.Name || a.JobVersion != *s.Job.Version || a.ClientStatus == api.AllocClientStatusFailed {
			continue
		}
		// An allocation stays healthy when its tasks have to start again, as after a reboot.
		if isHealthy(a) && (s.hasRun(a, group, 0) || a.DesiredStatus != api.AllocDesiredStatusRun) {
			continue
		}
		// A revert stops the allocations, and where they sat is then the reason for it.
		live := a.DesiredStatus == api.AllocDesiredStatusRun && (!Ended(a) || a.ClientStatus == api.AllocClientStatusUnknown)
		if stoppedByFailure := a.DesiredStatus != api.AllocDesiredStatusRun && s.ending() != ""; !live && !stoppedByFailure {
			continue
		}
		for _, hold := range s.holdsOf(a, group) {
			name := cmp.Or(hold.Task, &api.Task{}).Name
			if other, found := worst[name]; !found || hold.Concern > other.Concern {
				worst[name] = hold
			}
		}
	}
	var found []Hold
	for _, name := range slices.Sorted(maps.Keys(worst)) {
		found = append(found, worst[name])
	}
	return found
}

func (s Snapshot) holdsOf(a *api.AllocationListStub, group *api.TaskGroup) (holds []Hold) {
	if a.ClientStatus == api.AllocClientStatusUnknown {
		return []Hold{{Allocation: a, What: "is on a node that has lost touch with the servers", Concern: Blocked}}
	}
	begun := false
	for _, task := range group.Tasks {
		state := a.TaskStates[task.Name]
		if state == nil || len(state.Events) == 0 && state.State != "running" {
			continue
		}
		// A task that has only been received waits for its turn, and what it waits for is named instead.
		step := lastStep(state)
		if step != nil && step.Type == api.TaskReceived {
			continue
		}
		begun = true
		if step != nil {
			hold := Hold{Allocation: a, Task: task, Running: step.Type == api.TaskStarted}
			hold.What, hold.Concern = explainStep(step, task, state)
			holds = append(holds, hold)
		}
	}
	if !begun {
		hold := Hold{Allocation: a}
		hold.What, hold.Concern = s.explainNoStart(a, group)
		return []Hold{hold}
	}
	return holds
}

// explainStep says what a task does after an event.
func explainStep(step *api.TaskEvent, task *api.Task, state *api.TaskState) (string, Concern) {
	message := cmp.Or(step.DisplayMessage, step.Message)
	switch step.Type {
	case api.TaskStarted:
		if task.Lifecycle != nil && task.Lifecycle.Hook == api.TaskLifecycleHookPrestart && !task.Lifecycle.Sidecar {
			return "is a prestart task that has not ended, so the main tasks cannot start", Slow
		}
		return "is running", Normal
	case api.TaskSetup, api.TaskBuildingTaskDir:
		// Nomad tries an unreachable Vault again and again, without an event.
		if task.Vault != nil {
			return "is being set up, and may be waiting for a token from Vault", Unexplained
		}
		return "is being set up", Unexplained
	case api.TaskDownloadingArtifacts:
		var sources []string
		for _, artifact := range task.Artifacts {
			sources = append(sources, *cmp.Or(artifact.GetterSource, new("")))
		}
		return "is downloading its artifacts: " + strings.Join(sources, ", "), Slow
	case api.TaskDriverMessage:
		if image := step.Details["image"]; image != "" {
			return fmt.Sprintf("is pulling the image %q", image), Slow
		}
		return "is being started by its driver: " + message, Slow
	case api.TaskRestarting:
		return "waits to be restarted" + restartReason(state), Slow
	case eventTemplate:
		if missing, isMissing := strings.CutPrefix(message, "Missing: "); isMissing {
			return explainMissing(task, missing), Blocked
		}
	}
	return fmt.Sprintf("has not started, and its last event is %q: %s", step.Type, message), Slow
}

// restartReason names what has asked for a restart, such as check_restart. A crash is told by itself.
func restartReason(state *api.TaskState) string {
	for _, e := range slices.Backward(state.Events) {
		if e.Type == api.TaskRestartSignal {
			return " (" + cmp.Or(e.DisplayMessage, e.RestartReason) + ")"
		}
		if e.Type == api.TaskStarted {
			break
		}
	}
	return ""
}

// explainNoStart says what a node does before an allocation's first task. Nomad has no events for those steps.
func (s Snapshot) explainNoStart(a *api.AllocationListStub, group *api.TaskGroup) (string, Concern) {
	for _, previous := range s.Allocations {
		if previous.NextAllocation == a.ID && previous.NodeID == a.NodeID && !Ended(previous) {
			return fmt.Sprintf("waits for allocation %s, which it replaces, to stop", short(previous.ID)), Unexplained
		}
	}
	var volumes []string
	for _, name := range slices.Sorted(maps.Keys(group.Volumes)) {
		if volume := group.Volumes[name]; volume.Type == "csi" {
			volumes = append(volumes, fmt.Sprintf("%q", volume.Source))
		}
	}
	if len(volumes) > 0 {
		return "waits for its node to claim and mount the CSI volume " + strings.Join(volumes, " and "), Slow
	}
	return "has not been started by its node", Unexplained
}

func (h Hold) summary(redactor *redact.Redactor) string {
	subject := fmt.Sprintf("group %q", h.Allocation.TaskGroup)
	if h.Task != nil {
		subject = taskName(h.Allocation, h.Task)
	}
	return subject + " " + oneLine(withoutCredentials(redactor.Quote(h.What)), maxHoldText)
}

const maxHoldText = 1000
