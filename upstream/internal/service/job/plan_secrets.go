package job

import (
	"context"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/explain"
	"github.com/puluminomad/pulumi-nomad/upstream/spec"
)

// planSecrets gathers what a plan must hide. It is nil for a job that has and had no secret.
func (s *situation) planSecrets(ctx context.Context) *explain.Secrets {
	h := host.From(ctx)
	wasSecretFile := h.StoredSecret("jobspec") || h.StoredSecret("hcl2")
	switch {
	case !h.Secret() && !wasSecretFile && !h.StoredSecret("spec"):
		return nil
	case s.Spec == "" || wasSecretFile:
		return explain.FileSecrets(h.Redactor())
	}
	secrets := explain.SpecSecrets(h.Redactor(), s.liveOrigin())
	values := spec.Values(s.Spec, inSpec(h.Secret))
	if s.stored != nil {
		values = append(values, spec.Values(s.stored.Spec, inSpec(h.StoredSecret))...)
	}
	for _, v := range values {
		secrets.Add(v.Field, v.Text, v.Secret)
	}
	return secrets
}

func inSpec(secret func(path ...string) bool) spec.Secrecy {
	return func(path ...string) bool { return secret(append([]string{"spec"}, path...)...) }
}

func (s *situation) liveOrigin() explain.Origin {
	switch {
	case s.prior == nil || s.live.Job == nil || s.prior.Unconfirmed || s.prior.Imported:
		return explain.UnknownOrigin
	case s.prior.Holds(s.live.Job):
		return explain.Applied
	case s.prior.Pending || s.prior.GivenUp:
		// Nomad may have reverted the job.
		return explain.UnknownOrigin
	}
	return explain.EditedOutside
}
