// Package job_test runs the Job resource through the real engine against real agents.
package job_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

type object = map[string]any

// project is a stack whose program the test edits as data, with a namespace of its own.
type project struct {
	*harness.Stack
	t         *testing.T
	cluster   *harness.Cluster
	namespace string

	resources          map[string]object
	variables, outputs object
}

func newProject(t *testing.T, cluster *harness.Cluster) *project {
	return &project{
		Stack: cluster.Stack(t, ""), t: t, cluster: cluster, namespace: cluster.Namespace(t),
		resources: map[string]object{}, variables: object{}, outputs: object{},
	}
}

func start(t *testing.T) *project {
	t.Parallel()
	return newProject(t, harness.Nomad(t))
}

func onBothVersions(t *testing.T, test func(*testing.T, *project)) {
	t.Parallel()
	for name, cluster := range map[string]func(testing.TB) *harness.Cluster{"current": harness.Nomad, "old": harness.OldNomad} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newProject(t, cluster(t)))
		})
	}
}

func (p *project) write() {
	text, err := yaml.Marshal(object{"resources": p.resources, "variables": p.variables, "outputs": p.outputs})
	require.NoError(p.t, err)
	p.Program(string(text))
}

func (p *project) declare(name, token string, properties object) {
	p.resources[name] = object{"type": "nomad:" + token, "properties": properties}
	p.write()
}

// job declares a Job in the project's namespace.
func (p *project) job(name string, jobspec any, more ...object) {
	p.declare(name, "Job", object{"jobspec": jobspec, "namespace": p.namespace})
	for _, properties := range more {
		p.set(name, properties)
	}
}

// set changes properties of a resource; nil removes one.
func (p *project) set(name string, properties object) {
	all := p.resources[name]["properties"].(object)
	maps.Copy(all, properties)
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == nil })
	p.write()
}

func (p *project) options(name string, options object) {
	p.resources[name]["options"] = options
	p.write()
}

func (p *project) remove(names ...string) {
	for _, name := range names {
		delete(p.resources, name)
	}
	p.write()
}

// proxy puts a recording, fault-injecting proxy before the real agent.
func (p *project) proxy() *harness.Proxy {
	proxy := p.cluster.Proxy(p.t)
	p.Setenv("NOMAD_ADDR", proxy.Address)
	return proxy
}

// upAll goes on after a failure, which at least one resource must meet.
func (p *project) upAll() harness.Result {
	p.t.Helper()
	return p.Fail("up", "--continue-on-error")
}

func (p *project) output(name, property string) any {
	p.t.Helper()
	return p.Resource(name).Outputs[property]
}

// errorOf returns why a resource that is in the state failed.
func (p *project) errorOf(name string) string {
	p.t.Helper()
	failures := p.Resource(name).InitErrors
	require.NotEmpty(p.t, failures, "%s did not fail", name)
	return strings.Join(failures, "\n")
}

func (p *project) reading() *api.QueryOptions { return &api.QueryOptions{Namespace: p.namespace} }
func (p *project) writing() *api.WriteOptions { return &api.WriteOptions{Namespace: p.namespace} }

func (p *project) live(id string) *api.Job {
	p.t.Helper()
	job, _, err := p.cluster.API.Jobs().Info(id, p.reading())
	require.NoError(p.t, err)
	return job
}

func (p *project) version(id string) int {
	p.t.Helper()
	return int(*p.live(id).Version)
}

// ids lists the jobs of the namespace that are not stopped.
func (p *project) ids() []string {
	jobs, _, err := p.cluster.API.Jobs().List(p.reading())
	require.NoError(p.t, err)
	var ids []string
	for _, job := range jobs {
		if !job.Stop {
			ids = append(ids, job.ID)
		}
	}
	return ids
}

// allocations returns the sorted IDs of a job's allocations in a client status.
func (p *project) allocations(id, status string) []string {
	all, _, err := p.cluster.API.Jobs().Allocations(id, false, p.reading())
	require.NoError(p.t, err)
	var ids []string
	for _, allocation := range all {
		if allocation.ClientStatus == status {
			ids = append(ids, allocation.ID)
		}
	}
	slices.Sort(ids)
	return ids
}

// register, edit, stop and purge change a job outside the stack.
func (p *project) register(hcl string) {
	p.t.Helper()
	job, err := p.cluster.API.Jobs().ParseHCL(hcl, false)
	require.NoError(p.t, err)
	_, _, err = p.cluster.API.Jobs().Register(job, p.writing())
	require.NoError(p.t, err)
}

func (p *project) edit(id string, change func(*api.Job)) {
	p.t.Helper()
	job := p.live(id)
	change(job)
	_, _, err := p.cluster.API.Jobs().Register(job, p.writing())
	require.NoError(p.t, err)
}

func (p *project) stop(id string)  { p.deregister(id, false) }
func (p *project) purge(id string) { p.deregister(id, true) }

func (p *project) deregister(id string, purge bool) {
	_, _, err := p.cluster.API.Jobs().Deregister(id, purge, p.writing())
	require.NoError(p.t, err)
}

// spec is a job with the one group "app" and the one task "main", which runs a shell script.
type spec struct {
	id, kind, script string
	// These are more HCL for the file and for each level of the job.
	top, job, group, task string
}

const (
	quickly = `update { min_healthy_time = "1s" }`
	// once makes a crash final.
	once = "restart {\nattempts = 0\nmode = \"fail\"\n}"
	// never keeps a job from running, for tests that need only its definition.
	never = "constraint {\nattribute = \"${attr.kernel.name}\"\nvalue = \"plan9\"\n}"
	// noReschedule is for service and batch jobs.
	noReschedule = "reschedule {\nattempts = 0\nunlimited = false\n}"
)

func (s spec) hcl() string {
	if s.script == "" {
		s.script = "exec sleep 3600"
	}
	if s.kind != "" {
		s.job += fmt.Sprintf("\ntype = %q", s.kind)
	}
	return fmt.Sprintf(`%s
job %q {
  %s
  group "app" {
    %s
    task "main" {
      driver = "raw_exec"
      config {
        command = "/bin/sh"
        args    = ["-c", %q]
      }
      %s
    }
  }
}
`, s.top, s.id, s.job, s.group, s.script, s.task)
}

// MarshalYAML keeps Pulumi YAML from interpolating the job's own ${...}.
func (s spec) MarshalYAML() (any, error) { return literal(s.hcl()), nil }

func literal(text string) string { return strings.ReplaceAll(text, "$", "$$") }

func lines(parts ...string) string { return strings.Join(parts, "\n") }

func env(name, value string) string { return fmt.Sprintf("env { %s = %q }", name, value) }

func vars(values object) object { return object{"hcl2": object{"vars": values}} }

var waited = object{"detach": false}

// updates is the Steps of a command that updates these resources and no others.
func updates(names ...string) map[string][]string {
	steps := map[string][]string{}
	for _, name := range names {
		steps[name] = []string{"update"}
	}
	return steps
}

func requireAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		require.True(t, strings.Contains(text, part), "%q is not in:\n%s", part, text)
	}
}

func requireNone(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		require.False(t, strings.Contains(text, part), "%q is in:\n%s", part, text)
	}
}
