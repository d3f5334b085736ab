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

// BenchmarkAdopt adopts a cluster of 100 jobs and one of 1,000, by their sources and as typed jobs.
func BenchmarkAdopt(b *testing.B) {
	const few, many, runs = 100, 1000, 3
	cluster := harness.Start(b, sandbox.AgentConfig{Role: sandbox.Server})
	forms := map[string][]string{"source": {"-language", "python"}, "typed": {"-language", "go", "-typed"}}
	figures, registered := map[string]float64{}, 0
	for _, jobs := range []int{few, many} {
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
	for form := range forms {
		figures[form+"-growth"] = figures[fmt.Sprint(form, "-s/", many, "-jobs")] / figures[fmt.Sprint(form, "-s/", few, "-jobs")]
	}
	report(b, figures)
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
