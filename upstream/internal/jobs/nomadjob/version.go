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

// Tags returns the tagged versions by the name of their tag, newest first. Several can share a name, since
// a revert, a stop and a scaling copy the tag to the version that they make.
func (j Job) Tags(ctx context.Context) (map[string][]*document.Stored, error) {
	versions, err := j.Versions(ctx)
	tags := map[string][]*document.Stored{}
	for _, version := range versions {
		if tag := version.VersionTag; tag != nil {
			tags[tag.Name] = append(tags[tag.Name], version)
		}
	}
	return tags, err
}

// Tag gives a version a tag, which no version may have yet.
func (j Job) Tag(ctx context.Context, version *document.Stored, name, description string) error {
	request := api.TagVersionRequest{Version: *version.Version, Description: description}
	return j.Put(ctx, j.Path("versions", name, "tag"), request, nil)
}

// Untag takes a tag from the given number of versions. Each request takes it from one, which Nomad chooses.
func (j Job) Untag(ctx context.Context, name string, versions int) error {
	for range versions {
		err := j.Client.Delete(ctx, j.Path("versions", name, "tag"), nil, j.Scope()...)
		if err != nil && !client.Says(err, "not found") {
			return fmt.Errorf("the tag %q cannot be taken from a version: %w", name, err)
		}
	}
	return nil
}
