package job

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/codec"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/await"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/jobspec"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/source"
)

const (
	canariesWait    = "wait"
	canariesPromote = "promote"
	canariesReturn  = "return"
	canariesFail    = "fail"

	onDestructive = "destructive"
	onUnplaceable = "unplaceable"
	onDrift       = "drift"
	onMistakes    = "mistakes"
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
			"var_files": attr.StringList("Files of values for the job's variables, each read as `nomad job run -var-file` reads it. " +
				"Later files win, `vars` win over files, and editing one is a change."),
			"vars_from_env": attr.Bool("Whether variables take values from `NOMAD_VAR_name` in Pulumi's environment, as with " +
				"`nomad job run`. Files and `vars` win over them, and a new value is a change. They are not treated as secrets."),
			"base_dir": attr.String("The folder that relative paths start from. Defaults to the Pulumi project's."),
		}),
		"namespace": attr.String("The job's namespace. Defaults to the one that the job names, or else `default`. "+
			"Changing it replaces the job.", attr.OptionalComputed),
		"region": attr.String("The job's region. Defaults to the one that the job names, or else the provider's. "+
			"Changing it replaces the job.", attr.OptionalComputed),
		"triggers": attr.StringMap("Any values. When they change, a batch job runs again and any other job is " +
			"redeployed, even if it is otherwise the same. Secret values leave no trace in the job, so changing them " +
			"once more after a killed update makes no second run."),

		"detach": attr.Bool("Whether to return as soon as the job is registered. When false, the update waits until "+
			"the job works, and fails if it does not. Defaults to the provider's setting, or else true.", attr.Default(true)),
		"fail_fast": attr.Bool("Whether a wait ends as soon as one allocation of the new version has failed for good, and " +
			"fails the deployment, so that `auto_revert` acts at once. Defaults to the provider's setting, or else false."),
		"show_task_output": attr.Bool("Whether a wait shows what a task or its checks have printed even if that may hold a " +
			"secret that cannot be hidden, as from Vault. The provider's `hideTaskOutput` wins."),
		"canaries": attr.String("What a wait does once canaries are healthy: `wait` for somebody to promote them "+
			"(the default), `promote` them, or `return`. `fail` gives up the canaries that the last update left, as "+
			"`nomad deployment fail` does, and refuses to start others.",
			attr.OneOf(canariesWait, canariesPromote, canariesReturn, canariesFail)),
		"wait_for": attr.String("What a wait for a batch or sysbatch job ends at: its successful `completion` "+
			"(the default), or its `start`.", attr.OneOf(await.Completion, await.Start)),
		"run_once": attr.Bool("Whether a batch or sysbatch job that was seen to succeed stays done after Nomad has collected it. " +
			"Otherwise a refresh finds it missing, and it runs again. A success is seen by a wait for it, or by a refresh before " +
			"Nomad collects the job, as it does failed ones too."),
		"rerun_if_dead": attr.Bool("Whether a job that was dead when last read runs again. It cannot be used with `runOnce`.", offByDefault),
		"fail_preview_on": attr.StringList("What makes a preview fail: a `destructive` update, which replaces running " +
			"allocations or the job, a group that is `unplaceable`, `mistakes` that the job's checks find, or `drift`, an update " +
			"that would undo a change made outside the stack. The first two also fail it if the token may not plan or the " +
			"cluster is down, and only warn where the plan has to wait for the update. `--skip-preview` skips them all. " +
			"Defaults to the provider's setting; an empty list turns that off."),
		"skip_checks": skipChecksAttribute(),

		"version_tag": attr.Block("A tag for the job's current version. Nomad keeps tagged versions, and can revert to one by name. "+
			"With a wait, a version is tagged only once it works and its canaries are promoted. Deleting the resource removes the tags "+
			"that it has set, since Nomad never collects a job that has one. A job whose ID has a slash cannot be tagged.",
			attr.Schema{
				"name":        attr.String("The tag's name. Every other version that has it loses it.", attr.Required),
				"description": attr.String("What the tag stands for."),
			}),
		"eval_priority": attr.Int("The priority of the evaluations that registering and stopping the job make, from 1 to 100. " +
			"Defaults to the job's."),
		"preserve_counts": attr.Bool("Whether groups keep their live counts, so that scaling is neither drift nor undone.",
			offByDefault),
		"preserve_resources": attr.Bool("Whether tasks keep their live CPU and memory, so that resizing is neither " +
			"drift nor undone."),
		"policy_override": attr.Bool("Whether to override soft-mandatory Sentinel policies, in Nomad Enterprise."),
		"store_source": attr.Bool("Whether Nomad stores the job's source, which its UI shows to any token with " +
			"`read-job`. Defaults to true. Secret inputs are never stored."),
		"consul_token": legacyToken("Consul"),
		"vault_token":  legacyToken("Vault"),

		"deregister_on_destroy": attr.Bool("Whether deleting the resource stops the job. Without that, a change of the job's type is refused.",
			attr.Default(true)),
		"deregister_on_id_change": attr.Bool("Whether the job under the old ID is stopped when the job's ID changes.",
			attr.Default(true)),
		"purge_on_destroy": attr.Bool("Whether deleting the resource also purges the job, once its allocations have ended."),
		"keep_children": attr.Bool("Whether the jobs that a periodic or parameterized job has launched keep running " +
			"when it is deleted."),
		"no_shutdown_delay":   attr.Bool("Whether deleting the resource stops the tasks without their `shutdown_delay`."),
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

	Detach        bool     `tf:"detach"`
	Canaries      string   `tf:"canaries"`
	WaitFor       string   `tf:"wait_for"`
	RunOnce       bool     `tf:"run_once"`
	RerunIfDead   bool     `tf:"rerun_if_dead"`
	FailPreviewOn []string `tf:"fail_preview_on"`
	SkipChecks    []string `tf:"skip_checks"`

	FailFast       bool `tf:"fail_fast"`
	ShowTaskOutput bool `tf:"show_task_output"`
	// detachUnset says that Detach is the provider's setting.
	detachUnset bool

	VersionTag        *versionTag `tf:"version_tag"`
	EvalPriority      int         `tf:"eval_priority"`
	PreserveCounts    bool        `tf:"preserve_counts"`
	PreserveResources bool        `tf:"preserve_resources"`
	PolicyOverride    bool        `tf:"policy_override"`
	StoreSource       *bool       `tf:"store_source"`
	ConsulToken       string      `tf:"consul_token"`
	VaultToken        string      `tf:"vault_token"`

	DeregisterOnDestroy  bool `tf:"deregister_on_destroy"`
	DeregisterOnIDChange bool `tf:"deregister_on_id_change"`
	PurgeOnDestroy       bool `tf:"purge_on_destroy"`
	KeepChildren         bool `tf:"keep_children"`
	NoShutdownDelay      bool `tf:"no_shutdown_delay"`
	ReadAllocationIDs    bool `tf:"read_allocation_ids"`
}

