package job_test

import (
	"fmt"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"
)

// jsonJob is a job in the API's JSON that places nothing.
func jsonJob(id, script, release string) string {
	return literal(fmt.Sprintf(`{"ID": %q, "Datacenters": ["none"], "TaskGroups": [{"Name": "app", "Tasks": [
		{"Name": "main", "Driver": "raw_exec", "Config": {"command": "%s"}, "Env": {"RELEASE": "%s"}}]}]}`, id, script, release))
}

func TestIgnoreChangesKeepsOutsideChangesUnderRefresh(t *testing.T) {
	p := start(t)
	typed := func(mode string) object {
		return object{"id": "typed", "datacenters": []string{"none"}, "update": object{"maxParallel": 0}, "groups": []object{{
			"name": "app", "count": 1,
			"tasks": []object{{"name": "main", "driver": "raw_exec", "config": object{"command": "ours"}, "env": object{"MODE": mode}}},
		}}}
	}
	p.declare("typed", "Job", object{"namespace": p.namespace, "spec": typed("1")})
	p.options("typed", object{"ignoreChanges": []string{"spec.groups[*].count", "spec.groups[0].tasks[0].config.command"}})
	p.job("file", idle("file", ""))
	p.options("file", object{"ignoreChanges": []string{"jobspec"}})
	p.Up()

	for id := range p.resources {
		p.edit(id, func(job *api.Job) { job.TaskGroups[0].Count, mainTask(job).Config["command"] = new(3), "theirs" })
	}
	require.Empty(t, p.Up("--refresh").Steps)

	p.set("typed", object{"spec": typed("2")})
	p.set("file", object{"triggers": object{"v": "1"}})
	p.Up("--refresh")
	for id := range p.resources {
		require.Equal(t, 2, p.version(id), id)
		require.Equal(t, 3, *p.live(id).TaskGroups[0].Count, id)
		require.Equal(t, "theirs", mainTask(p.live(id)).Config["command"], id)
	}
	require.Equal(t, "2", mainTask(p.live("typed")).Env["MODE"])
}
