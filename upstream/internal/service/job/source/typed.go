package source

import (
	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/internal/bounded"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/redact"
	"github.com/puluminomad/pulumi-nomad/upstream/spec"
)

type typed struct{ *spec.Prepared }

// Typed checks a typed job that is given as JSON. It makes no request.
func Typed(pool *bounded.Pool, text string, secret spec.Secrecy) (Source, error) {
	prepared, err := spec.Prepare(pool, text, secret)
	return typed{prepared}, err
}

func (t typed) Submission(job document.Object) api.JobSubmission {
	return startable(t.Prepared.Submission(), job, false)
}

// Altered is false, as a typed job keeps such text from HCL.
func (typed) Altered(document.Object) bool { return false }

// Teach is exact, as each value of a typed job is known to be secret or not.
func (t typed) Teach(redactor *redact.Redactor, _ document.Object) {
	t.Prepared.Teach(redactor)
}

func (typed) JobPaths(ignored [][]string) (paths [][]string) {
	for _, path := range ignored {
		if len(path) == 0 || path[0] != "spec" {
			continue
		}
		if inJob, ok := spec.APIPath(path[1:]); ok {
			paths = append(paths, inJob)
		}
	}
	return paths
}
