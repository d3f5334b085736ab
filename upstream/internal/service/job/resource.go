package job

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/await"
)

const (
	kind = "job"
	// stopTimeout leaves room for a long shutdown_delay and kill_timeout.
	stopTimeout = 20 * time.Minute
)

// jobs is the resource of one provider. It holds what the calls of one process tell each other.
type jobs struct {
	// leftRunning holds the incarnations whose delete is to stop nothing, as deregisterOnIdChange is off.
	leftRunning sync.Map
	// deletedFirst holds the jobs that a diff has to replace under the same name, each with whether
	// its delete has stopped it since.
	deletedFirst sync.Map
	// successorChecks holds a successorCheck for each of those jobs.
	successorChecks sync.Map
	// diffed holds a reading from the diff of a job until its update.
	diffed sync.Map
	// justRead holds a job from the look at its revision until the read that follows.
	justRead sync.Map
}

func resource() crud.Definition {
	j := new(jobs)
	attributes := attr.Join(inputAttributes(), summaryAttributes(), progressAttributes())
	return crud.Definition{
		Resource: &schema.Resource{
			Description: "A job that Nomad runs. A preview prints Nomad's plan, a refresh finds changes made outside " +
				"the stack, and with `detach` off an update succeeds only when the job works.",
			Schema: attributes,
			Timeouts: &schema.ResourceTimeout{
				Create: new(await.NoTimeout), Update: new(await.NoTimeout), Delete: new(stopTimeout),
			},
			Importer:      crud.Importer(attributes),
			CustomizeDiff: j.diff,
			CreateContext: operation("create", j.create),
			ReadContext:   operation("read", j.read),
			UpdateContext: operation("update", j.update),
			DeleteContext: operation("delete", j.delete),
		},
		List: listImportable(),
		Traits: host.Traits{
			HasJobSpec: true,
			Compact:    true,
			Names:      names,
			Sources:    []string{"jobspec", "spec", "hcl2"},
			Derived:    []string{"taskGroups", "constraints", "datacenters", "periodicConfigs", "name", "drift", "applied", "plannedJob"},
			Notes:      "applied",
			Revision:   j.revision,

			DiffBeforeDeleteUnless: "deregisterOnIdChange",
		},
	}
}

// operation wraps an error once, with the verb and the job's ID where that is known.
func operation(
	verb string, run func(context.Context, *client.Client, *schema.ResourceData) error,
) func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
	return func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		id, importing := crud.ImportID(d)
		err := run(ctx, client.From(meta), d)
		if importing {
			return crud.Failure("import", kind, id, err)
		}
		return crud.Failure(verb, kind, cmp.Or(id, crud.ID(d)), err)
	}
}
