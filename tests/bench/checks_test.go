package bench_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// mostTimesUnchecked is how much longer a preview may take with the checks than without.
const mostTimesUnchecked = 1.1

// container has ports, interpolations, a host path, templates and a variable for the rules to look at. It fits on no node.
const container = `job "%[1]s" {
  datacenters = ["nowhere"]
  meta { release = "%[2]s" }
  group "app" {
    network {
      port "http" {}
    }
    task "main" {
      driver = "docker"
      config {
        image   = "127.0.0.1:9/app:1"
        ports   = ["http"]
        args    = ["--listen", "$${NOMAD_ADDR_http}", "--release", "$${NOMAD_META_release}"]
        volumes = ["/srv/app:/data"]
        labels { team = "web" }
      }
      template {
        destination = "secrets/env"
        env         = true
        data        = <<-EOT
          {{ with nomadVar "nomad/jobs/%[1]s" }}
          PASSWORD={{ .password }}
          {{ end }}
        EOT
      }
      template {
        destination = "local/upstreams"
        data        = <<-EOT
%[3]s
        EOT
      }
    }
  }
}`

func containers(b *testing.B, jobs int, namespace, release string, skipChecks []string) string {
	upstreams := strings.Repeat(`{{ range nomadService "db" }}server {{ .Address }}:{{ .Port }};{{ end }}`+"\n", 20)
	resources := object{}
	for i := range jobs {
		resources[jobID(i)] = object{"type": "nomad:Job", "properties": object{
			"jobspec": fmt.Sprintf(container, jobID(i), release, upstreams), "namespace": namespace, "skipChecks": skipChecks,
		}}
	}
	text, err := yaml.Marshal(object{"resources": resources})
	require.NoError(b, err)
	return string(text)
}

// BenchmarkChecks previews changed jobs with all rules and with none, in turns, and compares the quickest of each.
func BenchmarkChecks(b *testing.B) {
	jobs := sizes(b, "BENCH_JOBS", "100")[0]
	cluster := harness.Start(b, sandbox.AgentConfig{})
	namespace := cluster.Namespace(b)
	for i := range jobs {
		variable := &api.Variable{Path: "nomad/jobs/" + jobID(i), Items: api.VariableItems{"password": "a"}}
		_, _, err := cluster.API.Variables().Create(variable, &api.WriteOptions{Namespace: namespace})
		require.NoError(b, err)
	}
	s := cluster.Stack(b, containers(b, 1, namespace, "old", []string{"no such rule"}))
	_, names, _ := strings.Cut(s.Fail("preview").Output, "the rules are ")
	names, _, _ = strings.Cut(names, "\n")
	allRules := strings.Split(names, ", ")
	s.Program(containers(b, jobs, namespace, "old", nil))
	s.Up()
	s.Setenv("GOGC", "")

	var checked, unchecked []time.Duration
	preview := func(skipChecks []string) time.Duration {
		s.Program(containers(b, jobs, namespace, "new", skipChecks))
		return timed(func() { require.Len(b, s.Run("preview").Steps, jobs) })
	}
	for range sizes(b, "BENCH_ROUNDS", "5")[0] {
		checked = append(checked, preview(nil))
		unchecked = append(unchecked, preview(allRules))
	}
	ratio := slices.Min(checked).Seconds() / slices.Min(unchecked).Seconds()
	assert.Less(b, ratio, mostTimesUnchecked)
	report(b, map[string]float64{"s": slices.Min(checked).Seconds(), "times-unchecked": ratio})
}
