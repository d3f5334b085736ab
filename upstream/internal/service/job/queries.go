package job

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/nomadjob"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/jobspec"
)

type found struct {
	summary
	ID             string `tf:"job_id"`
	Namespace      string `tf:"namespace"`
	Region         string `tf:"region"`
	ModifyIndex    uint64 `tf:"modify_index"`
	JobModifyIndex uint64 `tf:"job_modify_index"`
}

func lookup() *schema.Resource {
	return crud.Query[found]{
		Kind:        kind,
		Description: "Reads one job by its ID.",
		Schema: attr.Join(summaryAttributes(), attr.Schema{
			"job_id":           attr.String("The job's ID.", attr.Required),
			"namespace":        attr.String("The job's namespace. Defaults to `default`.", attr.Default(api.DefaultNamespace)),
			"region":           attr.String("The job's region.", attr.Computed),
			"datacenters":      attr.StringList(summaryAttributes()["datacenters"].Description, attr.Computed),
			"modify_index":     attr.Int("The Raft index at which the job or its status last changed.", attr.Computed),
			"job_modify_index": attr.Int(progressAttributes()["modify_index"].Description, attr.Computed),
		}),
		ID: func(f found) string { return f.ID },
		Read: func(ctx context.Context, c *client.Client, args found) (found, error) {
			job, err := nomadjob.Job{Client: c, ID: args.ID, Namespace: cmp.Or(args.Namespace, api.DefaultNamespace)}.Fetch(ctx)
			if err != nil {
				return args, err
			}
			return found{summarize(job.Job), *job.ID, value(job.Namespace), value(job.Region), value(job.ModifyIndex), *job.JobModifyIndex}, nil
		},
	}.Build()
}

type listing struct {
	Namespace string   `tf:"namespace"`
	Prefix    string   `tf:"prefix"`
	Filter    string   `tf:"filter"`
	Jobs      []listed `tf:"jobs"`
}

type listed struct {
	ID            string            `tf:"id"`
	Namespace     string            `tf:"namespace"`
	Name          string            `tf:"name"`
	Type          string            `tf:"type"`
	Status        string            `tf:"status"`
	Stop          bool              `tf:"stop"`
	Priority      int               `tf:"priority"`
	ParentID      string            `tf:"parent_id"`
	Periodic      bool              `tf:"periodic"`
	Parameterized bool              `tf:"parameterized"`
	Datacenters   []string          `tf:"datacenters"`
	Meta          map[string]string `tf:"meta"`
}

func list() *schema.Resource {
	whole := summaryAttributes()
	job := attr.Schema{
		"id":            attr.String("The job's ID."),
		"namespace":     attr.String("The job's namespace."),
		"periodic":      attr.Bool("Whether the job runs on a schedule."),
		"parameterized": attr.Bool("Whether the job runs when it is dispatched."),
		"datacenters":   attr.StringList(whole["datacenters"].Description),
		"meta":          attr.StringMap("The job's metadata."),
	}
	for _, name := range []string{"name", "type", "status", "stop", "priority", "parent_id"} {
		job[name] = whole[name]
	}
	return crud.Query[listing]{
		Kind:        "the jobs",
		Description: "Lists jobs, with those that are stopped and those that other jobs have launched.",
		Schema: attr.Schema{
			"namespace": attr.String("The namespace to list, or `*` for all. Defaults to `NOMAD_NAMESPACE`, or else `default`."),
			"prefix":    attr.String("Lists only the jobs whose ID starts with this."),
			"filter":    attr.String("Lists only the jobs that match this Nomad filter expression, such as `Type == \"batch\"`."),
			"jobs":      attr.Blocks("The jobs, sorted by namespace and ID.", attr.Results(job), attr.Computed),
		},
		Read: listJobs,
	}.Build()
}

func listJobs(ctx context.Context, c *client.Client, result listing) (listing, error) {
	jobs, err := client.List[api.JobListStub](ctx, c, "/v1/jobs", client.Namespace(result.Namespace),
		client.Param("prefix", result.Prefix), client.Param("filter", result.Filter), client.Param("meta", "true"))
	for _, j := range jobs {
		result.Jobs = append(result.Jobs, listed{
			ID: j.ID, Namespace: j.Namespace, Name: j.Name, Type: j.Type, Status: j.Status, Stop: j.Stop, Priority: j.Priority,
			ParentID: j.ParentID, Periodic: j.Periodic, Parameterized: j.ParameterizedJob, Datacenters: j.Datacenters, Meta: j.Meta,
		})
	}
	slices.SortFunc(result.Jobs, func(a, b listed) int { return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.ID, b.ID)) })
	return result, err
}

type parsed struct {
	HCL          string `tf:"hcl"`
	Variables    string `tf:"variables"`
	Canonicalize bool   `tf:"canonicalize"`
	JSON         string `tf:"json"`
}

func parser() *schema.Resource {
	return crud.Query[parsed]{
		Kind:        "the job's HCL",
		Description: "Has the cluster turn a job's HCL into the JSON of Nomad's API. It registers nothing and reads no file.",
		Schema: attr.Schema{
			"hcl":          attr.String("The job, as HCL.", attr.Required),
			"variables":    attr.String("Values for the job's variables, as the text of a variables file.", attr.Default("")),
			"canonicalize": attr.Bool("Whether to fill in Nomad's defaults.", attr.Default(false)),
			"json":         attr.String("The job, as JSON.", attr.Computed),
		},
		Read: func(ctx context.Context, c *client.Client, result parsed) (parsed, error) {
			job, err := jobspec.Parse(ctx, c, api.JobsParseRequest{JobHCL: result.HCL, Variables: result.Variables, Canonicalize: result.Canonicalize})
			if refusal, ok := errors.AsType[*jobspec.Refusal](err); ok && host.From(ctx).Secret() {
				redactor := host.From(ctx).Redactor()
				redactor.AddSuspects(result.HCL, result.Variables)
				err = errors.New(redactor.Quote(refusal.Body))
			}
			result.JSON = string(job)
			return result, err
		},
	}.Build()
}
