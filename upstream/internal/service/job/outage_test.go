package job

import (
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/assert"
)

func TestOnlyAServiceThatShouldRunHasAnOutage(t *testing.T) {
	for name, c := range map[string]struct {
		kind, status string
		count        int
		stopped      bool
		want         string
	}{
		"running":           {"service", "running", 1, false, "^$"},
		"dead":              {"service", "dead", 1, false, "Nomad will start no other"},
		"placed nowhere":    {"service", "pending", 1, false, "it waits for Nomad"},
		"stopped":           {"service", "dead", 1, true, "^$"},
		"scaled to nothing": {"service", "dead", 0, false, "^$"},
		"a finished batch":  {"batch", "dead", 1, false, "^$"},
	} {
		job := &api.Job{Type: &c.kind, Status: &c.status, Stop: &c.stopped, TaskGroups: []*api.TaskGroup{{Count: &c.count}, {Count: new(0)}}}
		assert.Regexp(t, c.want, outageOf(job), name)
	}
}
