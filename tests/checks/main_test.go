// Package checks_test previews jobs with mistakes through the real engine.
package checks_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

type object = map[string]any

// jobResource keeps Pulumi YAML from interpolating the file.
func jobResource(namespace, file string) object {
	return object{"type": "nomad:Job", "properties": object{"namespace": namespace, "jobspec": strings.ReplaceAll(file, "$", "$$")}}
}

func declare(t *testing.T, s *harness.Stack, resources map[string]object) {
	t.Helper()
	text, err := yaml.Marshal(object{"resources": resources})
	require.NoError(t, err)
	s.Program(string(text))
}

// batchJob fails for good at its task's first failure. group and task are HCL for those levels.
func batchJob(id, group, task string) string {
	return fmt.Sprintf(`job %q {
  type = "batch"
  group "g" {
    restart {
      attempts = 0
      mode     = "fail"
    }
    reschedule {
      attempts  = 0
      unlimited = false
    }
    ephemeral_disk { size = 10 }
    %s
    task "t" {
      %s
      logs {
        disabled      = true
        max_files     = 1
        max_file_size = 1
      }
      resources {
        cpu    = 10
        memory = 32
      }
    }
  }
}`, id, group, task)
}

type finding struct{ Rule, Group, Task, Place, Message string }

// preview is what `pulumi preview --json` tells a pipeline, by the names of the resources.
type preview struct {
	output   string
	warnings map[string][]string
	// findings has an entry for each job with a plan.
	findings map[string][]finding
}

func previewOf(t *testing.T, result harness.Result) preview {
	t.Helper()
	var digest struct {
		Diagnostics []struct{ URN, Message, Severity string }
	}
	_, text, _ := strings.Cut(result.Output, "{")
	require.NoError(t, json.NewDecoder(strings.NewReader("{"+text)).Decode(&digest), result.Output)
	p := preview{result.Output, map[string][]string{}, map[string][]finding{}}
	for _, diagnostic := range digest.Diagnostics {
		name := diagnostic.URN[strings.LastIndex(diagnostic.URN, ":")+1:]
		if data, isPlan := strings.CutPrefix(diagnostic.Message, "nomad-plan: "); isPlan {
			var plan struct{ Findings []finding }
			require.NoError(t, json.Unmarshal([]byte(data), &plan))
			require.NotNil(t, plan.Findings, data)
			p.findings[name] = plan.Findings
		} else if diagnostic.Severity == "warning" {
			p.warnings[name] = append(p.warnings[name], strings.TrimSpace(diagnostic.Message))
		}
	}
	return p
}

// rules returns the rules that have findings, for each job that has any.
func (p preview) rules() map[string]string {
	rules := map[string]string{}
	for name, findings := range p.findings {
		for _, f := range findings {
			rules[name] = strings.TrimSpace(rules[name] + " " + f.Rule)
		}
	}
	return rules
}
