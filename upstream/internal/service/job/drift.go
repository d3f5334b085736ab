package job

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/explain"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/plan"
)

// maxDriftFields is how many fields a message about drift names.
const maxDriftFields = 8

// outsideChanges is what others have done to a job since the stack applied it.
type outsideChanges struct {
	// back leads from the live job to the applied one.
	back []document.Change
	// deleted says that the job is gone, and untold that it has changed in ways that can no longer be told.
	deleted, untold bool
}

// findOutsideChanges needs no refresh, and makes a request only for a job that is not the one in state.
func (s *situation) findOutsideChanges(ctx context.Context) (outsideChanges, error) {
	live := s.live.Job
	switch {
	case s.prior == nil || s.prior.Unconfirmed:
		return outsideChanges{}, nil
	case live == nil:
		// Nomad collects a batch job by itself.
		return outsideChanges{deleted: !s.prior.IsBatch}, nil
	case s.prior.Holds(live):
		return outsideChanges{}, nil
	}
	versions, err := s.target.Versions(ctx)
	if err != nil && !client.IsNotFound(err) {
		return outsideChanges{}, err
	}
	applied := s.prior.LeftBehind(versions)
	if applied != nil {
		comparison := s.compareLiveWith(document.Declared(applied.Document))
		return outsideChanges{back: append(comparison.Changes, comparison.Extras...)}, nil
	}
	// Nomad keeps few versions, and the source in state may still give the job.
	parsed := s.Job
	if s.prior.Source != document.Digest(s.Job) {
		parsed = s.parseStored(ctx)
	}
	if parsed == nil || s.source.Volatile() {
		return outsideChanges{untold: true}, nil
	}
	return outsideChanges{back: s.compareLiveWith(parsed.Clone()).Changes}, nil
}

// compareLiveWith leaves out what is no drift. It changes applied.
func (s *situation) compareLiveWith(applied document.Object) document.Comparison {
	live := s.live.Job
	s.prior.Floating.Carry(applied, live.Document)
	document.KeepConfigSpelling(applied, live.Document)
	applied.Child("Meta").Remove(plan.RunKey)
	if run, found := live.Meta[plan.RunKey]; found {
		applied.Ensure("Meta")[plan.RunKey] = run
	}
	return document.Compare(applied, live.Document)
}

// lost names what an update with these changes would undo.
func (o outsideChanges) lost(changes []explain.Change) []string {
	fields := []string{}
	if o.deleted {
		return append(fields, "the job's deletion")
	}
	for _, c := range changes {
		if (c.UndoesOutsideChange || o.untold) && !slices.Contains(fields, c.Field) {
			fields = append(fields, c.Field)
		}
	}
	return fields
}

// driftWarning says what the update undoes and how to keep it, or is empty.
func (s *situation) driftWarning(outside outsideChanges, lost []string) string {
	switch {
	case len(lost) == 0:
		return ""
	case outside.deleted:
		return fmt.Sprintf("job %q was deleted outside the stack, and the update registers it again", s.target.ID)
	case outside.untold:
		return fmt.Sprintf("job %q was changed outside the stack, and Nomad no longer has the version from before, so any "+
			"line of the plan may undo that%s", s.target.ID, s.stored.wayToKeep(s.live.Job))
	}
	return fmt.Sprintf("the update undoes what was changed in job %q outside the stack: %s%s",
		s.target.ID, someFields(lost), s.stored.wayToKeep(s.live.Job))
}

func someFields(fields []string) string {
	if more := len(fields) - maxDriftFields; more > 0 {
		return fmt.Sprintf("%s, and %d more", strings.Join(fields[:maxDriftFields], ", "), more)
	}
	return strings.Join(fields, ", ")
}

var shellWord = regexp.MustCompile(`^[\w@./:+-]+$`)

// wayToKeep ends a message about drift with the command that prints the live job. No job file keeps a job stopped.
func (s state) wayToKeep(live *document.Stored) string {
	if *live.Stop {
		return ""
	}
	job := s.id
	if s.Namespace != api.DefaultNamespace || strings.Contains(job, "@") {
		job += "@" + s.Namespace
	}
	if !shellWord.MatchString(job) {
		job = "'" + strings.ReplaceAll(job, "'", `'\''`) + "'"
	}
	language := "hcl"
	if s.Spec != "" {
		language = "LANGUAGE"
	}
	return fmt.Sprintf(". To keep that, give the program what `pulumi plugin run --kind resource nomad -- convert -job %s -language %s` prints", job, language)
}
