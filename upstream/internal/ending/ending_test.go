package ending

import (
	"testing"
	"time"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/assert"
)

func TestOnlyAnAllocationThatIgnoresItsStopIsCollected(t *testing.T) {
	silent := &api.AllocationListStub{ID: "silent", DesiredStatus: api.AllocDesiredStatusStop}
	slow := &api.AllocationListStub{ID: "slow", DesiredStatus: api.AllocDesiredStatusStop}
	all := []*api.AllocationListStub{silent, slow, {ID: "wanted", DesiredStatus: api.AllocDesiredStatusRun}}
	var collector Collector
	start := time.Now()
	assert.Empty(t, collector.due(all, start))
	assert.Empty(t, collector.due(all, start.Add(reportTime/2)))

	slow.TaskStates = map[string]*api.TaskState{"main": {Events: []*api.TaskEvent{{Type: api.TaskKilling}}}}
	assert.Equal(t, []*api.AllocationListStub{silent}, collector.due(all, start.Add(reportTime)))
	collector.collected[silent.ID] = false
	assert.Empty(t, collector.due(all, start.Add(time.Hour)))
}
