package guides

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

const terraformHeader = `
terraform {
  required_providers {
    nomad = { source = "local/test/nomad" }
  }
}
`

const terraformResources = `
resource "nomad_namespace" "team" {
  name = "team"
}

resource "nomad_job" "web" {
  jobspec = <<-EOT
    job "web" {
      namespace = "${nomad_namespace.team.name}"
      group "web" {
        task "web" {
          driver = "docker"
          config {
            image = "busybox:1.37"
          }
        }
      }
    }
  EOT
}
`

func TestTerraformGuide(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, sandbox.AgentConfig{Role: sandbox.Server})
	r := newReader(t, c.Env()...)
	r.install("terraform", "tofu")
	plugin, err := sandbox.Bin("terraform-provider-nomad")
	require.NoError(t, err)
	// An override needs no init, so no registry is asked.
	r.save("tofurc", fmt.Sprintf("provider_installation {\n dev_overrides {\n  \"local/test/nomad\" = %q\n }\n}\n", filepath.Dir(plugin)))
	r.save("main.tf", terraformHeader+terraformResources)
	r.run("export TF_CLI_CONFIG_FILE=$PWD/tofurc\nterraform apply -auto-approve")

	r.follow("guides/from-terraform.md")

	r.save("main.tf", terraformHeader)
	r.run("terraform apply -auto-approve")
	c.RequireLive(t, "/v1/job/web?namespace=team", `{Version: 0, Stop: false}`)
	require.Contains(t, r.run("pulumi -C infra stack --show-urns"), "nomad:index/job:Job")
}
