//go:build services

// Package services runs containers beside Consul and Vault, under Nomad's default deadlines.
package services

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
	"github.com/puluminomad/pulumi-nomad/tests/volume/csiplugin"
)

func TestMain(m *testing.M) {
	csiplugin.ServeIfAsked()
	harness.Main(m)
}

// container is a service with the one group "web" and the one task "app". Its zero values make a job that works.
type container struct {
	id, image, script string
	// page is the template of what it serves, and path is what its check in Consul asks for.
	page, path string
	// These are more HCL for a block of the job.
	update, group, task string
}

const noRestart = "restart {\nattempts = 0\nmode = \"fail\"\n}"

func (c container) hcl() string {
	return fmt.Sprintf(`job %[1]q {
  update {
    min_healthy_time = "1s"
    %[2]s
  }
  group "web" {
    %[3]s
    network {
      port "http" {}
    }
    service {
      name = %[1]q
      port = "http"
      check {
        name     = "ready"
        type     = "http"
        path     = %[4]q
        interval = "1s"
        timeout  = "1s"
      }
    }
    task "app" {
      driver = "docker"
      config {
        image        = %[5]q
        network_mode = "host"
        init         = true
        command      = "/bin/sh"
        args         = ["-c", %[6]q]
      }
      template {
        destination = "local/index.html"
        data        = %[7]q
      }
      resources {
        cpu    = 10
        memory = 32
      }
      %[8]s
    }
  }
}`, c.id, c.update, c.group, cmp.Or(c.path, "/"), cmp.Or(c.image, sandbox.Image),
		cmp.Or(c.script, "exec httpd -f -h /local -p $NOMAD_ADDR_http"), cmp.Or(c.page, "hello"), c.task)
}

// in returns the job as a resource that is waited for, named after its ID.
func (c container) in(namespace string, properties ...string) string {
	return fmt.Sprintf("  %s:\n    type: nomad:Job\n    properties: {namespace: %s, detach: false, jobspec: %s, %s}\n",
		c.id, namespace, strconv.Quote(c.hcl()), strings.Join(properties, ", "))
}

func programOf(resources ...string) string { return "resources:\n" + strings.Join(resources, "") }

func errorOf(t *testing.T, s *harness.Stack, name string) string {
	t.Helper()
	failures := s.Resource(name).InitErrors
	require.NotEmpty(t, failures, "%s did not fail", name)
	return strings.Join(failures, "\n")
}

// fakeRegistry returns the address of a registry that has no image, and never answers for one with the tag "slow".
func fakeRegistry(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/slow") {
			select {
			case <-r.Context().Done():
			case <-t.Context().Done():
			}
		}
		if r.URL.Path != "/v2/" {
			http.Error(w, `{"errors": [{"code": "MANIFEST_UNKNOWN", "message": "manifest unknown"}]}`, http.StatusNotFound)
		}
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}
