package await

import (
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/assert"

	"github.com/puluminomad/pulumi-nomad/upstream/redact"
)

func event(kind, message string) api.TaskEvent {
	return api.TaskEvent{Type: kind, DisplayMessage: message}
}

func fatal(kind, message string) api.TaskEvent {
	return api.TaskEvent{Type: kind, DisplayMessage: message, FailsTask: true}
}

func template(destination, text string) *api.Template {
	return &api.Template{DestPath: &destination, EmbeddedTmpl: &text}
}

// stuck is a deployment whose one allocation has a task in a state, after the events that every task begins with.
func stuck(task api.Task, state string, history ...api.TaskEvent) *scene {
	s := newScene("service").deployed("running", api.DeploymentState{DesiredTotal: 2})
	task.Name = "main"
	s.Job.TaskGroups[0].Tasks[0] = &task
	return s.running("a", "pending", events(event(api.TaskReceived, "Task received by client")), events(history...),
		func(a *api.AllocationListStub) { a.TaskStates["main"].State = state })
}

// pendingIn returns what a timeout would say, without the names of the group and the task.
func pendingIn(s *scene, redactor *redact.Redactor) string {
	var texts []string
	for _, p := range Judge(s.Snapshot, Goal{}).pending(redactor) {
		texts = append(texts, strings.TrimPrefix(strings.TrimPrefix(p.text, `group "web" `), `task "main" `))
	}
	return strings.Join(texts, "\n")
}

func TestEveryTypeOfTaskEvent(t *testing.T) {
	task := api.Task{
		Artifacts: []*api.TaskArtifact{{GetterSource: new("https://ci:hush@files.example.com/app.tgz?signature=hush")}},
		Templates: []*api.Template{template("local/page", `{{ key "shop/page" }}`)},
	}
	started := event(api.TaskStarted, "Task started by client")
	missing := event(eventTemplate, "Missing: kv.block(shop/page)")
	crash := api.TaskEvent{Type: api.TaskTerminated, ExitCode: 3}
	pull := api.TaskEvent{Type: api.TaskDriverMessage, DisplayMessage: "Downloading image", Details: map[string]string{"image": "shop:2"}}
	const lacksKey = `waits for what is missing, or what it may not read: the Consul key "shop/page" for the template "local/page"`
	type history = []api.TaskEvent

	// Each row is named after its last event.
	for kind, c := range map[string]struct {
		before  history
		message string
		state   string
		want    string
	}{
		api.TaskReceived:             {nil, "", "pending", "has not been started by its node"},
		api.TaskSetup:                {nil, "Building Task Directory", "pending", "is being set up"},
		api.TaskBuildingTaskDir:      {nil, "", "pending", "is being set up"},
		api.TaskDownloadingArtifacts: {nil, "", "pending", "is downloading its artifacts: https://files.example.com/app.tgz?…"},
		api.TaskDriverMessage:        {nil, "Creating the VM", "pending", "is being started by its driver: Creating the VM"},
		api.TaskStarted:              {history{missing}, "", "running", "is running"},

		api.TaskSetupFailure:     {nil, "no such network", "dead", "failed: Setup Failure: no such network"},
		api.TaskDriverFailure:    {history{pull}, "Failed to pull `shop:2`", "pending", "failed: Driver Failure: Failed to pull `shop:2`"},
		api.TaskFailedValidation: {nil, "no such key", "dead", "failed: Failed Validation: no such key"},
		api.TaskArtifactDownloadFailed: {
			nil, `failed to download "https://ci:hush@files.example.com/a": 404`, "pending",
			`failed: Failed Artifact Download: failed to download "https://files.example.com/a": 404`,
		},
		api.TaskTerminated:    {history{started, crash, event(api.TaskRestarting, ""), started}, "", "pending", "exited with code 3"},
		api.TaskNotRestarting: {history{started, crash}, "Exceeded allowed attempts", "dead", "exited with code 3"},
		api.TaskRestarting: {
			history{started, event(api.TaskRestartSignal, `healthcheck: check "ready" unhealthy`)}, "", "pending",
			`waits to be restarted (healthcheck: check "ready" unhealthy)`,
		},

		// These happen to a task, and leave it where it was.
		api.TaskRestartSignal:     {history{started}, "Template with change_mode restart re-rendered", "running", "is running"},
		api.TaskSignaling:         {history{started}, "Task being sent signal hangup", "running", "is running"},
		api.TaskClientReconnected: {history{pull}, "Client reconnected", "pending", `is pulling the image "shop:2"`},
		api.TaskKilling:           {history{missing}, "Sent interrupt", "pending", lacksKey},
		api.TaskKilled:            {history{missing, event(api.TaskKilling, "")}, "", "dead", lacksKey},
		api.TaskSiblingFailed:     {history{missing}, `Task's sibling "db" failed`, "pending", lacksKey},
		api.TaskLeaderDead:        {history{missing}, "Leader Task in Group dead", "pending", lacksKey},

		eventTemplate:      {nil, missing.DisplayMessage, "pending", lacksKey},
		eventUnhealthy:     {history{missing}, "Task not running by healthy_deadline", "pending", lacksKey},
		eventHookFailed:    {nil, "logmon: no space left", "pending", "failed: Task hook failed: logmon: no space left"},
		eventMainDead:      {history{pull}, "", "pending", `is pulling the image "shop:2"`},
		eventShutdownDelay: {history{started}, "", "running", "is running"},
		"Of a later Nomad": {nil, "warming up", "pending", `has not started, and its last event is "Of a later Nomad": warming up`},
	} {
		s := stuck(task, c.state, append(c.before, event(kind, c.message))...)
		assert.Equal(t, c.want, pendingIn(s, nil), kind)
	}
}