type hcl2 struct {
	Vars        map[string]string `tf:"vars"`
	AllowFS     bool              `tf:"allow_fs"`
	BaseDir     string            `tf:"base_dir"`
	VarFiles    []string          `tf:"var_files"`
	VarsFromEnv bool              `tf:"vars_from_env"`
}

type versionTag struct {
	Name        string `tf:"name"`
	Description string `tf:"description"`
}

// sourceAttributes are the inputs that make up the job's source.
var sourceAttributes = []string{"jobspec", "spec", "json", "hcl2"}

// loadInputs returns the program's inputs. The namespace and the region are empty unless it gave
// them, although as outputs they have a value.
func loadInputs(d codec.Source) inputs {
	in := codec.Decode[inputs](d)
	if d.GetRawConfig().GetAttr("namespace").IsNull() {
		in.Namespace = ""
	}
	if d.GetRawConfig().GetAttr("region").IsNull() {
		in.Region = ""
	}
	return in
}

// check refuses inputs that do not go together. It reads the raw configuration, so that it works on
// unknown values too.
func (in inputs) check(config cty.Value) error {
	given := func(name string) bool { return !config.GetAttr(name).IsNull() }
	options := config.GetAttr("hcl2")
	switch {
	case !given("jobspec") && !given("spec"):
		return errors.New("the job is missing; set either spec or jobspec")
	case given("jobspec") && given("spec"):
		return errors.New("spec and jobspec are both set; remove one of them")
	case given("spec") && (in.JSON || given("hcl2") && options.IsKnown() && options.LengthInt() > 0):
		return errors.New("json and hcl2 apply to jobspec only; remove them from a job that has a spec")
	case in.RunOnce && in.RerunIfDead:
		return errors.New("runOnce and rerunIfDead contradict each other; turn one of them off")
	case in.EvalPriority < 0 || in.EvalPriority > 100:
		return errors.New("evalPriority must be between 1 and 100")
	case in.VersionTag != nil && in.VersionTag.Name == "" && config.GetAttr("version_tag").IsWhollyKnown(),
		strings.Contains(value(in.VersionTag).Name, "/"), strings.Trim(value(in.VersionTag).Name, ".") == "" && value(in.VersionTag).Name != "":
		return errors.New("the name of versionTag becomes part of a URL, so it needs more than dots, and no slash")
	}
	return errors.Join(CheckFailPreviewOn(in.FailPreviewOn), checkSkipChecks(in.SkipChecks))
}

