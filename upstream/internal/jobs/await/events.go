package await

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/redact"
)

// Nomad's clients send these types of task events too, though nomad/api has no names for them.
const (
	eventTemplate      = "Template"
	eventUnhealthy     = "Alloc Unhealthy"
	eventHookFailed    = "Task hook failed"
	eventMainDead      = "Main Tasks Dead"
	eventShutdownDelay = "Waiting for shutdown delay"
)

// isFault tells whether an event says that a task could not be started.
func isFault(e *api.TaskEvent) bool {
	switch e.Type {
	case api.TaskDriverFailure, api.TaskSetupFailure, api.TaskFailedValidation, api.TaskArtifactDownloadFailed, eventHookFailed:
		return true
	}
	return false
}

// causeOf finds the latest event that names a fault. Those that follow a fault,
// such as "Not Restarting", are the cause only when nothing else is.
func causeOf(state *api.TaskState) *api.TaskEvent {
	var cause, consequence *api.TaskEvent
	killed := false
	for _, e := range state.Events {
		switch {
		case e.Type == api.TaskStarted:
			killed = false
		case e.Type == api.TaskKilling, e.Type == api.TaskRestartSignal:
			killed = true
		case e.Type == api.TaskTerminated && !killed && (e.ExitCode != 0 || e.Signal != 0), isFault(e):
			cause = e
		case e.Type == api.TaskTerminated && !killed && state.Restarts > 0:
			consequence = e // A service that exits with 0 is restarted all the same.
		}
		if consequence == nil && (e.FailsTask || e.Type == eventUnhealthy && !killed) {
			consequence = e
		}
	}
	return cmp.Or(cause, consequence)
}

// lastStep returns the event with which a task began what it is doing, or was doing when Nomad stopped it.
// It is nil for a task that has ended or failed by itself.
func lastStep(state *api.TaskState) (step *api.TaskEvent) {
	running, stopped := false, false
	for _, e := range state.Events {
		switch {
		case stopped:
		case isFault(e), e.FailsTask, e.Type == api.TaskTerminated, e.Type == api.TaskNotRestarting:
			step, running = nil, false
		case e.Type == api.TaskKilling, e.Type == api.TaskKilled, e.Type == api.TaskSiblingFailed, e.Type == api.TaskLeaderDead,
			e.Type == eventMainDead, e.Type == eventShutdownDelay:
			stopped = true
		case e.Type == api.TaskStarted:
			step, running = e, true
		case e.Type == api.TaskRestarting:
			step, running = e, false
		case running, e.Type == eventUnhealthy, e.Type == api.TaskClientReconnected, e.Type == api.TaskSignaling,
			e.Type == api.TaskRestartSignal:
			// These happen to a task, and start nothing.
		default:
			step = e
		}
	}
	// Nomad keeps only ten events, so that of the start may be gone.
	if state.State == "running" && (step == nil || step.Type != api.TaskStarted) {
		return &api.TaskEvent{Type: api.TaskStarted}
	}
	return step
}

var (
	urlUser  = regexp.MustCompile(`(://)[^/\s"]*@`)
	urlQuery = regexp.MustCompile(`(://[^\s"?]*\?)[^\s"]+`)
	// failedCall matches what a template's function says of the value that it was given.
	failedCall = regexp.MustCompile(`(error calling \w+): .*`)
)

// withoutCredentials drops the parts of URLs in which an artifact's source has its password or signature.
func withoutCredentials(text string) string {
	return urlQuery.ReplaceAllString(urlUser.ReplaceAllString(text, "$1"), "$1…")
}

// messageOf returns what an event says, on one line and fit to be stored in an error. task may be nil.
func messageOf(e *api.TaskEvent, task *api.Task, redactor *redact.Redactor) string {
	message := cmp.Or(e.DisplayMessage, e.Message)
	if strings.Contains(message, unnamedTemplate) && task != nil {
		if holdsSecrets(task) {
			message = failedCall.ReplaceAllString(strings.ReplaceAll(message, "\n", " "), "$1")
		}
		message = strings.ReplaceAll(message, unnamedTemplate, nameFailedTemplate(task, message))
	}
	return strings.Join(strings.Fields(withoutCredentials(redactor.Quote(message))), " ")
}

func describe(e *api.TaskEvent, task *api.Task, redactor *redact.Redactor) string {
	if message := messageOf(e, task, redactor); message != "" {
		return e.Type + ": " + message
	}
	return e.Type
}
