package job

import (
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/codec"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/await"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
)

// effectiveInputs returns the program's inputs, with the provider's settings in place of those that it
// leaves unset. The settings are never stored with a job, so changing them makes no diff.
func effectiveInputs(d codec.Source, c *client.Client) inputs {
	in, defaults := loadInputs(d), c.Settings().JobDefaults
	unset := func(name string) bool { return d.GetRawConfig().GetAttr(name).IsNull() }
	if unset("detach") {
		in.Detach = !defaults.Wait
		in.detachUnset = true
	}
	if unset("fail_fast") {
		in.FailFast = defaults.FailFast
	}
	if unset("fail_preview_on") {
		in.FailPreviewOn = defaults.FailPreviewOn
	}
	return in
}

// waits tells whether the update follows the job's version. The provider's setting does not hold up the
// first update of an imported job that stays as it is, as adopting a cluster must not depend on its health.
func (s *situation) waits() bool {
	adopting := s.prior != nil && s.prior.Imported && !s.decision.Registers()
	return !s.Detach && (!s.detachUnset || !adopting)
}

func (s *situation) waitOn(version *document.Stored) await.Wait {
	return await.Wait{
		Job: s.target, Version: version, Goal: s.goal(), Promote: s.promotes(), FailFast: s.FailFast, ShowOutput: s.ShowTaskOutput,
	}
}
