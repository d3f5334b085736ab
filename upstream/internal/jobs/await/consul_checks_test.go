package await

import (
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/assert"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/consul"
)

func TestWhichChecksInConsulAreBlamed(t *testing.T) {
	result := func(name, status, output string) consulResults {
		return consulResults{checks: []consul.Check{{ServiceName: "shop", Name: name, Type: "http", Status: status, Output: output}}}
	}
	for _, c := range []struct {
		results consulResults
		want    string
	}{
		{result("ready", "critical", "HTTP GET http://10.0.0.1:80/: 503 Service Unavailable Output: hush"), `"ready" is failing with HTTP status 503`},
		{result("ready", "warning", "HTTP GET http://10.0.0.1:80/: 429 Too Many Requests"), `"ready" is failing with HTTP status 429`},
		{result("ready", "critical", "connection refused"), `"ready" is failing`},
		{result("ready", "critical", ""), `"ready" has not passed (it has not run yet, or only the Consul agent of its node has its output)`},
		{result("ready", "passing", ""), ""},
		{result("warm", "critical", "ignored by on_update"), ""},
		{result("lenient", "warning", "ignored by on_update"), ""},
		{result("lenient", "critical", "down"), `"lenient" is failing`},
		{result("Connect Sidecar Listening", "critical", "down"), `"Connect Sidecar Listening" is failing`},
	} {
		s := newScene("service").with(checkedBy("consul")).running("a", "running")
		group := s.Job.TaskGroups[0]
		group.Services[0].Checks = append(group.Services[0].Checks, api.ServiceCheck{Name: "lenient", OnUpdate: api.OnUpdateIgnoreWarn})
		var summaries []string
		for _, check := range s.checksAgainst(s.Allocations[0], group, checkResults{consul: c.results}) {
			summaries = append(summaries, strings.TrimPrefix(check.summary(nil), `group "web" service "shop" check `))
		}
		assert.Equal(t, c.want, strings.Join(summaries, "\n"))
	}
}
