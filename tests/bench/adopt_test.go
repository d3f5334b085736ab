package bench_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// BenchmarkAdopt adopts a cluster of 100 jobs and one of 1,000, by their sources and as typed jobs. It
// also times -check, with a stack that has every job.
func BenchmarkAdopt(b *testing.B) {
	const runs = 3
	counts := sizes(b, "BENCH_ADOPT_JOBS", "100,1000")
	few, many := counts[0], counts[len(counts)-1]
	cluster := harness.Start(b, sandbox.AgentConfig{Role: sandbox.Server})
	forms := map[string][]string{"source": {"-language", "python"}, "typed": {"-language", "go", "-typed"}}
	figures, registered := map[string]float64{}, 0
	for _, jobs := range counts {
		for ; registered < jobs; registered++ {
			registerWithSource(b, cluster, service(jobID(registered), nowhere))
		}
		for form, flags := range forms {
			var times []time.Duration
			for range runs {
				took, megabytes := adoptAll(b, cluster, jobs, flags)
				times, figures[form+"-MB"] = append(times, took), max(figures[form+"-MB"], megabytes)
			}
			slices.Sort(times)
			figures[fmt.Sprint(form, "-s/", jobs, "-jobs")] = times[runs/2].Seconds()
		}
	}
	figures["check-s"] = timeCheck(b, cluster, runs).Seconds()
	figures["check/adopt"] = figures["check-s"] / figures[fmt.Sprint("source-s/", many, "-jobs")]
	for form := range forms {
		figures[form+"-growth"] = figures[fmt.Sprint(form, "-s/", many, "-jobs")] / figures[fmt.Sprint(form, "-s/", few, "-jobs")]
	}
	report(b, figures)
}

// timeCheck returns the median time of -check, given the export of a stack that has imported the whole cluster.
func timeCheck(b *testing.B, cluster *harness.Cluster, runs int) time.Duration {
	plugin, err := sandbox.Bin(pluginName)
	require.NoError(b, err)
	run := func(flags ...string) {
		cmd := exec.Command(plugin, append([]string{"adopt"}, flags...)...)
		cmd.Env = cluster.Env()
		output, err := cmd.CombinedOutput()
		require.NoError(b, err, "%s", output)
	}
	// A project is named after its folder.
	project, export := filepath.Join(b.TempDir(), harness.ProjectName), filepath.Join(b.TempDir(), "stack.json")
	s := cluster.Stack(b, "")
	run("-language", "yaml", "-out", project)
	require.NoError(b, os.Remove(filepath.Join(s.Dir, "Pulumi.yaml")))
	require.NoError(b, os.CopyFS(s.Dir, os.DirFS(project)))
	// Writing the state after each of the imports would take minutes.
	s.Env = append(s.Env, skipCheckpoints)
	s.Up()
	s.Run("stack", "export", "--file", export)
	times := make([]time.Duration, runs)
	for i := range times {
		times[i] = timed(func() { run("-check", "-except", export) })
	}
	slices.Sort(times)
	return times[runs/2]
}

func registerWithSource(b *testing.B, cluster *harness.Cluster, hcl string) {
	job, err := cluster.API.Jobs().ParseHCL(hcl, false)
	require.NoError(b, err)
	_, _, err = cluster.API.Jobs().RegisterOpts(job, &api.RegisterOptions{Submission: &api.JobSubmission{Source: hcl, Format: "hcl2"}}, nil)
	require.NoError(b, err)
}

// adoptAll returns how long the command took, and the most memory that it and its child processes held together.
func adoptAll(b *testing.B, cluster *harness.Cluster, jobs int, flags []string) (took time.Duration, megabytes float64) {
	plugin, err := sandbox.Bin(pluginName)
	require.NoError(b, err)
	var output bytes.Buffer
	cmd := exec.Command(plugin, append([]string{"adopt", "-out", b.TempDir()}, flags...)...)
	cmd.Env, cmd.Stdout, cmd.Stderr = cluster.Env(), &output, &output
	took = timed(func() {
		require.NoError(b, cmd.Start())
		ended := make(chan error)
		go func() { ended <- cmd.Wait() }()
		for {
			select {
			case err := <-ended:
				require.NoError(b, err, &output)
				return
			case <-time.After(20 * time.Millisecond):
				megabytes = max(megabytes, familyPeak(strconv.Itoa(cmd.Process.Pid)))
			}
		}
	})
	require.Contains(b, output.String(), fmt.Sprintf("%5d job\n", jobs))
	require.NotContains(b, output.String(), "Notes:")
	require.Positive(b, megabytes, "the command was not seen in /proc; this benchmark needs Linux")
	return took, megabytes
}

// familyPeak adds up the peaks of a process and its children, and so counts the program's text several times.
func familyPeak(process string) (megabytes float64) {
	family := []string{process}
	lists, _ := filepath.Glob(filepath.Join("/proc", process, "task", "*", "children"))
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		family = append(family, strings.Fields(string(text))...)
	}
	for _, member := range family {
		status, _ := os.ReadFile(filepath.Join("/proc", member, "status"))
		if match := peakResident.FindSubmatch(status); match != nil {
			kilobytes, _ := strconv.ParseFloat(string(match[1]), 64)
			megabytes += kilobytes * 1024 / 1e6
		}
	}
	return megabytes
}
