package plan

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/ownership"
)

func TestAPackTakesOverOnlyItsOwnDeployment(t *testing.T) {
	arrange := func(theirs, ours string) *scene {
		s := newScene("service")
		s.prior = nil
		outside(func(job document.Object) {
			meta := job.Ensure("Meta")
			meta[packNameKey], meta[deploymentNameKey], meta[packPathKey] = "shop", theirs, "/packs/shop"
		})(s)
		job := parsed("service", "2")
		meta := job.Ensure("Meta")
		meta[packNameKey], meta[deploymentNameKey] = "shop", ours
		s.ask(job)
		return s
	}
	for theirs, ours := range map[string]string{"production": "production", "shop@v1": "shop@v2", "shop@latest": "shop", "shop": "shop@v1"} {
		d := arrange(theirs, ours).decide()
		require.Equal(t, Register, d.Action, theirs)
		require.Equal(t, ownership.Overwrite, d.Holding, theirs)
	}
	for theirs, ours := range map[string]string{"production": "staging", "blue": "shop", "shop@v1": "green", "live@eu": "live@us"} {
		s := arrange(theirs, ours)
		require.Equal(t, Refuse, s.decide().Action, theirs)
		require.Contains(t, s.decide().Reason, `deployment "`+theirs+`", and this is "`+ours+`"`)
		s.want.SecretSource = true
		require.NotContains(t, s.decide().Reason, `"`+ours+`"`)
		s.want.MayOverwrite = true
		require.Equal(t, Register, s.decide().Action, theirs)
	}
}
