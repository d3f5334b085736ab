package plan

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/ownership"
)

func TestWhichCreatesAdoptTheirJob(t *testing.T) {
	edit := func(s *scene) { s.ask(parsed("service", "2")) }
	replacing := func(createIndex uint64) func(*scene) {
		return func(s *scene) {
			edit(s)
			s.want.Lineage = host.Lineage{Prior: host.Object{ID: "app", Namespace: "default", Region: "global"}, PriorIndex: createIndex}
		}
	}
	for name, it := range map[string]struct {
		arrange func(*scene)
		action  Action
		holding ownership.Verdict
	}{
		"no job":          {func(s *scene) { s.live.Job = nil }, Register, ownership.Make},
		"an equal job":    {func(*scene) {}, Store, ownership.Adopt},
		"a different job": {edit, Refuse, ownership.Refuse},
		"a stopped job":   {outside(func(job document.Object) { job.Set("Stop", true) }), Register, ownership.Restart},
		"adoptExisting":   {func(s *scene) { edit(s); s.want.MayOverwrite = true }, Register, ownership.Overwrite},
		"a replacement":   {replacing(5), Register, ownership.Inherit},
		"a replacement of a job that was made anew": {replacing(4), Refuse, ownership.Refuse},
		"its own job": {func(s *scene) { s.live.Own = true }, Store, ownership.Resume},
		"its own, edited since a kill": {func(s *scene) {
			edit(s)
			s.live.Own, s.want.Lineage.CutOff = true, time.Now()
		}, Register, ownership.Resume},
		"another than it has just sent": {func(s *scene) {
			edit(s)
			s.live.Own = true
		}, Refuse, ownership.Refuse},
	} {
		s := newScene("service")
		s.prior = nil
		it.arrange(s)
		d := s.decide()
		assert.Equal(t, []any{it.action, it.holding}, []any{d.Action, d.Holding}, name)
	}
}
