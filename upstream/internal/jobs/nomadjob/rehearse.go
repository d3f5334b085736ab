package nomadjob

import (
	"context"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
)

// impossibleIndex is no job's: Raft's first entry is the list of its servers.
const impossibleIndex = 1

// Rehearse returns the error that a register would meet, and writes nothing. Nomad validates the job and
// the token's rights before it compares the index. Unlike a plan, that covers the rights to volumes and
// plugins, and works for a workload identity. It is not for a multiregion job, whose index is not compared.
func (j Job) Rehearse(ctx context.Context, request Request) error {
	request.EnforceIndex, request.JobModifyIndex = true, impossibleIndex
	err := j.send(ctx, "/v1/jobs", request, nil)
	if client.Says(err, api.RegisterEnforceIndexErrPrefix) {
		return nil
	}
	return err
}
