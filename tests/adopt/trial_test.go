package adopt_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
	"github.com/puluminomad/pulumi-nomad/tests/program"
)

// shellJob fails at its task's first failure.
func shellJob(id, jobType, script string) string {
	return fmt.Sprintf(`job %q {
  type = %q
  group "g" {
    restart {
      attempts = 0
      mode     = "fail"
    }
    task "t" {
      driver = "raw_exec"
      config {
        command = "/bin/sh"
        args    = ["-c", %q]
      }
    }
  }
}`, id, jobType, script)
}

const templateWithReads = `driver = "docker"
      template {
        destination = "local/app"
        data        = "{{ key \"app/mode\" }}{{ with secret \"kv/data/app\" }}{{ .Data.data.key }}{{ end }}"
      }`

func TestATrialIsProtectedWaitsForItsEditsAndCanBeDropped(t *testing.T) {
	t.Parallel()
	c := harness.Nomad(t)
	namespace := c.Namespace(t)
	const serves = "exec sleep 300"
	service := strings.Replace(shellJob("web", "service", serves), "group", `update {
    min_healthy_time  = "1s"
    healthy_deadline  = "4s"
    progress_deadline = "5s"
  }
  group`, 1)
	reader := strings.Replace(small("reader", ""), `driver = "docker"`, templateWithReads, 1)
	for _, text := range []string{service, shellJob("seed", "batch", "true"), reader} {
		runWithCLI(t, c, namespace, harness.JobFile{Text: text})
	}
	harness.Eventually(t, "the service runs and the batch job has finished", func() bool {
		return len(c.Running(t, namespace, "web")) == 1 && c.Get(t, "/v1/job/seed?namespace="+namespace)["Status"] == "dead"
	})

	p := adopt(t, c.Env(), "yaml", "-namespace", namespace, "-kind", "job")
	for _, text := range []string{p.summary, p.files["README.md"]} {
		for _, line := range []string{
			"job (a batch job that has finished; once Nomad collects it, a stack would run it again): seed@" + namespace,
			"Consul key app/mode: reader@" + namespace, "Vault path kv/data/app: reader@" + namespace,
			"`pulumi destroy` would stop every imported job", "They are protected", "pulumi stack rm --force",
		} {
			require.Contains(t, text, line)
		}
	}
	s := program.Open(t, c, p.dir)
	// No node takes the job reader, so a wait for it would fail.
	require.Len(t, s.Up().Steps, 2)
	require.Contains(t, s.Fail("destroy").Output, "protect")
	c.RequireLive(t, "/v1/job/web?namespace="+namespace, "{Stop: false, Version: 0}")

	s.WriteFile("jobs/"+namespace+"-web.nomad.hcl", strings.Replace(service, serves, "exit 1", 1))
	require.Contains(t, s.Fail("up").Output, namespace+"-web-job")
	c.RequireLive(t, "/v1/job/web?namespace="+namespace, "{Version: 1, Stable: false}")

	s.Run("stack", "rm", "--force", "--yes", harness.StackName)
	c.RequireLive(t, "/v1/job/web?namespace="+namespace, "{Stop: false}")
}
