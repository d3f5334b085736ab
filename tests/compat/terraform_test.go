// Package compat tests that the provider can stand in for pulumi-nomad 2.6.1 and for the Terraform
// provider inside it. The tests that need their schema and stored state have the build tag shared.
package compat

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
	"github.com/puluminomad/pulumi-nomad/upstream"
)

func TestMain(m *testing.M) { harness.Main(m) }

func TestTerraformSchemaIsValid(t *testing.T) {
	require.NoError(t, upstream.Provider().InternalValidate())
}

const configuration = `
terraform {
  required_providers {
    nomad = { source = "local/test/nomad" }
  }
}

variable "greeting" {}

resource "nomad_namespace" "team" {
  name = "tofu"
}

resource "nomad_variable" "secret" {
  namespace        = nomad_namespace.team.name
  path             = "nomad/jobs/web"
  items_wo         = jsonencode({ password = "hush-${var.greeting}" })
  items_wo_version = length(var.greeting)
}

resource "nomad_job" "web" {
  detach           = false
  purge_on_destroy = true
  jobspec          = <<-EOT
    job "web" {
      namespace = "${nomad_namespace.team.name}"
      update {
        min_healthy_time = "1s"
      }
      group "web" {
        task "web" {
          driver = "raw_exec"
          config {
            command = "/bin/sleep"
            args    = ["3600"]
          }
          env {
            GREETING = "${var.greeting}"
          }
        }
      }
    }
  EOT
}
`

func TestOpenTofuAppliesAndDestroys(t *testing.T) {
	t.Parallel()
	c, dir := harness.Nomad(t), t.TempDir()
	tofu, err := sandbox.Bin("tofu")
	require.NoError(t, err)
	plugin, err := sandbox.Bin("terraform-provider-nomad")
	require.NoError(t, err)
	// An override needs no init, so no registry is asked.
	settings := fmt.Sprintf("provider_installation {\n dev_overrides {\n  \"local/test/nomad\" = %q\n }\n}\n", filepath.Dir(plugin))
	for name, text := range map[string]string{"main.tf": configuration, "tofurc": settings} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	run := func(greeting string, args ...string) {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), tofu, append(args, "-no-color", "-input=false", "-var", "greeting="+greeting)...)
		cmd.Dir = dir
		cmd.Env = append(slices.Concat(sandbox.Environ(), c.Env()), "HOME="+dir, "TF_CLI_CONFIG_FILE="+filepath.Join(dir, "tofurc"))
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, "tofu %s:\n%s", args, output)
	}
	const job, variable = "/v1/job/web?namespace=tofu", "/v1/var/nomad/jobs/web?namespace=tofu"
	for _, greeting := range []string{"hi", "hello"} {
		run(greeting, "apply", "-auto-approve")
		c.RequireLive(t, job, `{Status: running, TaskGroups: [{Tasks: [{Env: {GREETING: `+greeting+`}}]}]}`)
		c.RequireLive(t, variable, `Items: {password: hush-`+greeting+`}`)
		run(greeting, "plan", "-detailed-exitcode")
	}
	state, err := os.ReadFile(filepath.Join(dir, "terraform.tfstate"))
	require.NoError(t, err)
	require.NotContains(t, string(state), "hush")

	run("hello", "destroy", "-auto-approve")
	for _, path := range []string{job, variable, "/v1/namespace/tofu"} {
		require.False(t, c.Has(t, path), path)
	}
}
