package volume

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

// hostUsage has the allocations for which Nomad refuses to change a volume.
func hostUsage(ctx context.Context, c *client.Client, id, namespace string) (usage, error) {
	var volume api.HostVolume
	err := getHost(ctx, c, id, namespace, &volume)
	return usageOf(volume.Allocations, 0), err
}

func awaitHostRelease(ctx context.Context, c *client.Client, id, namespace string) error {
	return awaitRelease(ctx, func() (usage, error) { return hostUsage(ctx, c, id, namespace) })
}

// awaitHostUnused also waits for the allocations that claim the volume with per_alloc. Nomad does not
// list those with the volume, and would delete it under their tasks.
func awaitHostUnused(ctx context.Context, c *client.Client, id, namespace string) error {
	return awaitRelease(ctx, func() (usage, error) {
		var volume api.HostVolume
		if err := getHost(ctx, c, id, namespace, &volume); err != nil {
			return usage{}, err
		}
		unlisted, err := perAllocUsers(ctx, c, volume)
		if err != nil {
			return usage{}, fmt.Errorf("the volume stays, as it is not known whether a job claims it with per_alloc: %w", err)
		}
		return usageOf(slices.Concat(volume.Allocations, unlisted), 0), nil
	})
}

// perAllocName is a claim's source, followed by the index with which an allocation's name ends.
var perAllocName = regexp.MustCompile(`^(.*)(\[\d+\])$`)

// perAllocUsers looks in the volume's namespace, as the scheduler gives the volume to no other. The
// node's own list would need node:read too, and is silently empty without read-job.
func perAllocUsers(ctx context.Context, c *client.Client, volume api.HostVolume) ([]*api.AllocationListStub, error) {
	parts := perAllocName.FindStringSubmatch(volume.Name)
	if parts == nil {
		return nil, nil
	}
	source, index := parts[1], parts[2]
	namespace := client.Namespace(volume.Namespace)
	onNode, err := client.List[*api.AllocationListStub](ctx, c, "/v1/allocations",
		namespace, client.Param("filter", fmt.Sprintf("NodeID == %q", volume.NodeID)))
	if err != nil {
		return nil, err
	}
	var users []*api.AllocationListStub
	for _, stub := range onNode {
		if crud.HasEnded(stub.ClientStatus) || !strings.HasSuffix(stub.Name, index) {
			continue
		}
		// An allocation has the version of the job that it runs, which need not be the latest.
		var allocation struct {
			Job struct{ TaskGroups []groupClaims }
		}
		err := c.Get(ctx, client.Path("/v1/allocation", stub.ID), &allocation, namespace)
		if err != nil && !client.IsNotFound(err) {
			return nil, err
		}
		if claimsPerAlloc(allocation.Job.TaskGroups, stub.TaskGroup, source) {
			users = append(users, stub)
		}
	}
	return users, nil
}

// groupClaims is a task group, with its claims on volumes.
type groupClaims struct {
	Name    string
	Volumes map[string]api.VolumeRequest
}

func claimsPerAlloc(groups []groupClaims, name, source string) bool {
	for _, group := range groups {
		for _, claim := range group.Volumes {
			if group.Name == name && claim.Type == typeHost && claim.PerAlloc && claim.Source == source {
				return true
			}
		}
	}
	return false
}
