// Package killed_test checks that nothing runs twice, is skipped or leaks where a create has no state to
// go by: after SIGKILL, and after a rename.
package killed_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

type object = map[string]any

// site is a namespace whose tasks count their runs, and end once it is open.
type site struct {
	t              *testing.T
	cluster        *harness.Cluster
	namespace, dir string
}

func newSite(t *testing.T) site {
	t.Parallel()
	cluster := harness.Nomad(t)
	s := site{t, cluster, cluster.Namespace(t), t.TempDir()}
	s.open()
	return s
}

func (s site) open()  { require.NoError(s.t, os.WriteFile(filepath.Join(s.dir, "open"), nil, 0o600)) }
func (s site) close() { require.NoError(s.t, os.Remove(filepath.Join(s.dir, "open"))) }

// runs counts the runs so far, by the job's ID and its meta value "as".
func (s site) runs() map[string]int {
	text, _ := os.ReadFile(filepath.Join(s.dir, "runs"))
	counts := map[string]int{}
	for _, name := range strings.Fields(string(text)) {
		counts[name]++
	}
	return counts
}

const (
	parameterized = `parameterized { meta_optional = ["as", "key"] }`
	periodic      = `periodic { crons = ["0 0 1 1 *"] }`
)

func (s site) hcl(id, more string) string {
	script := fmt.Sprintf("cd %s; echo %s$NOMAD_META_as >> runs; until [ -e open ]; do sleep 0.2; done", s.dir, id)
	return fmt.Sprintf(`job %q {
  type = "batch"
  %s
  group "app" {
    task "main" {
      driver = "raw_exec"
      config {
        command = "/bin/sh"
        args    = ["-c", %q]
      }
      resources {
        cpu    = 10
        memory = 32
      }
    }
  }
}`, id, more, script)
}

// register makes a job that no stack manages.
func (s site) register(id, more string) {
	job, err := s.cluster.API.Jobs().ParseHCL(s.hcl(id, more), false)
	require.NoError(s.t, err)
	_, _, err = s.cluster.API.Jobs().Register(job, &api.WriteOptions{Namespace: s.namespace})
	require.NoError(s.t, err)
}

func (s site) jobs() []*api.JobListStub {
	jobs, _, err := s.cluster.API.Jobs().List(&api.QueryOptions{Namespace: s.namespace})
	require.NoError(s.t, err)
	return jobs
}

// collect waits for the runs whose IDs start with prefix, and removes them as Nomad's garbage collector
// would. That one cannot be kept to a namespace.
func (s site) collect(prefix string) {
	for _, job := range s.jobs() {
		if strings.HasPrefix(job.ID, prefix) && !job.ParameterizedJob && !job.Periodic {
			s.awaitEnd(job.ID)
			_, _, err := s.cluster.API.Jobs().Deregister(job.ID, true, &api.WriteOptions{Namespace: s.namespace})
			require.NoError(s.t, err)
		}
	}
}

func (s site) awaitEnd(id string) {
	harness.Eventually(s.t, id+" has ended", func() bool {
		job, _, err := s.cluster.API.Jobs().Info(id, &api.QueryOptions{Namespace: s.namespace})
		return err == nil && *job.Status == "dead"
	})
}

// journal returns what the provider has noted in the namespace, by path.
func (s site) journal() map[string]string {
	in := &api.QueryOptions{Namespace: s.namespace}
	listed, _, err := s.cluster.API.Variables().PrefixList("pulumi-nomad/journal/", in)
	require.NoError(s.t, err)
	pages := map[string]string{}
	for _, stub := range listed {
		if items, _, err := s.cluster.API.Variables().GetVariableItems(stub.Path, in); err == nil {
			pages[stub.Path] = items["entries"]
		}
	}
	return pages
}

func resource(token string, properties object, more ...object) object {
	for _, extra := range more {
		for name, value := range extra {
			properties[name] = value
		}
	}
	return object{"type": "nomad:" + token, "properties": properties}
}

func (s site) job(id string, more ...object) object {
	jobspec := strings.ReplaceAll(s.hcl(id, ""), "$", "$$")
	return resource("Job", object{"jobspec": jobspec, "namespace": s.namespace, "detach": false}, more...)
}

func (s site) dispatch(id string, more ...object) object {
	return resource("JobDispatch", object{"jobId": id, "namespace": s.namespace, "detach": false}, more...)
}

func as(name string) object      { return object{"meta": object{"as": "-" + name}} }
func trigger(value any) object   { return object{"triggers": object{"v": value}} }
func secret(value string) object { return object{"fn::secret": value} }

func write(t *testing.T, stack *harness.Stack, resources object) {
	text, err := yaml.Marshal(object{"resources": resources})
	require.NoError(t, err)
	stack.Program(string(text))
}

func (s site) stack(resources object) *harness.Stack {
	stack := s.cluster.Stack(s.t, "")
	write(s.t, stack, resources)
	return stack
}

// withholdReply lets Nomad carry out a request, counts it, and never answers.
func withholdReply(count *atomic.Int32) harness.Fault {
	return func(_ http.ResponseWriter, r *http.Request, nomad http.Handler) {
		nomad.ServeHTTP(httptest.NewRecorder(), r)
		_, _ = io.Copy(io.Discard, r.Body)
		count.Add(1)
		<-r.Context().Done()
	}
}
