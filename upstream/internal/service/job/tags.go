package job

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/nomadjob"
)

// tagDigest stands for a tag's name in the record. It is short, as a job may get a tag with each release.
func tagDigest(name string) string { return document.Digest(name)[:8] }

// tag makes version the only one with the program's tag, or takes from it the tag that the program has dropped.
func (s *situation) tag(ctx context.Context, now *state, version *document.Stored) error {
	wanted, old := s.VersionTag, value(s.stored).VersionTag
	dropped := wanted == nil && old != nil && value(version.VersionTag).Name == old.Name
	if wanted == nil && !dropped {
		return nil
	}
	tags, err := s.target.Tags(ctx)
	switch {
	case err != nil:
	case dropped:
		err = s.target.Untag(ctx, old.Name, len(tags[old.Name]))
	default:
		now.noteTag(wanted.Name, old, tags)
		err = moveTag(ctx, s.target, *wanted, tags[wanted.Name], version)
	}
	if err != nil {
		return fmt.Errorf("the job is registered, but cannot be tagged: %w", err)
	}
	return nil
}

func moveTag(ctx context.Context, job nomadjob.Job, tag versionTag, from []*document.Stored, to *document.Stored) error {
	if len(from) == 1 && *from[0].Version == *to.Version && from[0].VersionTag.Description == tag.Description {
		return nil
	}
	if err := job.Untag(ctx, tag.Name, len(from)); err != nil {
		return err
	}
	return job.Tag(ctx, to, tag.Name, tag.Description)
}

// noteTag adds a name to the record, and forgets those that no version has any more. old is the tag of
// the last update, which an older plugin has not noted.
func (s *state) noteTag(name string, old *versionTag, live map[string][]*document.Stored) {
	noted := []string{tagDigest(name)}
	for other := range live {
		if other != name && (other == value(old).Name || slices.Contains(s.record.Tags, tagDigest(other))) {
			noted = append(noted, tagDigest(other))
		}
	}
	slices.Sort(noted)
	s.record.Tags = noted
}

// removeTags takes the resource's tags from a job that it has stopped, since Nomad never collects a job
// with a tagged version. Tags that others have set stay. The job is stopped, so nothing here fails the delete.
func (s state) removeTags(ctx context.Context, job nomadjob.Job) {
	if s.VersionTag == nil && len(s.record.Tags) == 0 {
		return
	}
	h := host.From(ctx)
	tags, err := job.Tags(ctx)
	var kept []string
	for _, name := range slices.Sorted(maps.Keys(tags)) {
		if name != value(s.VersionTag).Name && !slices.Contains(s.record.Tags, tagDigest(name)) {
			kept = append(kept, name)
		} else if err == nil {
			err = job.Untag(ctx, name, len(tags[name]))
		}
	}
	switch {
	case err != nil && !client.IsNotFound(err):
		h.Warn(fmt.Sprintf("job %q is stopped, but Nomad will not collect it while it has version tags: %s", job.ID, err))
	case len(kept) > 0:
		h.Info(fmt.Sprintf("job %q is stopped, but Nomad will not collect it: it keeps the version tags %q, which this resource "+
			"is not known to have set. `nomad job tag unset` removes them.", job.ID, kept))
	}
}
