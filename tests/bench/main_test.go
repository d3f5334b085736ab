// Package bench_test measures the figures in docs/performance.md. Each is a ratio within one run, so
// that it says little about the machine and much about the provider.
package bench_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

const pluginName = "pulumi-resource-nomad"

func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == pluginName {
		serveIdleProvider()
		return
	}
	harness.Main(m)
}

// sizes reads a list of numbers, separated by commas, from the environment.
func sizes(b *testing.B, variable, fallback string) []int {
	var numbers []int
	for text := range strings.SplitSeq(cmp.Or(os.Getenv(variable), fallback), ",") {
		n, err := strconv.Atoi(strings.TrimSpace(text))
		require.NoError(b, err, "%s holds numbers, separated by commas", variable)
		require.Positive(b, n, variable)
		numbers = append(numbers, n)
	}
	return numbers
}

func jobID(i int) string { return fmt.Sprintf("job%d", i) }

// service is a job with one small task. more is HCL for the job's own level.
func service(id, more string) string {
	return fmt.Sprintf(`job %q {
  %s
  group "app" {
    ephemeral_disk { size = 10 }
    task "main" {
      driver = "raw_exec"
      config {
        command = "/bin/sleep"
        args    = ["3600"]
      }
      logs {
        disabled      = true
        max_files     = 1
        max_file_size = 1
      }
      resources {
        cpu    = 10
        memory = 10
      }
    }
  }
}
`, id, more)
}

const (
	quickly = `update { min_healthy_time = "1s" }`
	nowhere = `datacenters = ["nowhere"]`
)

type object = map[string]any

// program declares n services. options, if not nil, gives each its resource options, and makes the
// update wait for them.
func program(b *testing.B, n int, namespace, hcl string, options func(i int) object) string {
	resources := object{}
	for i := range n {
		properties := object{"jobspec": service(jobID(i), hcl), "namespace": namespace}
		resource := object{"type": "nomad:Job", "properties": properties}
		if options != nil {
			properties["detach"], resource["options"] = false, options(i)
		}
		resources[jobID(i)] = resource
	}
	text, err := yaml.Marshal(object{"resources": resources})
	require.NoError(b, err)
	return string(text)
}

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

// report replaces the time of the whole benchmark, most of which is setting up, with figures by unit.
func report(b *testing.B, figures map[string]float64) {
	b.ReportMetric(0, "ns/op")
	for unit, figure := range figures {
		b.ReportMetric(figure, unit)
	}
}
