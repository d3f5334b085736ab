package workload

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

type allocations struct {
	Namespace   string       `tf:"namespace"`
	Prefix      string       `tf:"prefix"`
	Filter      string       `tf:"filter"`
	Allocations []allocation `tf:"allocations"`
}

// allocation has Nomad's field names, so that replies decode into it.
type allocation struct {
	ID                    string `tf:"id"`
	Name                  string `tf:"name"`
	Namespace             string `tf:"namespace"`
	EvalID                string `tf:"eval_id"`
	NodeID                string `tf:"node_id"`
	NodeName              string `tf:"node_name"`
	JobID                 string `tf:"job_id"`
	JobType               string `tf:"job_type"`
	JobVersion            uint64 `tf:"job_version"`
	TaskGroup             string `tf:"task_group"`
	DesiredStatus         string `tf:"desired_status"`
	ClientStatus          string `tf:"client_status"`
	FollowupEvalID        string `tf:"followup_eval_id"`
	NextAllocation        string `tf:"next_allocation"`
	PreemptedByAllocation string `tf:"preempted_by_allocation"`
	CreateIndex           uint64 `tf:"create_index"`
	ModifyIndex           uint64 `tf:"modify_index"`
	CreateTime            int64  `tf:"create_time"`
	ModifyTime            int64  `tf:"modify_time"`
	ExactCreateTime       string `tf:"exact_create_time"`
	ExactModifyTime       string `tf:"exact_modify_time"`
}

func allocationList() *schema.Resource {
	return crud.Query[allocations]{
		Kind:        "the allocations",
		Description: "Lists allocations, including ended ones that Nomad has not collected yet.",
		Schema: attr.Schema{
			"namespace": namespaceArgument(),
			"prefix":    attr.String("List only the allocations whose ID starts with this."),
			"filter":    attr.String("A Nomad filter expression, such as `JobID == \"web\"`."),
			"allocations": attr.Blocks("The allocations, sorted by ID.", attr.Results(attr.Schema{
				"id":                      attr.String("The allocation's ID."),
				"name":                    attr.String("The job, group and index, such as `web.app[0]`."),
				"namespace":               attr.String("The allocation's namespace."),
				"eval_id":                 attr.String("The evaluation that placed or last changed the allocation."),
				"node_id":                 attr.String("The ID of its node."),
				"node_name":               attr.String("The name of its node."),
				"job_id":                  attr.String("The ID of its job."),
				"job_type":                attr.String("The type of its job."),
				"job_version":             attr.Int("The version of the job that it runs."),
				"task_group":              attr.String("The group that it runs."),
				"desired_status":          attr.String("What the servers want: `run`, `stop` or `evict`."),
				"client_status":           attr.String("What its node reports: `pending`, `running`, `complete`, `failed`, `lost` or `unknown`."),
				"followup_eval_id":        attr.String("The evaluation that will reschedule it, if any."),
				"next_allocation":         attr.String("The allocation that replaced it, if any."),
				"preempted_by_allocation": attr.String("The allocation that evicted it, if any."),
				"create_index":            attr.Int("The Raft index at which it was made."),
				"modify_index":            attr.Int("The Raft index at which it last changed."),
				"create_time":             attr.Int("When it was made, in nanoseconds since 1970."),
				"modify_time":             attr.Int("When it last changed, in nanoseconds since 1970."),
				"exact_create_time":       attr.Exact("createTime"),
				"exact_modify_time":       attr.Exact("modifyTime"),
			}), attr.Computed),
		},
		Read: func(ctx context.Context, c *client.Client, result allocations) (allocations, error) {
			all, err := client.List[allocation](ctx, c, "/v1/allocations", client.Namespace(result.Namespace),
				client.IDPrefix(result.Prefix), client.Param("filter", result.Filter), client.Param("task_states", "false"))
			result.Allocations = slices.DeleteFunc(all, func(a allocation) bool { return !strings.HasPrefix(a.ID, result.Prefix) })
			slices.SortFunc(result.Allocations, func(a, b allocation) int { return strings.Compare(a.ID, b.ID) })
			for i, a := range result.Allocations {
				result.Allocations[i].ExactCreateTime = strconv.FormatInt(a.CreateTime, 10)
				result.Allocations[i].ExactModifyTime = strconv.FormatInt(a.ModifyTime, 10)
			}
			return result, err
		},
	}.Build()
}
