package plan

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
)

func TestWhichCreatesAdoptTheirJob(t *testing.T) {
	edit := func(s *scene) { s.ask(parsed("service", "2")) }
	for name, it := range map[string]struct {
		arrange           func(*scene)
		action            Action
		adopts, takesOver bool
	}{
		"no job":          {func(s *scene) { s.live.Job = nil }, Register, false, false},
		"an equal job":    {func(*scene) {}, Store, true, false},
		"a different job": {edit, Refuse, false, false},
		"a stopped job":   {outside(func(job document.Object) { job.Set("Stop", true) }), Register, false, false},
		"adoptExisting":   {func(s *scene) { edit(s); s.want.MayOverwrite = true }, Register, true, true},
		"a replacement":   {func(s *scene) { edit(s); s.want.Replaces = true }, Register, true, false},
		"its own job":     {func(s *scene) { s.live.Own = true }, Store, false, false},
		"its own, edited": {func(s *scene) { edit(s); s.live.Own = true }, Register, false, false},
	} {
		s := newScene("service")
		s.prior = nil
		it.arrange(s)
		d := s.decide()
		assert.Equal(t, []any{it.action, it.adopts, it.takesOver}, []any{d.Action, d.Adopts, d.TakesOver}, name)
	}
}
