// Package pack_test runs getPack and Pack through the engine. The renderer has its own tests.
package pack_test

import (
	"fmt"
	"path"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// The names of the children of a Pack called shop.
const (
	web    = "shop/templates/web.nomad.tpl"
	worker = "shop/templates/worker.nomad.tpl"
)

// service is a job that is healthy at once. top and env are HCL for the job and for its task's environment.
func service(id, top, env string) string {
	return fmt.Sprintf(`job %q {
  %s
  update { min_healthy_time = "1s" }
  group "app" {
    task "main" {
      driver = "raw_exec"
      env {
        %s
      }
      config {
        command = "/bin/sleep"
        args    = ["3600"]
      }
      resources {
        cpu    = 10
        memory = 16
      }
    }
  }
}
`, id, top, env)
}

// packFiles returns a pack in a folder, after which it is named. Templates are keyed by their bare names.
func packFiles(folder, variables string, templates map[string]string) map[string]string {
	files := map[string]string{
		folder + "/metadata.hcl":  fmt.Sprintf("app { url = \"\" }\npack {\nname = %q\nversion = \"1.0.0\"\n}\n", path.Base(folder)),
		folder + "/variables.hcl": variables,
	}
	for name, text := range templates {
		files[folder+"/templates/"+name+".nomad.tpl"] = text
	}
	return files
}

func writePack(s *harness.Stack, folder, variables string, templates map[string]string) {
	for name, text := range packFiles(folder, variables, templates) {
		s.WriteFile(name, text)
	}
}

func liveJob(t *testing.T, namespace, id string) *api.Job {
	t.Helper()
	job, _, err := harness.Nomad(t).API.Jobs().Info(id, &api.QueryOptions{Namespace: namespace})
	require.NoError(t, err)
	return job
}

func envOf(job *api.Job) map[string]string { return job.TaskGroups[0].Tasks[0].Env }
