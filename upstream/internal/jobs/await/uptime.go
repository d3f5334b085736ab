package await

import (
	"time"

	"github.com/hashicorp/nomad/api"
)

// defaultMinHealthy is Nomad's own default for min_healthy_time.
const defaultMinHealthy = 10 * time.Second

// TaskRun is one run of a task. A restart makes another.
type TaskRun struct {
	Allocation, Task string
	// Started is by the node's clock, and serves only to tell runs apart.
	Started int64
}

func runOf(a *api.AllocationListStub, task string) TaskRun {
	return TaskRun{a.ID, task, a.TaskStates[task].StartedAt.UnixNano()}
}

// noteRuns keeps when each running task was first seen. A task's age is counted from then, since the
// node's clock and ours may be minutes apart.
func (s *Snapshot) noteRuns(now time.Time) {
	seen := map[TaskRun]time.Time{}
	for _, a := range s.Allocations {
		for task, state := range a.TaskStates {
			if state.State != "running" {
				continue
			}
			run := runOf(a, task)
			if seen[run] = s.FirstSeen[run]; seen[run].IsZero() {
				seen[run] = now
			}
		}
	}
	s.FirstSeen, s.Now = seen, now
}

// hasRun reports whether every task that should keep running has done so for some time. A task that
// crashes at once is "running" for a moment too.
func (s Snapshot) hasRun(a *api.AllocationListStub, group *api.TaskGroup, atLeast time.Duration) bool {
	for _, task := range group.Tasks {
		if task.Lifecycle != nil && task.Lifecycle.Hook != "" && !task.Lifecycle.Sidecar {
			continue
		}
		if a.TaskStates[task.Name] == nil {
			return false
		}
		if since, running := s.FirstSeen[runOf(a, task.Name)]; !running || s.Now.Sub(since) < atLeast {
			return false
		}
	}
	return a.ClientStatus == api.AllocClientStatusRunning
}

func minHealthyTime(group *api.TaskGroup) time.Duration {
	if group.Update != nil && group.Update.MinHealthyTime != nil {
		return *group.Update.MinHealthyTime
	}
	return defaultMinHealthy
}
