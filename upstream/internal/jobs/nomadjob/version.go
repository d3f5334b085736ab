package nomadjob

import (
	"context"
	"fmt"
	"strconv"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
)

// Submission returns the source that Nomad stored with a version.
func (j Job) Submission(ctx context.Context, version *document.Stored) (submission api.JobSubmission, err error) {
	err = j.Get(ctx, j.Path("submission"), &submission, client.Param("version", strconv.FormatUint(*version.Version, 10)))
	return submission, err
}

// Tag gives a version a tag. Only one version can have it, so it is taken from any other.
func (j Job) Tag(ctx context.Context, version *document.Stored, name, description string) error {
	if tag := version.VersionTag; tag != nil && tag.Name == name && tag.Description == description {
		return nil
	}
	if err := j.Untag(ctx, name); err != nil {
		return err
	}
	request := api.TagVersionRequest{Version: *version.Version, Description: description}
	if err := j.Put(ctx, j.Path("versions", name, "tag"), request, nil); err != nil {
		return fmt.Errorf("the job is registered, but cannot be tagged: %w", err)
	}
	return nil
}

// Untag removes a tag from the version that has it, if any does.
func (j Job) Untag(ctx context.Context, name string) error {
	err := j.Client.Delete(ctx, j.Path("versions", name, "tag"), nil, j.Scope()...)
	if err != nil && !client.Says(err, "not found") {
		return fmt.Errorf("the job is registered, but the tag %q cannot be taken from its version: %w", name, err)
	}
	return nil
}
