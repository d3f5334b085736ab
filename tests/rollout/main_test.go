// Package rollout tests how a wait for a job ends, and what it says.
package rollout

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// job has the one group "app" with the one task "main", which runs a shell script.
type job struct {
	id, kind, script string
	// These are more HCL for each level of the job.
	top, group, task string
}

const (
	serve = "exec sleep 3600"
	once  = "restart {\nattempts = 0\nmode = \"fail\"\n}\n"
	final = once + "reschedule {\nattempts = 0\nunlimited = false\n}\n"
)

func update(more string) string { return "update {\nmin_healthy_time = \"1s\"\n" + more + "\n}" }

func (j job) hcl() string {
	return fmt.Sprintf(`job %q {
  type = %q
  %s
  group "app" {
    %s
    task "main" {
      driver = "raw_exec"
      config {
        command = "/bin/sh"
        args    = ["-c", %q]
      }
      resources {
        cpu    = 10
        memory = 16
      }
      %s
    }
  }
}`, j.id, j.kind, j.top, j.group, j.script, j.task)
}

// in returns the job as a resource that is waited for, named after its ID.
func (j job) in(namespace string, properties ...string) string {
	return fmt.Sprintf("  %s:\n    type: nomad:Job\n    properties: {namespace: %s, detach: false, jobspec: %s, %s}\n",
		j.id, namespace, strconv.Quote(j.hcl()), strings.Join(properties, ", "))
}

func program(resources ...string) string { return "resources:\n" + strings.Join(resources, "") }

func errorOf(t *testing.T, s *harness.Stack, name string) string {
	t.Helper()
	failures := s.Resource(name).InitErrors
	require.NotEmpty(t, failures, "%s did not fail", name)
	return strings.Join(failures, "\n")
}

// rewriteEach lets Nomad answer with a list, and edits its members.
func rewriteEach(edit func(member map[string]any)) harness.Fault {
	return func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		r.Header.Set("Accept-Encoding", "identity")
		reply := httptest.NewRecorder()
		nomad.ServeHTTP(reply, r)
		var members []map[string]any
		decoder := json.NewDecoder(reply.Body)
		decoder.UseNumber()
		_ = decoder.Decode(&members)
		for _, member := range members {
			edit(member)
		}
		maps.Copy(w.Header(), reply.Header())
		w.Header().Del("Content-Length")
		w.WriteHeader(reply.Code)
		_ = json.NewEncoder(w).Encode(members)
	}
}
