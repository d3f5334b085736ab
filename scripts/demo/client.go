package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
)

// tryATask runs the smallest job there is. A client without the rights that it needs may start and
// look healthy, and only then fail every task.
func tryATask(ctx context.Context, agent *sandbox.Agent, python string) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	const id = "can-tasks-run"
	task := api.NewTask(id, "raw_exec").SetConfig("command", python).SetConfig("args", []string{"--version"})
	group := api.NewTaskGroup(id, 1).AddTask(task)
	group.RestartPolicy = &api.RestartPolicy{Attempts: new(0)}
	jobs := agent.API.Jobs()
	if _, _, err := jobs.Register(api.NewBatchJob(id, id, "global", 50).AddTaskGroup(group), nil); err != nil {
		return err
	}
	for query := (&api.QueryOptions{}).WithContext(ctx); ; {
		allocations, meta, err := jobs.Allocations(id, false, query)
		if err != nil {
			return fmt.Errorf("a trial task did not finish: %w", err)
		}
		for _, allocation := range allocations {
			switch allocation.ClientStatus {
			case api.AllocClientStatusComplete:
				return nil
			case api.AllocClientStatusFailed:
				return whyItFailed(allocation.TaskStates[id])
			}
		}
		query.WaitIndex = meta.LastIndex
	}
}

func whyItFailed(state *api.TaskState) error {
	reasons := []error{errors.New("a trial task failed")}
	if state != nil {
		for _, event := range state.Events {
			reasons = append(reasons, fmt.Errorf("  %s: %s", event.Type, event.DisplayMessage))
		}
	}
	return errors.Join(reasons...)
}

func clientCannotRun(cause error) error {
	advice := "It needs to manage cgroups and mounts. In a container, start that with --privileged; or use a virtual machine."
	if os.Geteuid() > 0 {
		advice = "It usually needs root. Everything is built now, so run:\n\n    sudo bin/demo"
	}
	return fmt.Errorf("%w\n\nNomad's client cannot run tasks here. %s", cause, advice)
}
