package job

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/explain"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/jobspec"
	"github.com/puluminomad/pulumi-nomad/upstream/spec"
)

// preparedJob is a jobspec or a spec that is ready for the cluster to parse.
type preparedJob interface {
	Job(context.Context, jobspec.ParseFunc) (json.RawMessage, error)
	Submission() api.JobSubmission
	FilesDigest() string
	Volatile() bool
}

// checkOneSource reads the raw configuration, so that it works on unknown values too.
func checkOneSource(config cty.Value) error {
	given := func(name string) bool { return !config.GetAttr(name).IsNull() }
	options := config.GetAttr("hcl2")
	switch {
	case !given("jobspec") && !given("spec"):
		return errors.New("the job is missing; set either spec or jobspec")
	case !given("spec"):
		return nil
	case given("jobspec"):
		return errors.New("spec and jobspec are both set; remove one of them")
	case config.GetAttr("json").RawEquals(cty.True), given("hcl2") && options.IsKnown() && options.LengthInt() > 0:
		return errors.New("json and hcl2 apply to jobspec only; remove them from a job that has a spec")
	}
	return nil
}

func (want *desired) prepare(ctx context.Context) (preparedJob, error) {
	if want.Spec == "" {
		return jobspec.Prepare(want.source)
	}
	return spec.Prepare(want.Spec, func(path ...string) bool {
		return host.From(ctx).Secret(append([]string{"spec"}, path...)...)
	})
}

// newMask is exact for a spec, where each value is known to be secret or not.
func (want *desired) newMask(ctx context.Context, job document.Object) *explain.Mask {
	typed, ok := want.prepared.(*spec.Prepared)
	if !ok {
		return newMask(ctx, want.source, job)
	}
	mask := newMask(ctx, jobspec.Source{}, job)
	if mask != nil {
		public, secret := typed.Texts()
		mask.Public, mask.Secrets = append(mask.Public, public...), secret
	}
	return mask
}
