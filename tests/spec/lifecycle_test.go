package spec_test

import (
	"io"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

const password = "correct-horse-battery"

// The modify index of seed is unknown in a preview that changes its triggers.
const webProgram = `
resources:
  seed:
    type: nomad:Job
    properties:
      namespace: NAMESPACE
      triggers: {generation: "1"}
      spec: {id: seed, type: batch, parameterized: {}, groups: [{name: g, tasks: [{name: t, driver: raw_exec}]}]}
  web:
    type: nomad:Job
    properties:
      detach: false
      spec:
        id: web
        namespace: NAMESPACE
        update: {minHealthyTime: 1s, autoRevert: false}
        groups:
          - name: web
            count: 1
            networks: [{ports: [{name: http}]}]
            tasks:
              - name: app
                rawExec:
                  command: /bin/sh
                  args: [-c, "echo port $${NOMAD_PORT_http} $GREETING; exec sleep 600"]
                env:
                  GREETING: hello
                  SEED: ${seed.modifyIndex}
                  PASSWORD: {fn::secret: ` + password + `}
                resources: {cpu: 20, memory: 32}
outputs:
  count: ${web.spec.groups[0].count}
`

// editor rewrites a stack's program, one replacement after another.
func editor(t *testing.T, s *harness.Stack, text string) func(pairs ...string) {
	s.Program(text)
	return func(pairs ...string) {
		t.Helper()
		for i := 0; i < len(pairs); i += 2 {
			require.Contains(t, text, pairs[i])
			text = strings.ReplaceAll(text, pairs[i], pairs[i+1])
		}
		s.Program(text)
	}
}

func dig(value any, path ...any) any {
	for _, step := range path {
		if index, isIndex := step.(int); isIndex {
			value = value.([]any)[index]
		} else {
			value = value.(object)[step.(string)]
		}
	}
	return value
}

func TestATypedJobThroughItsLifeThroughTheCLI(t *testing.T) {
	t.Parallel()
	cluster := harness.Nomad(t)
	namespace := cluster.Namespace(t)
	query := &api.QueryOptions{Namespace: namespace}
	s := cluster.Stack(t, "")
	edit := editor(t, s, strings.ReplaceAll(webProgram, "NAMESPACE", namespace))
	leaksNothing := func(result harness.Result) harness.Result {
		t.Helper()
		require.NotContains(t, result.Output+strings.Join(result.Messages, "")+s.StateText(), password)
		return result
	}

	preview := leaksNothing(s.Preview())
	require.Regexp(t, `SEED\s*: \[unknown\]`, preview.Output)
	leaksNothing(s.Up())
	require.Equal(t, password, liveJob(t, cluster, namespace, "web").TaskGroups[0].Tasks[0].Env["PASSWORD"])
	require.Equal(t, 1.0, s.StoredOutputs()["count"], "a secret does not spread to its neighbours")
	for _, stored := range []object{s.Resource("web").Inputs, s.Resource("web").Outputs} {
		env := dig(stored, "spec", "groups", 0, "tasks", 0, "env")
		require.True(t, harness.IsSecret(dig(env, "PASSWORD")))
		require.Equal(t, "hello", dig(env, "GREETING"))
	}
	require.Equal(t, "", s.Resource("web").Outputs["jobspec"])

	allocations, _, err := cluster.API.Jobs().Allocations("web", false, query)
	require.NoError(t, err)
	log, err := cluster.API.Raw().Response("/v1/client/fs/logs/"+allocations[0].ID+"?task=app&type=stdout&plain=true", query)
	require.NoError(t, err)
	printed, err := io.ReadAll(log)
	require.NoError(t, err)
	require.Regexp(t, `^port \d+ hello`, string(printed))

	source, _, err := cluster.API.Jobs().Submission("web", 0, query)
	require.NoError(t, err)
	require.Contains(t, source.Source, "GREETING = \"hello\"\n        PASSWORD = var.secret_1\n")
	s.Steady("--refresh")

	edit("GREETING: hello", "GREETING: hi")
	preview = leaksNothing(s.Preview())
	require.Equal(t, map[string][]string{"web": {"update"}}, preview.Steps)
	require.Regexp(t, `~ GREETING\s*: "hello" => "hi"`, preview.Output)
	require.NotContains(t, preview.Output, "/bin/sh", "only the changed field is shown")
	require.Contains(t, preview.Output, `Env[GREETING]: "hello" => "hi"`, "Nomad's plan")
	edit("GREETING: hi", "GREETING: hello")

	_, _, err = cluster.API.Jobs().Scale("web", "web", new(0), "", false, nil, &api.WriteOptions{Namespace: namespace})
	require.NoError(t, err)
	require.Equal(t, map[string][]string{"web": {"update"}}, leaksNothing(s.Up("--refresh")).Steps)
	require.Equal(t, 1, *liveJob(t, cluster, namespace, "web").TaskGroups[0].Count)

	edit("id: web", "id: web2", `triggers: {generation: "1"}`, `triggers: {generation: "2"}`)
	require.Contains(t, s.Preview().Steps["web"], "replace", "although another field is unknown")
	require.Contains(t, leaksNothing(s.Up()).Steps["web"], "replace")
	require.True(t, *liveJob(t, cluster, namespace, "web").Stop)

	s.Up("--replace", s.Resource("web").URN)
	require.False(t, *liveJob(t, cluster, namespace, "web2").Stop)

	edit("echo port", "echo no login with $PASSWORD >&2; exit 3; echo",
		"count: 1\n", "count: 1\n            restart: {attempts: 0, mode: fail}\n",
		"autoRevert: false", "healthyDeadline: 3s, progressDeadline: 6s")
	require.Contains(t, leaksNothing(s.Fail("up")).Output, "no login with [secret]")
	require.Equal(t, "fail", dig(s.Resource("web").Outputs, "spec", "groups", 0, "restart", "mode"))

	s.Destroy()
	require.True(t, *liveJob(t, cluster, namespace, "web2").Stop)
}

const asHCL = `
      jobspec: |
        job "api" {
          meta { owner = "team-one" }
          group "api" {
            count = 2
            task "app" {
              driver = "docker"
              config {
                image = "api:1"
                args  = ["-port", 8080]
                logging { type = "json-file" }
              }
            }
          }
        }`

const asSpec = `
      spec:
        id: api
        meta: {owner: team-one}
        groups:
          - name: api
            count: 2
            tasks: [{name: app, ` + asConfig + `}]`

const (
	asConfig = `driver: docker, config: {image: "api:1", args: [-port, 8080], logging: {type: json-file}}`
	// The typed form has only strings in args.
	asDocker = `docker: {image: "api:1", args: [-port, "8080"], logging: {type: json-file}}`
)

func TestChangesThatMakeNoNewVersion(t *testing.T) {
	t.Parallel()
	cluster := idle(t)
	namespace := cluster.Namespace(t)
	s := cluster.Stack(t, "")
	edit := editor(t, s, "resources:\n  api:\n    type: nomad:Job\n    options: {}\n    properties:\n      namespace: "+namespace+asHCL)
	updates := func() harness.Result {
		t.Helper()
		result := s.Up()
		require.Equal(t, map[string][]string{"api": {"update"}}, result.Steps, result.Output)
		return result
	}
	s.Up()
	require.Nil(t, s.Resource("api").Outputs["spec"])

	edit(asHCL, asSpec)
	updates()

	edit(asConfig, asDocker)
	require.Contains(t, s.Preview().Output, `job "api" is unchanged`)
	updates()

	edit("options: {}", `options: {ignoreChanges: ["spec.groups[0].count"]}`, "count: 2", "count: 5")
	s.Steady()

	edit("owner: team-one", "owner: {fn::secret: team-one}")
	require.Contains(t, updates().Output, "Nomad still holds the source")
	require.NotContains(t, s.StateText(), "team-one")

	edit(`["spec.groups[0].count"]`, "[]", "count: 5", "count: 2", "{fn::secret: team-one}", "team-one", asDocker, asConfig, asSpec, asHCL)
	updates()
	require.Nil(t, s.Resource("api").Outputs["spec"])
	require.Zero(t, *liveJob(t, cluster, namespace, "api").Version)

	edit(asHCL, asSpec, "id: api\n", "id: api\n        type: batch\n")
	require.Equal(t, "delete-replaced", s.Up().Steps["api"][0])
	require.Equal(t, "batch", *liveJob(t, cluster, namespace, "api").Type)
}

func TestMistakesFailInPreview(t *testing.T) {
	t.Parallel()
	valid := object{"id": "j", "groups": []object{{"name": "g", "tasks": []object{{"name": "t", "driver": "exec"}}}}}
	for want, properties := range map[string]object{
		"set either spec or jobspec":              {},
		"spec and jobspec are both set":           {"spec": valid, "jobspec": "job \"j\" {}"},
		"json and hcl2 apply to jobspec only":     {"spec": valid, "hcl2": object{"allowFs": true}},
		"Missing job task groups":                 {"spec": object{"id": "j"}},
		"spec.update.stagger: must be a duration": {"spec": object{"id": "j", "update": object{"stagger": "5"}}},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			s := idle(t).Stack(t, "")
			declare(t, s, object{}, map[string]object{"j": jobResource(properties)})
			require.Contains(t, s.Fail("preview").Output, want)
		})
	}
}