// CheckFailPreviewOn serves the job's input and the provider's setting. An unknown value is empty.
func CheckFailPreviewOn(conditions []string) error {
	known := []string{onDestructive, onUnplaceable, onDrift, onMistakes}
	if slices.ContainsFunc(conditions, func(name string) bool { return name != "" && !slices.Contains(known, name) }) {
		return fmt.Errorf("failPreviewOn takes only these: %s", strings.Join(known, ", "))
	}
	return nil
}

// source prepares the job that the inputs describe.
func (in inputs) source(ctx context.Context, c *client.Client) (source.Source, error) {
	h, pool := host.From(ctx), jobspec.PoolOf(c)
	if in.Spec != "" {
		return source.Typed(pool, in.Spec, inSpec(h.Secret))
	}
	options := value(in.HCL2)
	file := jobspec.Source{
		Text: in.Jobspec, JSON: in.JSON, Vars: options.Vars, VarFiles: options.VarFiles, AllowFS: options.AllowFS, BaseDir: options.BaseDir,
		SecretText: h.Secret("jobspec"), SecretVars: map[string]bool{}, SecretVarFiles: h.Secret("hcl2", "varFiles"),
	}
	if options.VarsFromEnv {
		file.EnvVars = jobspec.VarsInEnvironment(os.Environ())
	}
	for name := range file.Vars {
		if h.Secret("hcl2", "vars", name) {
			file.SecretVars[name] = true
		}
	}
	return source.File(pool, file)
}

// readsFiles tells whether the job can change while its inputs stay the same.
func (in inputs) readsFiles() bool {
	options := value(in.HCL2)
	return options.AllowFS || len(options.VarFiles) > 0 || options.VarsFromEnv
}

func (in inputs) floating(autoscaled []string) document.Floating {
	return document.Floating{AllCounts: in.PreserveCounts, Counts: autoscaled, Resources: in.PreserveResources}
}

func (in inputs) goal() await.Goal {
	return await.Goal{StopAtCanaries: in.Canaries == canariesReturn || in.Canaries == canariesFail, StopAtStart: in.WaitFor == await.Start}
}

func (in inputs) promotes() bool { return !in.Detach && in.Canaries == canariesPromote }
