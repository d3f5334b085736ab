package job

import (
	"cmp"
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

const (
	kind = "job"
	// rolloutTimeout is pulumi-nomad's.
	rolloutTimeout = 5 * time.Minute
	// stopTimeout leaves room for a long shutdown_delay and kill_timeout.
	stopTimeout = 20 * time.Minute
)

const (
	canariesWait    = "wait"
	canariesPromote = "promote"
	canariesReturn  = "return"

	waitForCompletion = "completion"
	waitForStart      = "start"
)

func inputAttributes() attr.Schema {
	legacyToken := func(product string) *schema.Schema {
		return attr.String("A "+product+" token to submit the job with, in place of the provider's. "+
			"Only servers older than Nomad 1.10 take it.", attr.Sensitive,
			attr.Deprecated("Nomad 1.10 dropped "+product+" tokens in jobs. Use workload identities."))
	}
	return attr.Schema{
		"jobspec": attr.String("The job, as HCL or as JSON: whatever `nomad job run` takes. Set this or `spec`."),
		"spec":    attr.String("The job as a typed value, with the names of Nomad's HCL. Set this or `jobspec`."),
		"json":    attr.Bool("Whether `jobspec` is the JSON of Nomad's API. JSON is recognised without this too."),
		"hcl2": attr.Block("How an HCL `jobspec` is evaluated.", attr.Schema{
			"vars": attr.StringMap("Values for the job's variables, each read as `nomad job run -var` reads it."),
			"allow_fs": attr.Bool("Whether the job may read files with `file()` and the other filesystem functions. "+
				"Editing such a file is a change.", offByDefault),
			"base_dir": attr.String("The folder that relative paths start from. Defaults to the Pulumi project's."),
		}),
		"namespace": attr.String("The job's namespace. Defaults to the one that the job names, or else `default`. "+
			"Changing it replaces the job.", attr.OptionalComputed),
		"region": attr.String("The job's region. Defaults to the one that the job names, or else the provider's. "+
			"Changing it replaces the job.", attr.OptionalComputed),
		"triggers": attr.StringMap("Any values. When they change, a batch job runs again and any other job is " +
			"redeployed, even if it is otherwise the same."),

		"detach": attr.Bool("Whether to return as soon as the job is registered. When false, the update waits until "+
			"the job works, and fails if it does not.", attr.Default(true)),
		"canaries": attr.String("What a wait does once canaries are healthy: `wait` for somebody to promote them "+
			"(the default), `promote` them, or `return`.", attr.OneOf(canariesWait, canariesPromote, canariesReturn)),
		"wait_for": attr.String("What a wait for a batch or sysbatch job ends at: its successful `completion` "+
			"(the default), or its `start`.", attr.OneOf(waitForCompletion, waitForStart)),
		"run_once": attr.Bool("Whether a completed batch or sysbatch job stays done after Nomad has collected it. " +
			"Otherwise a refresh finds it missing, and it runs again."),
		"rerun_if_dead": attr.Bool("Whether a job that was dead when last read runs again.", offByDefault),

		"preserve_counts": attr.Bool("Whether groups keep their live counts, so that scaling is neither drift nor undone.",
			offByDefault),
		"preserve_resources": attr.Bool("Whether tasks keep their live CPU and memory, so that resizing is neither " +
			"drift nor undone."),
		"policy_override": attr.Bool("Whether to override soft-mandatory Sentinel policies, in Nomad Enterprise."),
		"store_source": attr.Bool("Whether Nomad stores the job's source, which its UI shows to any token with " +
			"`read-job`. Defaults to true. Secret inputs are never stored."),
		"consul_token": legacyToken("Consul"),
		"vault_token":  legacyToken("Vault"),

		"deregister_on_destroy": attr.Bool("Whether deleting the resource stops the job.", attr.Default(true)),
		"deregister_on_id_change": attr.Bool("Whether the job under the old ID is stopped when the job's ID changes.",
			attr.Default(true)),
		"purge_on_destroy": attr.Bool("Whether deleting the resource also purges the job, once its allocations have ended."),
		"keep_children": attr.Bool("Whether the jobs that a periodic or parameterized job has launched keep running " +
			"when it is deleted."),
		"read_allocation_ids": attr.Bool("Whether to fill `allocationIds`.", offByDefault, attr.Deprecated(useGetAllocations)),
	}
}

// offByDefault is a default of false that makes no diff in state from before the input existed.
func offByDefault(s *schema.Schema) {
	s.Default = false
	s.DiffSuppressFunc = func(_, before, after string, d *schema.ResourceData) bool {
		return d.Id() != "" && before == "" && after == "false"
	}
}

const useGetAllocations = "Use `getAllocations` to list a job's allocations."

// inputs are the values of inputAttributes.
type inputs struct {
	Jobspec   string            `tf:"jobspec"`
	Spec      string            `tf:"spec"`
	JSON      bool              `tf:"json"`
	HCL2      *hcl2             `tf:"hcl2"`
	Namespace string            `tf:"namespace"`
	Region    string            `tf:"region"`
	Triggers  map[string]string `tf:"triggers"`

	Detach      bool   `tf:"detach"`
	Canaries    string `tf:"canaries"`
	WaitFor     string `tf:"wait_for"`
	RunOnce     bool   `tf:"run_once"`
	RerunIfDead bool   `tf:"rerun_if_dead"`

	PreserveCounts    bool   `tf:"preserve_counts"`
	PreserveResources bool   `tf:"preserve_resources"`
	PolicyOverride    bool   `tf:"policy_override"`
	StoreSource       *bool  `tf:"store_source"`
	ConsulToken       string `tf:"consul_token"`
	VaultToken        string `tf:"vault_token"`

	DeregisterOnDestroy  bool `tf:"deregister_on_destroy"`
	DeregisterOnIDChange bool `tf:"deregister_on_id_change"`
	PurgeOnDestroy       bool `tf:"purge_on_destroy"`
	KeepChildren         bool `tf:"keep_children"`
	ReadAllocationIDs    bool `tf:"read_allocation_ids"`
}

type hcl2 struct {
	Vars    map[string]string `tf:"vars"`
	AllowFS bool              `tf:"allow_fs"`
	BaseDir string            `tf:"base_dir"`
}

func resource() *schema.Resource {
	attributes := attr.Join(inputAttributes(), summaryAttributes(), progressAttributes())
	return &schema.Resource{
		Description: "A job that Nomad runs. A preview prints Nomad's plan, a refresh finds changes made outside " +
			"the stack, and with `detach` off an update succeeds only when the job works.",
		Schema:        attributes,
		Timeouts:      &schema.ResourceTimeout{Create: new(rolloutTimeout), Update: new(rolloutTimeout), Delete: new(stopTimeout)},
		Importer:      crud.Importer(attributes),
		CustomizeDiff: customizeDiff,
		CreateContext: operation("create", create),
		ReadContext:   operation("read", read),
		UpdateContext: operation("update", update),
		DeleteContext: operation("delete", remove),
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
		return crud.Failure(verb, kind, cmp.Or(id, d.Id()), err)
	}
}