func TestWhatATemplateWaitsFor(t *testing.T) {
	task := api.Task{
		Templates: []*api.Template{
			template("secrets/env", `{{ with nomadVar "nomad/jobs/app" }}{{ end }}{{ with secret "secret/data/db" }}{{ end }}`),
			template("local/upstreams", `{{ range service "db" }}{{ end }}{{ range nomadService "cache" }}{{ end }}`),
		},
		Secrets: []*api.Secret{{Name: "login", Path: "team/login"}},
	}
	for missing, want := range map[string]string{
		"nomad.var.block(nomad/jobs/app@default.global)": `the variable "nomad/jobs/app" for the template "secrets/env"`,
		"vault.read(secret/data/db)":                     `the Vault secret "secret/data/db" for the template "secrets/env"`,
		"health.service(db|passing)":                     `the Consul service "db" for the template "local/upstreams"`,
		"nomad.service(cache)":                           `the Nomad service "cache" for the template "local/upstreams"`,
		"nomad.var.block(team/login@default.global)":     `the variable "team/login" for the secret block "login"`,
		"kv.block(computed)":                             `the Consul key "computed" for the template "secrets/env" or "local/upstreams"`,
		"catalog.nodes, nomad.service(cache), and 2 more": `catalog.nodes for the template "secrets/env" or "local/upstreams", ` +
			`the Nomad service "cache" for the template "local/upstreams", and 2 more`,
	} {
		got := pendingIn(stuck(task, "pending", event(eventTemplate, "Missing: "+missing)), nil)
		assert.Equal(t, "waits for what is missing, or what it may not read: "+want, got)
	}
}

func TestAFailedTemplateIsNamedByItsDestination(t *testing.T) {
	task := api.Task{Templates: []*api.Template{
		template("local/page", `{{ shout "hello" }}`),
		template("secrets/port", `{{ with nomadVar "db" }}{{ parseInt .port.Value }}{{ end }}`),
	}}
	failed := func(message string) string {
		return pendingIn(stuck(task, "dead", fatal(api.TaskKilling, "Template failed: (dynamic): "+message)), nil)
	}
	assert.Equal(t, `failed: Template failed: the template "local/page": parse: template: :1: function "shout" not defined`,
		failed(`parse: template: :1: function "shout" not defined`))
	assert.Equal(t, `failed: Template failed: the template "secrets/port": executing "" at <parseInt .port.Value>: error calling parseInt`,
		failed(`executing "" at <parseInt .port.Value>: error calling parseInt: parsing "hush": invalid syntax`))
}

func TestWhatHoldsAnAllocation(t *testing.T) {
	prestart := api.Task{Lifecycle: &api.TaskLifecycle{Hook: api.TaskLifecycleHookPrestart}}
	started := event(api.TaskStarted, "")
	for want, s := range map[string]*scene{
		"is a prestart task that has not ended, so the main tasks cannot start": stuck(prestart, "running", started),
		"is being set up, and may be waiting for a token from Vault": stuck(api.Task{Vault: &api.Vault{}}, "pending",
			event(api.TaskSetup, "")),
		`waits for its node to claim and mount the CSI volume "pg-data"`: stuck(api.Task{}, "pending").with(func(s *scene) {
			s.Job.TaskGroups[0].Volumes = map[string]*api.VolumeRequest{"data": {Type: "csi", Source: "pg-data"}}
		}),
		"is on a node that has lost touch with the servers": stuck(api.Task{}, "running", started).with(func(s *scene) {
			s.Allocations[0].ClientStatus = api.AllocClientStatusUnknown
		}),
		"waits to be restarted": stuck(api.Task{}, "pending", started, event(api.TaskRestarting, "")).with(func(s *scene) {
			s.Allocations[0].DeploymentStatus = &api.AllocDeploymentStatus{Healthy: new(true)}
		}),
		"waits for allocation abcdef01, which it replaces, to stop": stuck(api.Task{}, "pending").
			running("a", "running", older, drained).with(func(s *scene) { s.Allocations[1].NextAllocation = s.Allocations[0].ID }),
	} {
		assert.Equal(t, want, pendingIn(s, nil))
	}
}

func TestAHoldHidesSecrets(t *testing.T) {
	redactor := redact.New(nil)
	redactor.AddSecrets("hush-hush")
	s := stuck(api.Task{}, "pending", event(eventTemplate, "Missing: kv.block(keys/hush-hush)"))
	assert.Contains(t, pendingIn(s, redactor), `"keys/[secret]"`)
}

func TestWhoseOutputIsWithheld(t *testing.T) {
	reading := func(text string) api.Task { return api.Task{Templates: []*api.Template{template("secrets/env", text)}} }
	const untold = "has a template of which the job does not tell what variables it reads"
	for _, c := range []struct {
		task api.Task
		want string
	}{
		{api.Task{}, ""},
		{reading(`{{ key "shop/page" }} {{ nomadVarList "team" }}`), ""},
		{reading(`{{ with nomadVar "readable" }}{{ end }}`), ""},
		{api.Task{Vault: &api.Vault{}}, "has a vault block"},
		{api.Task{Secrets: []*api.Secret{{Name: "db"}}}, "has a secret block"},
		{reading("{{ nomadVar `team/db@other` }}"), `reads the variable "team/db@other", which the provider could not read`},
		{reading(`{{ nomadVar (env "WHICH") }}`), untold},
		{reading(`{{ "readable" | nomadVar }}`), untold},
		{reading(`{{ nomadVar "../acl/tokens" }}`), untold},
		{api.Task{Templates: []*api.Template{{SourcePath: new("local/env.tpl")}}}, untold},
	} {
		assert.Equal(t, c.want, whyWithheld(&c.task, func(name string) bool { return name == "readable" }))
	}
}
