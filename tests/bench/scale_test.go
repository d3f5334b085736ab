package bench_test

import (
	"fmt"
	"runtime"
	"slices"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

var commands = []string{"up", "preview", "refresh", "destroy"}

func BenchmarkRequests(b *testing.B) {
	const jobs = 10
	cluster := harness.Start(b, sandbox.AgentConfig{})
	proxy := cluster.Proxy(b)
	s := cluster.Stack(b, program(b, jobs, cluster.Namespace(b), nowhere, nil))
	s.Setenv("NOMAD_ADDR", proxy.Address)
	figures := map[string]float64{}
	for _, command := range commands {
		proxy.Reset()
		s.Run(command)
		figures[command+"-requests/job"] = float64(len(proxy.Requests("."))) / jobs
	}
	report(b, figures)
}

// BenchmarkScale compares each command with the least that it could cost: the engine's work with a
// provider that stores the same state and does nothing, plus Nomad's own for the registers and stops.
func BenchmarkScale(b *testing.B) {
	for _, jobs := range sizes(b, "BENCH_JOBS", "100,1000") {
		b.Run(fmt.Sprint(jobs), func(b *testing.B) {
			c := newComparison(b, jobs)
			b.Run("no-checkpoints-up", func(b *testing.B) { c.measure(b, "up", skipCheckpoints) })
			b.Run("preview", func(b *testing.B) { c.measure(b, "preview") })
			b.Run("refresh", func(b *testing.B) { c.measure(b, "refresh") })
			b.Run("no-checkpoints-destroy", func(b *testing.B) { c.measure(b, "destroy", skipCheckpoints) })
			b.Run("up", func(b *testing.B) { c.measure(b, "up") })
			b.Run("destroy", func(b *testing.B) { c.measure(b, "destroy") })
		})
	}
}

const skipCheckpoints = "PULUMI_SKIP_CHECKPOINTS=true"

// comparison is the same jobs three times: through the provider, through the idle one, and through Nomad's API.
type comparison struct {
	jobs       int
	ours, idle *harness.Stack
	direct     *direct
	deployed   bool
}

func newComparison(b *testing.B, jobs int) *comparison {
	cluster := harness.Start(b, sandbox.AgentConfig{})
	namespace := cluster.Namespace(b)
	sample := cluster.Stack(b, program(b, 1, namespace, nowhere, nil))
	sample.Up()
	state := storedJob(b, sample)
	sample.Destroy()

	text := program(b, jobs, namespace, nowhere, nil)
	c := &comparison{jobs: jobs, ours: cluster.Stack(b, text), idle: cluster.Stack(b, text), direct: newDirect(b, cluster, jobs)}
	useIdleProvider(b, c.idle, state)
	return c
}

// run runs a command as a user would: the harness spares its short commands most garbage collection.
func (c *comparison) run(b *testing.B, s *harness.Stack, command string, env ...string) cost {
	usual := s.Env
	defer func() { s.Env = usual }()
	s.Env = slices.Concat(usual, []string{"GOGC="}, env)
	var result harness.Result
	spent := costOf(func() { result = s.Try(command) })
	require.NoError(b, result.Err, result.Output)
	if command == "up" || command == "destroy" {
		require.Len(b, result.Steps, c.jobs)
	} else {
		require.Empty(b, result.Steps)
	}
	return spent
}

// measure first brings the stacks to where the command starts, so that any one can be run alone.
func (c *comparison) measure(b *testing.B, command string, env ...string) {
	if c.deployed && command == "up" {
		c.runAll(b, "destroy", skipCheckpoints)
	} else if !c.deployed && command != "up" {
		c.runAll(b, "up", skipCheckpoints)
	}
	peak := watchPlugins(b)
	ours, idle, nomad := c.runAll(b, command, env...)
	plugin := peak()
	figures := map[string]float64{
		"s": ours.wall.Seconds(), "idle-s": idle.wall.Seconds(), "nomad-s": nomad.wall.Seconds(),
		"times-limit":     ours.wall.Seconds() / (idle.wall + nomad.wall).Seconds(),
		"cpu-s":           ours.cpu.Seconds(),
		"cpu-times-limit": ours.cpu.Seconds() / (idle.cpu + nomad.cpu).Seconds(),
		"plugin-MB":       plugin.megabytes,
		"plugin-cpu-s":    plugin.cpu.Seconds(), "agent-cpu-s": ours.agents.Seconds(),
		"idle-cpu-s": idle.cpu.Seconds(), "nomad-cpu-s": nomad.cpu.Seconds(),
	}
	if command == "up" {
		size := float64(len(c.ours.StateText()))
		require.InEpsilon(b, size, len(c.idle.StateText()), 0.02, "the idle provider does not store the same state")
		figures["state-B/job"] = size / float64(c.jobs)
	}
	report(b, figures)
}

func (c *comparison) runAll(b *testing.B, command string, env ...string) (ours, idle, nomad cost) {
	ours, idle = c.run(b, c.ours, command, env...), c.run(b, c.idle, command, env...)
	switch command {
	case "up":
		nomad, c.deployed = costOf(func() { c.direct.each(b, c.direct.register) }), true
	case "destroy":
		nomad, c.deployed = costOf(func() { c.direct.each(b, c.direct.stop) }), false
	}
	return ours, idle, nomad
}

// direct registers and stops jobs that are already parsed.
type direct struct {
	nomad     *api.Client
	namespace string
	jobs      []*api.Job
}

func newDirect(b *testing.B, cluster *harness.Cluster, jobs int) *direct {
	d := &direct{nomad: cluster.API, namespace: cluster.Namespace(b)}
	parsed, err := d.nomad.Jobs().ParseHCL(service(jobID(0), nowhere), false)
	require.NoError(b, err)
	for i := range jobs {
		job := *parsed
		job.ID, job.Name = new(jobID(i)), new(jobID(i))
		d.jobs = append(d.jobs, &job)
	}
	return d
}

func (d *direct) register(job *api.Job) error {
	_, _, err := d.nomad.Jobs().Register(job, &api.WriteOptions{Namespace: d.namespace})
	return err
}

func (d *direct) stop(job *api.Job) error {
	_, _, err := d.nomad.Jobs().Deregister(*job.ID, false, &api.WriteOptions{Namespace: d.namespace})
	return err
}

// each makes as many calls at once as the engine would, and waits until the scheduler has seen them all.
func (d *direct) each(b *testing.B, call func(*api.Job) error) {
	var calls errgroup.Group
	calls.SetLimit(4 * runtime.GOMAXPROCS(0))
	for _, job := range d.jobs {
		calls.Go(func() error { return call(job) })
	}
	require.NoError(b, calls.Wait())
	harness.Eventually(b, "no evaluation is pending", func() bool {
		pending, _, err := d.nomad.Evaluations().List(&api.QueryOptions{
			Namespace: d.namespace, PerPage: 1, Params: map[string]string{"status": api.EvalStatusPending},
		})
		return err == nil && len(pending) == 0
	})
}
