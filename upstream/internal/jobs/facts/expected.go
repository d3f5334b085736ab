package facts

import (
	"cmp"
	"context"
	"strings"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
)

// A preview makes nothing, so the cluster does not show what the update will have made by the time that a job
// runs. The engine previews a job after all that it depends on, and those resources say here what they will do.

// Any stands for a name that is not known yet.
const Any = ""

// Namespace returns the namespace that an attribute will have.
func Namespace(d *schema.ResourceDiff, attribute string) string {
	if !d.NewValueKnown(attribute) {
		return Any
	}
	return cmp.Or(d.Get(attribute).(string), api.DefaultNamespace)
}

// ExpectVariable says that the update which is being previewed writes a variable.
func ExpectVariable(ctx context.Context, namespace, path string) {
	expect(ctx, "variable", namespace, path)
}

// ExpectPolicy says that the update which is being previewed writes a policy that is tied to a job.
func ExpectPolicy(ctx context.Context, namespace, jobID string) {
	expect(ctx, "policy", namespace, jobID)
}

func (c Cluster) expectsVariable(namespace, path string) bool {
	return c.expects("variable", namespace, path)
}

func (c Cluster) expectsPolicy(namespace, jobID string) bool {
	return c.expects("policy", namespace, jobID)
}

func expect(ctx context.Context, kind, namespace, name string) {
	if h := host.From(ctx); h.Previewing() {
		h.Foretell(event(kind, namespace, name))
	}
}

func (c Cluster) expects(kind, namespace, name string) bool {
	return host.From(c.ctx).Foretold(
		event(kind, namespace, name), event(kind, namespace, Any), event(kind, Any, name), event(kind, Any, Any),
	)
}

func event(parts ...string) string { return strings.Join(parts, "\x00") }
