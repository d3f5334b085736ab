package pack_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

const migration = `job "migrate" {
  type = "batch"
  meta { for = "the database" }
  group "app" {
    restart { attempts = 0 }
    reschedule { attempts = 0 }
    task "main" {
      driver = "raw_exec"
      config {
        command = "/bin/sh"
        args    = ["-c", "exit [[ var "exit" . ]]"]
      }
      resources {
        cpu    = 10
        memory = 16
      }
    }
  }
}`

func TestAFailedMigrationKeepsTheServiceOnTheOldReleaseThroughTheCLI(t *testing.T) {
	t.Parallel()
	c := harness.Nomad(t)
	namespace := c.Namespace(t)
	s := c.Stack(t, "")
	writePack(s, "shop", "variable \"release\" {}\nvariable \"exit\" {}", map[string]string{
		"migrate": migration, "off": "", "web": service("web", "", `RELEASE = "[[ var "release" . ]]"`),
	})
	declare := func(vars string) {
		s.Program(`
resources:
  shop:
    type: nomad:Pack
    properties:
      path: shop
      namespace: %s
      vars: {%s}
      templateDependsOn:
        templates/web.nomad.tpl: [templates/off.nomad.tpl]
        templates/off.nomad.tpl: [shop/templates/migrate.nomad.tpl]`, namespace, vars)
	}
	declare("release: 1, exit: 0")
	s.Up()
	require.Equal(t, []string{s.Resource("shop/templates/migrate.nomad.tpl").URN}, optionsOf(t, s, web).Dependencies)
	require.Equal(t, "the database", liveJob(t, namespace, "migrate").Meta["for"])

	declare("release: 2, exit: 3")
	require.NotContains(t, s.Fail("up", "--continue-on-error").Steps, web)
	live := liveJob(t, namespace, "web")
	require.Equal(t, "1", envOf(live)["RELEASE"])
	require.False(t, *live.Stop)

	s.WriteFile("shop/templates/off.nomad.tpl", strings.ReplaceAll(migration, `"migrate"`, `"web"`))
	require.Contains(t, s.Fail("preview").Output, `both give the job "web"`)
}
