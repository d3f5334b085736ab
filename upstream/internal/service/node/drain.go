package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/ending"
)

const (
	// joinTimeout leaves time for a machine to boot.
	joinTimeout = 10 * time.Minute
	// defaultDeadline is that of `nomad node drain`.
	defaultDeadline = time.Hour
	// drainTimeout is only a backstop: the deadline is what ends a drain.
	drainTimeout = 24 * time.Hour
)

type drainModel struct {
	selector
	Deadline         string `tf:"deadline"`
	IgnoreSystemJobs bool   `tf:"ignore_system_jobs"`
	MoveTimeout      string `tf:"move_timeout"`
	FailIfStranded   bool   `tf:"fail_if_stranded"`
	Datacenter       string `tf:"datacenter"`
	NodePool         string `tf:"node_pool"`
}

func drainResource() crud.Definition {
	resource := crud.Resource[drainModel]{
		Traits: host.Traits{Names: crud.NamedBy("nodeId", "nodeName")},

		Kind: "node drain",
		Description: "Ties a node's work to the life of its machine. Creating it waits until the node is ready, and deleting it " +
			"drains the node. Make it depend on the machine, so that the work moves before the machine goes.",
		Schema: attr.Join(selectorAttributes(), attr.Schema{
			"deadline": attr.Duration("How long allocations have to move before the rest are stopped, such as `10m`. " +
				"One hour when unset or zero."),
			"ignore_system_jobs": attr.Bool("Leave the allocations of system jobs running."),
			"move_timeout": attr.Duration("How long the delete waits, once the node is empty, for the services that were " +
				"moved to be healthy on other nodes. One minute when unset or zero."),
			"fail_if_stranded": attr.Bool("Whether the delete fails, so that the machine stays, if a service that was moved does " +
				"not run again within `moveTimeout`. Otherwise that is a warning."),
			"datacenter": attr.String("The node's datacenter.", attr.Computed),
			"node_pool":  attr.String("The node's pool.", attr.Computed),
		}),
		Timeout:    joinTimeout,
		ImportForm: "the node's ID or name",
		Import: func(ctx context.Context, c *client.Client, importID string, _ *drainModel) (string, error) {
			return findByIDOrName(ctx, c, importID)
		},
		Read: func(ctx context.Context, c *client.Client, id string, known drainModel) (drainModel, error) {
			node, err := get(ctx, c, id)
			known.selector, known.Datacenter, known.NodePool = selector{node.ID, node.Name}, node.Datacenter, node.NodePool
			return known, err
		},
		Create: func(ctx context.Context, c *client.Client, want drainModel) (string, error) {
			return want.awaitJoin(ctx, c)
		},
		// The settings live only in the state, until the drain.
		Update: func(context.Context, *client.Client, string, drainModel, drainModel) error { return nil },
		Ready: func(ctx context.Context, c *client.Client, id string, _ drainModel) error {
			node, err := awaitReady(ctx, c, id)
			if err == nil && node.SchedulingEligibility != api.NodeSchedulingEligible {
				host.From(ctx).Warn(fmt.Sprintf("the node %q takes no work, as after a drain; "+
					"`nomad node eligibility -enable %s` changes that", node.Name, id))
			}
			return err
		},
		Delete: drain,
		Plan:   func(_ context.Context, _ *client.Client, d *schema.ResourceDiff) error { return checkSelector(d) },
	}.Build()
	resource.Timeouts.Delete = new(drainTimeout)
	return resource
}

func drain(ctx context.Context, c *client.Client, id string, known drainModel) error {
	node, err := get(ctx, c, id)
	if err != nil {
		return err
	}
	// Starting a running drain again would move its deadline.
	if node.DrainStrategy == nil {
		request := api.NodeUpdateDrainRequest{NodeID: id, DrainSpec: &api.DrainSpec{
			Deadline: cmp.Or(attr.ParseDuration(known.Deadline), defaultDeadline), IgnoreSystemJobs: known.IgnoreSystemJobs,
		}}
		if err := c.Put(ctx, client.Path("/v1/node", id, "drain"), request, nil); err != nil {
			return err
		}
	}
	var allocations []placed
	err = crud.Await(ctx, func() (string, error) {
		node, err := get(ctx, c, id)
		if err != nil {
			return "", err
		}
		var latest []placed
		if err := c.Get(ctx, client.Path("/v1/node", id, "allocations"), &latest); err != nil {
			return "", err
		}
		allocations = latest
		return drainProgress(node, allocations)
	})
	if err != nil {
		return ending.Explain(err, stopping(allocations))
	}
	return known.awaitMoved(ctx, movedServices(c, allocations), id)
}

// placed is an allocation on a node.
type placed struct {
	ID, Name, Namespace, JobID, TaskGroup string
	DesiredStatus, ClientStatus           string
	// A drain sets Migrate on the allocations that it moves.
	DesiredTransition api.DesiredTransition
	Job               struct{ Type string }
}

// isLeaving tells whether it is to stop. A drain only marks it, and can be complete before the scheduler has acted.
func (a placed) isLeaving() bool {
	return a.DesiredStatus != api.AllocDesiredStatusRun || a.DesiredTransition.ShouldMigrate()
}

// stopping returns the allocations that were told to stop, and are not known to have ended.
func stopping(allocations []placed) (found []*api.AllocationListStub) {
	for _, a := range allocations {
		if !crud.HasEnded(a.ClientStatus) && a.isLeaving() {
			found = append(found, &api.AllocationListStub{ID: a.ID, JobID: a.JobID, ClientStatus: a.ClientStatus})
		}
	}
	return found
}

// drainProgress names what a drain still waits for. Nomad calls it complete once it has told the
// allocations to stop, but the machine may go only when their tasks have ended.
func drainProgress(node api.Node, allocations []placed) (string, error) {
	draining := node.DrainStrategy != nil
	switch {
	case node.Status == api.NodeStatusDown || node.Status == api.NodeStatusDisconnected:
		// It will never report their end.
		return "", nil
	case !draining && node.LastDrain != nil && node.LastDrain.Status == api.DrainStatusCanceled:
		return "", errors.New("somebody cancelled the drain; run the update again to start it anew")
	}
	var jobs []string
	for _, allocation := range allocations {
		if !crud.HasEnded(allocation.ClientStatus) && (draining || allocation.isLeaving()) {
			jobs = append(jobs, allocation.JobID)
		}
	}
	if !draining && len(jobs) == 0 {
		return "", nil
	}
	progress := fmt.Sprintf("the node %q to drain, allocations left: %d", node.Name, len(jobs))
	slices.Sort(jobs)
	if len(jobs) > 0 {
		progress += " (" + strings.Join(slices.Compact(jobs), ", ") + ")"
	}
	return progress, nil
}
